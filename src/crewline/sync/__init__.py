"""Writes the crew as each coding tool's own files, and reads such files back."""
