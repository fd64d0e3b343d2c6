"""What a person reads before merging a run or a task, from the journal and the repository."""
