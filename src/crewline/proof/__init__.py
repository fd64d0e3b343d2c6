"""The rules that one exact tree must pass."""
