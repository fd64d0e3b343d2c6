"""The statements that a change adds or alters in one file."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from crewline.proof.code.source import ParsedFile, lines_of, lines_of_all, span

if TYPE_CHECKING:
    from ast_grep_py import SgNode


@dataclass(frozen=True)
class ChangedCode:
    source: ParsedFile
    added: set[int]
    """The numbers of the lines that were added or altered."""
    gaps: frozenset[int] = frozenset()
    """The numbers of the lines after which statements were removed, with nothing added in their place."""

    @cached_property
    def lines(self) -> set[int]:
        """The added lines that have an effect."""
        return self.source.with_effect(self.added)

    @cached_property
    def nodes(self) -> list["SgNode"]:
        return list(self.source.touching(self.lines))

    @cached_property
    def statements(self) -> list["SgNode"]:
        """The changed statements inside functions.

        A changed signature or a removed statement leaves nothing to probe, so the function's first statement
        is used in its place.
        """
        source = self.source
        found = [node for node in self.nodes if source.is_statement(node) and self._is_changed(node)]
        functions = [
            node for node in self.nodes if source.is_function(node) and self._has_changed_signature(node)
        ]
        for gap in self.gaps:
            functions += [node for node in source.touching({gap}) if source.is_function(node)][-1:]
        found += filter(None, map(source.first_statement, functions))
        return list({span(node): node for node in found if source.function_of(node)}.values())

    @cached_property
    def short_functions(self) -> list["SgNode"]:
        """The changed functions whose body is one expression, and that are not nested in another function."""
        source = self.source
        functions = (node for node in self.nodes if source.is_function(node) and not source.has_block(node))
        return [node for node in functions if not source.function_of(node)]

    @cached_property
    def functions(self) -> list["SgNode"]:
        """The functions that contain a change."""
        found = [*filter(None, map(self.source.function_of, self.statements)), *self.short_functions]
        return list({span(node): node for node in found}.values())

    @cached_property
    def outer_lines(self) -> set[int]:
        """The changed lines outside every function, such as a table's."""
        return self.lines - lines_of_all(filter(self.source.is_function, self.nodes))

    def is_new(self, node: "SgNode") -> bool:
        """Whether every line of the node that has an effect was added."""
        return self.added >= self.source.with_effect(set(lines_of(node)))

    @property
    def extends_outer_code(self) -> bool:
        """Whether the change adds lines, outside functions, to a table or a class that already existed."""
        tops = self.source.root.named_children()
        return any(not self.is_new(top) for top in tops if not self.outer_lines.isdisjoint(lines_of(top)))

    def _is_changed(self, statement: "SgNode") -> bool:
        """Whether the statement's own lines changed. Lines of nested statements and functions don't count."""
        source, lines = self.source, lines_of(statement)
        own, pending = self.lines.intersection(lines), statement.named_children()
        while pending and own:
            node = pending.pop()
            if source.is_function(node) and source.has_block(node):
                own -= set(lines_of(node))
            elif source.is_statement(node):
                own -= set(lines_of(node)) - {lines[0]}
            else:
                pending += node.named_children()
        return bool(own)

    def _has_changed_signature(self, function: "SgNode") -> bool:
        first = self.source.first_statement(function)
        start = lines_of(function)[0]
        return bool(first and self.lines.intersection([start, *range(start, lines_of(first)[0])]))
