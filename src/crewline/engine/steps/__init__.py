"""A file per kind of step."""
