"""Child processes, threads, locks, the clock and the disks."""
