"""Turns the journal into what people and scripts read: lines, advice, Markdown and JSON."""
