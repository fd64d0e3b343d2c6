"""A file per kind of step, and what several kinds share."""
