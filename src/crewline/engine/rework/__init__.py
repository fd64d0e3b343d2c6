"""A role works until its checks pass."""
