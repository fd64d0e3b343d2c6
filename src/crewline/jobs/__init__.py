"""Runs agent calls and gates."""
