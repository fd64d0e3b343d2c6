"""A file for each kind of step, and the code that several kinds share."""
