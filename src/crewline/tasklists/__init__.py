"""Reads task lists."""
