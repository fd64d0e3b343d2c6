"""Reads commands and rules. Their front matter may be written for any coding tool."""

import re
from dataclasses import dataclass

from crewline.crew.layers import Source
from crewline.model.command import SlashCommand
from crewline.model.syntax.frontmatter import split_loosely
from crewline.model.syntax.yamltext import Node


@dataclass(frozen=True)
class RulePage:
    text: str
    paths: list[str]


def read_command(name: str, source: Source) -> SlashCommand:
    page = split_loosely(source.text(), source.shown, prose=("description", "argument-hint"))
    return SlashCommand(
        name=name,
        description=text_of(page.head, "description"),
        argument_hint=text_of(page.head, "argument-hint"),
        body=page.body.strip(),
        layer=source.layer,
        file=source.shown,
    )


def read_rule(source: Source) -> RulePage:
    page = split_loosely(source.text(), source.shown)
    return RulePage(page.body.strip(), rule_paths(page.head))


def rule_paths(head: Node) -> list[str]:
    """The globs of the files that a rule applies to. Empty if it always applies."""
    if is_true(head, "alwaysApply"):
        return []
    globs = [glob for key in ("paths", "globs", "applyTo") for glob in words_of(head.get(key))]
    return [] if {"**", "**/*"} & set(globs) else list(dict.fromkeys(globs))


def text_of(head: Node, key: str) -> str:
    node = head.get(key)
    return node.value.strip() if node and isinstance(node.value, str) and not node.null else ""


def is_true(head: Node, key: str) -> bool:
    return text_of(head, key).lower() in ("true", "yes", "on")


def words_of(node: Node | None) -> list[str]:
    """The items of a list, or of text with commas. Commas in `*.{ts,tsx}` or `Bash(a, b)` do not split."""
    if node is None or node.null:
        return []
    if not isinstance(node.value, str):
        return [word for item in node.items for word in words_of(item)]
    parts = re.findall(r"(?:\([^()]*\)|\{[^{}]*\}|[^,\n])+", node.value)
    return [word for part in parts if (word := part.strip().strip("\"'"))]
