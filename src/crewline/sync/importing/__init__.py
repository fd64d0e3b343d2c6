"""Brings other tools' files into `.ai/`."""
