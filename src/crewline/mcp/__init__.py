"""The way in from other coding tools."""
