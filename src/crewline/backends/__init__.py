"""The backends: how to start each kind of agent, and how to read what it prints."""
