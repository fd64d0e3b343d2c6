"""The only way onto the branch of a run: the merge queue."""
