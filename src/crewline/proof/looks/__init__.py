"""Looks: simple pattern checks on the diff.

Each finding is a doubt. It goes back to the author once, and becomes a warning if it stays.
"""
