"""Commands, skills and rules, from any tool's keys and text."""

import re

from crewline.crew.pages import rule_paths
from crewline.sync.importing.items import Definition, Kind, file_name
from crewline.sync.importing.keys import Keys
from crewline.sync.importing.places import ToolPath

_INPUT = re.compile(r"\$\{input:([^:}]+)[^}]*\}")
# What a tool fills in when a command is used. In .ai/ each stays as text.
_LIVE = {
    r"(?<!\S)!`[^`\n]+`|!\{|(?m:^```!)": "running its shell snippets",
    r"@\{": "attaching the files named with @ (the names stay)",
    r"(?<!\\)\$\d\b|\$ARGUMENTS\[|\$\{input:": "the meaning of its numbered or named arguments",
    r"\$\{(CLAUDE_\w+|workspace\w+|selection|selectedText|file(Basename\w*|Dirname)?)\}|\{env:|#tool:": (
        "the tool's own variables"
    ),
}


def command(name: str, head: Keys, body: str, origin: str) -> Definition:
    body = body.replace("{{args}}", "$ARGUMENTS")
    if len(set(_INPUT.findall(body))) == 1:
        body = _INPUT.sub("$ARGUMENTS", body)
    item = Definition(Kind.COMMAND, file_name(name), origin, body.strip())
    item.head = {key: head.text(key) for key in ("description", "argument-hint")}
    head.take_if("name", item.name)
    item.lost = head.left() + live_tokens(body)
    return item


def live_tokens(body: str) -> list[str]:
    return [loss for pattern, loss in _LIVE.items() if re.search(pattern, body)]


def rule(place: ToolPath, head: Keys, body: str, origin: str) -> Definition:
    paths = rule_paths(head.node)
    stated = [glob for key in ("paths", "globs", "applyTo") for glob in head.words(key)]
    always = head.flag("alwaysApply")
    is_opt_in = always is False or (
        head.node.entries and place.path.name.endswith((".mdc", ".instructions.md"))
    )
    lost = (
        ["being used only on request (every role now gets it)"]
        if is_opt_in and not (always or stated)
        else []
    )
    name = file_name(place.name)
    head.take_if("name", name)
    if place.scope and body:
        paths = paths or [re.sub(r"([\[\]*?!#])", r"\\\1", place.scope) + "/**"]
        body = f"In `{place.scope}/`:\n\n{body}"  # not every reader of a rule heeds its paths
    return Definition(Kind.RULE, name, origin, body, {"paths": paths or None}, lost + head.left())
