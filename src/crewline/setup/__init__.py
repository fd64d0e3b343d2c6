"""Commands that set up and examine a project: init, doctor, check, import, sync, eject, schema, demo."""
