"""Child processes, threads and locks."""
