"""A person's commands to a run that has started. Each checks that it can apply, and records one event."""
