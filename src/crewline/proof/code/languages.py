"""What differs between the languages that can be mutated. The kinds of node are tree-sitter's."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ast_grep_py import SgNode

PROBE_MESSAGE = "crewline-probe"
"""The message of the error that a probe raises.

The inserted source code has it in two halves, so that a compiler error that quotes the line is not mistaken
for a probe that ran.
"""


@dataclass(frozen=True)
class Language:
    grammar: str
    functions: tuple[str, ...]
    blocks: tuple[str, ...]
    """The nodes that hold a list of statements."""
    raising: str
    """The statement that raises the probe's error. It is under a condition where dead code won't compile."""
    returning: Callable[["SgNode"], str]
    """A statement that makes this function return nothing, or the emptiest value of its type."""
    raising_value: str = ""
    """Like `raising`, for a function whose body is one expression. That body replaces `{}`."""
    empty_value: str = ""
    """Like `returning`, for a function whose body is one expression. That body replaces `{}`."""
    negation: str = "!({})"


def _result_type(function: "SgNode", field: str) -> str:
    result = function.field(field)
    return result.text().lstrip(": ") if result else ""


def _go_return(function: "SgNode") -> str:
    result = function.field("result")
    if result is None or result.kind() != "parameter_list":
        types = [result.text()] if result else []
    elif any(each.field("name") for each in result.named_children()):
        types = []  # named results start as zero
    else:
        types = [each.text() for each in result.named_children() if each.kind() != "comment"]
    return f"if true {{ return {', '.join(f'*new({each})' for each in types)} }};"


def _rust_return(function: "SgNode") -> str:
    is_result = re.match(r"[\w:]*Result\b", _result_type(function, "return_type"))
    return f"if true {{ return {'Ok(Default::default())' if is_result else 'Default::default()'}; }}"


def _java_return(function: "SgNode") -> str:
    values = dict.fromkeys(("int", "long", "short", "byte", "char", "float", "double"), "0")
    values |= {"": "", "void": "", "boolean": "false"}
    return f"if (true) return {values.get(_result_type(function, 'type'), 'null')};"


def _php_return(function: "SgNode") -> str:
    values = {"void": "", "int": "0", "float": "0.0", "string": "''", "bool": "false", "array": "[]"}
    values |= {"self": "$this", "static": "$this"}
    return f"return {values.get(_result_type(function, 'return_type'), 'null')};"


# Not an Exception, so that the code under test does not catch it.
_PYTHON_ERROR = 'BaseException("crewline" + "-probe")'
_SCRIPT_THROW = 'throw new Error("crewline" + "-probe");'

PYTHON = Language(
    grammar="python",
    functions=("function_definition", "lambda"),
    blocks=("block",),
    raising=f"raise {_PYTHON_ERROR}",
    returning=lambda _: "return",
    raising_value=f"(_ for _ in ()).throw({_PYTHON_ERROR}) or ({{}})",
    empty_value="None if True else ({})",
    negation="not ({})",
)
JAVASCRIPT = Language(
    grammar="javascript",
    functions=(
        *("function_declaration", "function_expression", "arrow_function", "method_definition"),
        *("generator_function", "generator_function_declaration"),
    ),
    blocks=("statement_block", "switch_case", "switch_default"),
    raising=f"if (Math.PI) {_SCRIPT_THROW}",
    returning=lambda _: "if (Math.PI) return;",
    raising_value=f"Math.PI ? (() => {{ {_SCRIPT_THROW} }})() : ({{}})",
    empty_value="Math.PI ? undefined : ({})",
)
TYPESCRIPT = replace(
    JAVASCRIPT,
    grammar="typescript",
    returning=lambda _: "if (Math.PI) return undefined as never;",
    empty_value="Math.PI ? (undefined as never) : ({})",
)
GO = Language(
    grammar="go",
    functions=("function_declaration", "method_declaration", "func_literal"),
    blocks=("statement_list",),
    raising='if true { panic("crewline" + "-probe") };',
    returning=_go_return,
)
RUST = Language(
    grammar="rust",
    functions=("function_item",),
    blocks=("block",),
    raising='if true { panic!(concat!("crewline", "-probe")); }',
    returning=_rust_return,
)
JAVA = Language(
    grammar="java",
    functions=("method_declaration", "constructor_declaration", "compact_constructor_declaration"),
    blocks=("block", "constructor_body", "switch_block_statement_group"),
    raising='if (true) throw new Error("crewline" + "-probe");',
    returning=_java_return,
)
PHP = Language(
    grammar="php",
    functions=("function_definition", "method_declaration", "anonymous_function"),
    blocks=("compound_statement", "case_statement", "default_statement"),
    raising="throw new \\Error('crewline' . '-probe');",
    returning=_php_return,
)

_BY_SUFFIX = {
    ".py": PYTHON,
    **dict.fromkeys((".js", ".mjs", ".cjs", ".jsx"), JAVASCRIPT),
    **dict.fromkeys((".ts", ".mts", ".cts"), TYPESCRIPT),
    ".tsx": replace(TYPESCRIPT, grammar="tsx"),
    ".go": GO,
    ".rs": RUST,
    ".java": JAVA,
    ".php": PHP,
}


def language_of(path: str) -> Language | None:
    return _BY_SUFFIX.get(PurePosixPath(path).suffix)
