"""A crew of coding agents, with plain code deciding what counts as done."""
