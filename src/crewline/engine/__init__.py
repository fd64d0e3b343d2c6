"""Interprets a workflow against the journal."""
