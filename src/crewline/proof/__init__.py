"""The checks on one exact tree."""
