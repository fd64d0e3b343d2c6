"""The built-in crew, as a user would write it."""
