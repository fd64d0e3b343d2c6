"""What a run does on a forge. Each write is a checkpoint."""
