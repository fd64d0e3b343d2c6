"""Brings other coding tools' roles, commands, rules and MCP servers into `.ai/`.

`survey` lists the files, `reading` turns them into `items`, `writing` adds those to `.ai/`, and `report` says
what happened. Every file, and every key in a file, is either imported or named in the report. No file that is
read is changed, and nothing is overwritten, so a second import adds nothing.

An imported rule file therefore keeps its text. Unless the user deletes that text, a tool reads the rule twice
after `sync`.
"""
