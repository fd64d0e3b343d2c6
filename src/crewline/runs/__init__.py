"""What every way in calls: start, resume, decide, cancel."""
