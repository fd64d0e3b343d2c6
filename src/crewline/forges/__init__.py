"""A file per forge, behind one protocol."""
