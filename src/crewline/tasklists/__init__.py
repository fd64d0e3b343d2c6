"""Reads task lists, in crewline's format and in other tools', and marks their tasks done.

`read` finds the list, and `formats` has the table of formats, each with a module of its own.
"""
