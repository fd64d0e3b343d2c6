"""A file per kind of agent."""
