"""A run's dealings with the forge, as recorded steps."""
