"""One parsed file: its functions and statements, and which of its lines do something."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

from crewline.proof.code.languages import RUST, Language, language_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_LARGEST = 1_000_000
"""In characters. A larger file is most likely generated, and is not parsed."""
_IMPORTS = re.compile(r"(future_)?import_\w+|(namespace_)?use_declaration|package_\w+|php_tag")
_TYPES = ("interface_declaration", "type_alias_declaration", "ambient_declaration")
_EXPORT_LIST = re.compile(
    r"""__(all|version)__\b"""
    r"""|export\s*(type\s*)?[{*]|(module\.)?exports(\.\w+)?\s*=\s*[\w\s{},:.]*;?$|(pub )?mod \w+;"""
    r"""|(const|let|var) [\w\s{},:]+= require\(|["']use strict"""
)
_TEST_MODULE = re.compile(r"#\[cfg\(.*\btest\b")


@dataclass(frozen=True)
class Edit:
    start: int
    end: int
    text: str


def span(node: "SgNode") -> tuple[int, int]:
    place = node.range()
    return place.start.index, place.end.index


def lines_of(node: "SgNode") -> range:
    place = node.range()
    return range(place.start.line + 1, place.end.line + 2)


def lines_of_all(nodes: Iterable["SgNode"]) -> set[int]:
    return {line for node in nodes for line in lines_of(node)}


def is_comment(node: "SgNode") -> bool:
    """Whether the node is a comment or a docstring."""
    if node.kind() == "expression_statement":
        return [each.kind() for each in node.named_children()] == ["string"]
    return node.kind().endswith("comment")


def name_of(function: "SgNode") -> str:
    """The function's own name, or else the name that it is assigned to. Empty if it has neither."""
    parent = function.parent()
    names = (parent.field(field) for field in ("name", "left", "key")) if parent else ()
    name = function.field("name") or next(filter(None, names), None)
    return name.text().rpartition(".")[2] if name else ""


@dataclass(frozen=True)
class ParsedFile:
    path: str
    text: str
    language: Language
    root: "SgNode"

    @classmethod
    def parse(cls, path: str, text: str) -> Self | None:
        """Parse a file. Gives None for an unsupported language, a huge file, or one that is not UTF-8."""
        language = language_of(path)
        if not language or len(text) > _LARGEST or re.search("[\ud800-\udfff]", text):
            return None
        from ast_grep_py import SgRoot

        return cls(path, text, language, SgRoot(text, language.grammar).root())

    def touching(self, lines: set[int]) -> Iterator["SgNode"]:
        """Every node on these lines, each before its children."""
        pending = self.root.named_children()[::-1]
        while pending:
            node = pending.pop()
            if not lines.isdisjoint(lines_of(node)):
                yield node
                pending += node.named_children()[::-1]

    def of_kinds(self, *kinds: str) -> list["SgNode"]:
        return [
            node for node in self.root.find_all(any=[{"kind": kind} for kind in kinds]) if node.is_named()
        ]

    def is_function(self, node: "SgNode") -> bool:
        return node.kind() in self.language.functions and node.field("body") is not None

    def has_block(self, function: "SgNode") -> bool:
        """Whether the function's body is a block of statements, and not a single expression."""
        body = function.field("body")
        return body is not None and body.kind() in ("block", *self.language.blocks)

    def function_of(self, node: "SgNode") -> "SgNode | None":
        return next(filter(self.is_function, node.ancestors()), None)

    def is_statement(self, node: "SgNode") -> bool:
        """Whether the node is a statement before which another statement may be inserted."""
        parent, kind = node.parent(), node.kind()
        if not parent or parent.kind() not in self.language.blocks or is_comment(node):
            return False
        if self.language is RUST:  # a block's last expression counts too
            return not kind.endswith("_item") and kind != "label"
        return kind.endswith(("_statement", "_declaration")) and not self.is_function(node)

    def first_statement(self, function: "SgNode") -> "SgNode | None":
        body = function.field("body")
        children = body.named_children() if body else []
        # Go has one more node between a block and its statements.
        inner = (
            each for child in children for each in child.named_children() if child.kind() == "statement_list"
        )
        return next(filter(self.is_statement, [*children, *inner]), None)

    def test_modules(self) -> list[tuple["SgNode", "SgNode"]]:
        """Rust's inline tests: each `#[cfg(test)]`, with the module that follows it."""
        marks = self.of_kinds("attribute_item") if self.language is RUST else []
        pairs = ((mark, mark.next()) for mark in marks if _TEST_MODULE.match(mark.text()))
        return [
            (mark, item) for mark, item in pairs if item and item.kind() == "mod_item" and item.field("body")
        ]

    def with_effect(self, lines: set[int]) -> set[int]:
        """Filter out the lines that contain only brackets, comments, imports, types or inline tests."""
        found = lines - lines_of_all(node for pair in self.test_modules() for node in pair)
        for node in filter(_has_no_effect, self.touching(set(found))):
            start, end = span(node)
            own = set(lines_of(node))
            # Its first and last line may also contain other code.
            if self.line_before(start).strip():
                own.discard(min(own))
            if node.range().end.column == 0 or self.text[end : end + 1] not in ("", "\r", "\n"):
                own.discard(max(own, default=0))
            found -= own
        return {line for line in found if line <= len(self.lines) and re.search(r"\w", self.lines[line - 1])}

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def line_before(self, index: int) -> str:
        """The text from the start of the line up to `index`."""
        return self.text[self.text.rfind("\n", 0, index) + 1 : index]

    def inserting(self, statement: str, before: "SgNode") -> Edit:
        start = span(before)[0]
        indent = self.line_before(start)
        if self.language.grammar != "python":
            return Edit(start, start, f"{statement} ")
        return Edit(start, start, f"{statement}; " if indent.strip() else f"{statement}\n{indent}")

    def edited(self, edits: Iterable[Edit]) -> str:
        """The file's text after the edits, which must not overlap."""
        text = self.text
        for edit in sorted(set(edits), key=lambda each: each.start, reverse=True):
            text = text[: edit.start] + edit.text + text[edit.end :]
        return text


def _has_no_effect(node: "SgNode") -> bool:
    if is_comment(node) or node.kind() in _TYPES or _IMPORTS.fullmatch(node.kind()):
        return True
    parent = node.parent()
    return bool(parent and not parent.parent() and _EXPORT_LIST.match(node.text()))
