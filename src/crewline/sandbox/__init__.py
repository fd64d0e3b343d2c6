"""Limits what a command can see and write."""
