"""Loads the crew: the settings, roles, workflows, rules and commands of each layer. Start at `load`."""
