"""Private copies of the repository: their pool, and snapshots of their files."""
