"""`update`: brings the run's branch up to a base that has moved."""
