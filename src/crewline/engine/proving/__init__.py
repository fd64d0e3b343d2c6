"""The gates at the base and at the head, and the proof of a candidate."""
