"""Reads source code with a parser, and makes wrong versions of it."""
