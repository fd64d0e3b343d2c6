"""Loads the crew."""
