"""Agent calls: their prompts, their jobs, and what follows when one fails."""
