"""What a run does on a forge, as checkpoints."""
