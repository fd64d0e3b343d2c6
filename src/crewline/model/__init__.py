"""Pure data and rules. No I/O."""
