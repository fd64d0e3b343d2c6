"""Git, processes and private copies of the repository."""
