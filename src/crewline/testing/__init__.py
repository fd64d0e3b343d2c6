"""A scripted model."""
