"""Makes mutants: versions of the changed code with one mistake each, which good tests notice."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import TYPE_CHECKING

from crewline.model.text import headline
from crewline.proof.code.changed import ChangedCode
from crewline.proof.code.source import Edit, ParsedFile, is_comment, lines_of, name_of, span

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_LOGGING = re.compile(
    r"(\$?(self|this)(\.|->))?\$?_*(log|logger|logging|console|slog|tracing)(\.|->|::)"
    r"|(debug|info|trace|warn|error)!|(debug|error_log)\(",
    re.IGNORECASE,
)
_CONSTRUCTORS = ("__init__", "__construct", "constructor")
_OPPOSITES = {"==": "!=", "===": "!==", "<": ">=", ">": "<=", "&&": "||", "and": "or", "is": "is not"}
_OPPOSITES |= {new: old for old, new in _OPPOSITES.items()} | {"+": "-", "-": "+", "*": "+", "/": "*"}
_OPERATIONS = ("binary_expression", "binary_operator", "boolean_operator", "comparison_operator")
_CONDITIONALS = re.compile(r"(if|elif|else_if)_(statement|clause|expression)|ternary_expression")
_INTEGERS = ("integer", "number", "int_literal", "integer_literal", "decimal_integer_literal")
_STRINGS = ("string_content", "string_fragment", "interpreted_string_literal_content")
_OTHER_BOOLEAN = {"true": "false", "false": "true", "True": "False", "False": "True"}
_OPEN_LOOPS = re.compile(r"(while|do|loop)_(statement|expression)|for_clause")
_ONLY_FAILS = re.compile(r"\{?\s*(raise\b|throw\b|panic\b|return\b.*\b(err\b|errors\.|Errorf\b|Err\w*\b))")
_NOT_VALUES = re.compile(r"type|\w*_type|type_annotation|decorator|attribute_item|raise_statement|throw_\w+")


@dataclass(frozen=True)
class Mutant:
    source: ParsedFile
    line: int
    mistake: str
    """The mistake, worded to follow "when", as in "when `total` returns nothing"."""
    edits: tuple[Edit, ...]

    @property
    def text(self) -> str:
        return self.source.edited(self.edits)

    def __str__(self) -> str:
        return f"{self.mistake} ({self.source.path}:{self.line})"


def probed(code: ChangedCode) -> str:
    """The file with a probe: an error raised before every changed statement.

    A test that still passes does not run the change. No original text is removed, so a test that only reads
    the source passes too.
    """
    source, language = code.source, code.source.language
    edits = [source.inserting(language.raising, statement) for statement in code.statements]
    edits += [edit for each in code.short_functions for edit in _around_body(each, language.raising_value)]
    return source.edited(edits)


@dataclass(frozen=True)
class Mutants:
    """A change's mutants. In each list, those that the tests most likely reach come first."""

    empty_bodies: list[Mutant]
    in_functions: list[Mutant]
    outside: list[Mutant]


def mutants_of(files: Sequence[ChangedCode], tests: str) -> Mutants:
    """Make the mutants of a change. `tests` is the text that the change adds to its tests."""
    words = set(re.findall(r"\w+", tests))

    def rank(pair: tuple[ChangedCode, "SgNode"]) -> tuple[bool, ...]:
        code, function = pair
        name = name_of(function)
        # A constructor that does nothing makes its tests crash, which shows nothing.
        return (
            name in _CONSTRUCTORS or "constructor" in function.kind(),
            name not in words,
            not code.is_new(function),
        )

    functions = sorted(((code, each) for code in files for each in code.functions), key=rank)
    inner = [_small_mutants(code, _nodes_in(code, function)) for code, function in functions[:6]]
    outer = [
        _small_mutants(code, [node for node in code.nodes if lines_of(node)[0] in code.outer_lines])
        for code in files
    ]
    bodies = [mutant for code, function in functions for mutant in _empty_body(code.source, function)]
    return Mutants(bodies, interleaved(*inner), interleaved(*outer))


def interleaved(*lists: Sequence[Mutant]) -> list[Mutant]:
    """The first of each list, then the second of each, and so on."""
    return [each for turn in zip_longest(*lists) for each in turn if each]


def _nodes_in(code: ChangedCode, function: "SgNode") -> list["SgNode"]:
    start, end = span(function.field("body") or function)
    inside = (node for node in code.nodes if start <= span(node)[0] < end)
    return [node for node in inside if lines_of(node)[0] in code.lines]


def _around_body(function: "SgNode", form: str) -> tuple[Edit, Edit]:
    start, end = span(function.field("body") or function)
    before, _, after = form.rpartition("{}")
    return Edit(start, start, before), Edit(end, end, after)


