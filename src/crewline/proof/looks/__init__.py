"""Plain looks at the diff. What they find goes back to the author once, and then becomes a warning."""
