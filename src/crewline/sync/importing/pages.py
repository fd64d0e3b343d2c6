"""Turns any tool's commands, skills and rules into crewline's commands and rules."""

import re

from crewline.crew.pages import rule_paths
from crewline.sync.importing.items import Definition, Kind, file_name
from crewline.sync.importing.keys import Keys
from crewline.sync.importing.places import ToolPath

_INPUT = re.compile(r"\$\{input:([^:}]+)[^}]*\}")
TOOL_VARIABLES = "the tool's own variables"
ATTACHED_FILES = "attaching the files named with @ (the names stay as text)"
# Syntax that a tool expands when a command is used, and how its loss is reported. In .ai/ it stays as text.
_EXPANDED_BY_TOOL = {
    r"(?<!\S)!`[^`\n]+`|!\{|(?m:^```!)": "running its shell snippets",
    r"@\{": ATTACHED_FILES,
    r"(?<!\\)\$\d\b|\$ARGUMENTS\[|\$\{input:": "the meaning of its numbered or named arguments",
    r"\$\{(CLAUDE_\w+|workspace\w+|selection|selectedText|file(Basename\w*|Dirname)?)\}|\{env:|#tool:": (
        TOOL_VARIABLES
    ),
}


def command(name: str, head: Keys, body: str, origin: str) -> Definition:
    body = body.replace("{{args}}", "$ARGUMENTS")
    if len(set(_INPUT.findall(body))) == 1:
        body = _INPUT.sub("$ARGUMENTS", body)
    item = Definition(Kind.COMMAND, file_name(name), origin, body.strip())
    item.head = {key: head.text(key) for key in ("description", "argument-hint")}
    head.take_if("name", item.name)
    item.lost = head.left() + _unexpanded_syntax(body)
    return item


def _unexpanded_syntax(body: str) -> list[str]:
    return [loss for pattern, loss in _EXPANDED_BY_TOOL.items() if re.search(pattern, body)]


def rule(place: ToolPath, head: Keys, body: str, origin: str) -> Definition:
    paths = rule_paths(head.node)
    stated = [glob for key in ("paths", "globs", "applyTo") for glob in head.words(key)]
    always = head.flag("alwaysApply")
    # Cursor and Copilot load a rule with front matter but no globs only when it is asked for.
    is_opt_in_format = head.node.entries and place.path.name.endswith((".mdc", ".instructions.md"))
    is_opt_in = (always is False or is_opt_in_format) and not (always or stated)
    lost = ["being used only on request (every role now gets the rule)"] if is_opt_in else []
    name = file_name(place.name)
    head.take_if("name", name)
    if place.scope and body:
        paths = paths or [re.sub(r"([\[\]*?!#])", r"\\\1", place.scope) + "/**"]
        body = f"In `{place.scope}/`:\n\n{body}"  # some tools ignore a rule's paths
    return Definition(Kind.RULE, name, origin, body, {"paths": paths or None}, lost + head.left())
