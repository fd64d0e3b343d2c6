"""Parses source code, and makes mutants of it."""
