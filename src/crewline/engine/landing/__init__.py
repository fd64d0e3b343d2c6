"""The merge queue, which is the only way onto a run's branch."""