def _empty_body(source: ParsedFile, function: "SgNode") -> Iterator[Mutant]:
    edits: tuple[Edit, ...]
    if not source.has_block(function):
        edits = _around_body(function, source.language.empty_value)
    elif first := source.first_statement(function):
        edits = (source.inserting(source.language.returning(function), first),)
    else:
        return
    name = name_of(function)
    mistake = f"{f'`{headline(name, 60)}`' if name else 'the function'} does nothing and returns nothing"
    yield Mutant(source, lines_of(function)[0], mistake, edits)


def _small_mutants(code: ChangedCode, nodes: list["SgNode"]) -> list[Mutant]:
    """The mutants that alter one expression or statement: one of each kind, then a second, and so on."""
    source, found = code.source, list[list[Mutant]]()
    nodes = [node for node in nodes[:2000] if _may_mutate(node)]
    for mutate in (_negated, _other_value, _statement_removed, _other_operator):
        changes = ((node, change) for node in nodes if (change := mutate(source, node)))
        found.append(
            [Mutant(source, lines_of(node)[0], mistake, (edit,)) for node, (mistake, edit) in changes]
        )
    return interleaved(*found)


def _may_mutate(node: "SgNode") -> bool:
    """False for code in which honest tests need not notice a mistake.

    That is logging, comments, types, and guards that only raise an error. Open-ended loops are left alone
    too, since a mutant of one may never end.
    """
    for each in (node, *node.ancestors()[:-1]):
        kind = each.kind()
        is_logging = kind == "expression_statement" and _LOGGING.match(each.text())
        if is_logging or is_comment(each) or _OPEN_LOOPS.fullmatch(kind) or _NOT_VALUES.fullmatch(kind):
            return False
        if _is_guard(each):
            return False
    return True


def _is_guard(node: "SgNode") -> bool:
    """Whether the node is an `if` with no `else`, whose body only raises or returns an error."""
    body = node.field("consequence") or node.field("body") if _CONDITIONALS.fullmatch(node.kind()) else None
    return bool(body and not node.field("alternative") and _ONLY_FAILS.match(body.text()))


_Mutation = tuple[str, Edit] | None


def _quoted(text: str) -> str:
    return f"`{headline(' '.join(text.split()), 60)}`"


def _negated(source: ParsedFile, node: "SgNode") -> _Mutation:
    condition = node.field("condition") if _CONDITIONALS.fullmatch(node.kind()) else None
    if not condition or condition.kind().startswith("let_"):
        return None
    text = source.language.negation.format(condition.text())
    is_enclosed = condition.kind() == "parenthesized_expression"
    edit = Edit(*span(condition), f"({text})" if is_enclosed else text)
    return f"{_quoted(condition.text())} is negated", edit


def _other_value(_: ParsedFile, node: "SgNode") -> _Mutation:
    if not node.is_named_leaf() and node.kind() not in (*_STRINGS, "boolean_literal"):
        return None
    text, parent = node.text(), node.parent()
    if node.kind() in _INTEGERS and re.fullmatch(r"0|[1-9]\d{0,15}", text):
        other = str(int(text) + 1)
    elif node.kind() in _STRINGS and parent and not _is_key(parent):
        other = f"wrong{text}"
    elif node.kind() not in _STRINGS and text in _OTHER_BOOLEAN:
        other = _OTHER_BOOLEAN[text]
    else:
        return None
    return f"{_quoted(text)} becomes {_quoted(other)}", Edit(*span(node), other)


def _is_key(string: "SgNode") -> bool:
    """Whether the string is a key in a lookup. A wrong key would only crash, which shows nothing."""
    parent = string.parent()
    return bool(parent and parent.kind().startswith(("subscript", "index_")))


def _statement_removed(source: ParsedFile, node: "SgNode") -> _Mutation:
    is_plain = node.kind() in ("expression_statement", "assignment_statement") and len(lines_of(node)) <= 5
    # Without a variable's first value, the code would only crash.
    if not (is_plain and source.is_statement(node)) or re.match(r"\$?[\w, ]+(:[^=]+)? *=[^=]", node.text()):
        return None
    nothing = "pass" if source.language.grammar == "python" else ""
    return f"{_quoted(node.text())} is left out", Edit(*span(node), nothing)


def _other_operator(_: ParsedFile, node: "SgNode") -> _Mutation:
    children = node.children() if node.kind() in _OPERATIONS else []
    if len(children) != 3 or not (other := _OPPOSITES.get(children[1].text())):
        return None
    mistake = f"{_quoted(node.text())} uses `{other}` in place of `{children[1].text()}`"
    return mistake, Edit(*span(children[1]), other)
