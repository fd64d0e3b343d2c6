"""Takes the assertions out of the lines that a commit adds to its tests. What they call is still called."""

import re

from ast_grep_py import SgNode, SgRoot

from crewline.proof.code.source import lines_of, span

_PYTHON_CHECK = re.compile(r"(self\.)?assert\w*$")
_EXPECTS_ERROR = re.compile(r"((pytest|self)\.)?(raises|warns|assertRaises\w*|assertWarns\w*)\(")
_SCRIPT_CHECK = re.compile(r"assert(\.\w+)*$")


def without_assertions(path: str, text: str, added: set[int]) -> str:
    """`added` has line numbers, from 1. Files of other languages stay as they are."""
    if path.endswith(".py"):
        root, find = SgRoot(text, "python").root(), _in_python
    elif path.endswith((".js", ".mjs", ".cjs")):
        root, find = SgRoot(text, "javascript").root(), _in_script
    else:
        return text
    edits = []
    for node, replacement in find(root):
        whole = node if node.kind() == "assert_statement" else node.parent()
        if added.intersection(lines_of(whole)):
            edits.append((*span(node), replacement))
    end_of_last = len(text)
    for start, end, replacement in sorted(edits, reverse=True):
        if end <= end_of_last:
            text, end_of_last = text[:start] + replacement + text[end:], start
    return text


def _in_python(root: SgNode) -> list[tuple[SgNode, str]]:
    found = [
        (node, f"({node.named_children()[0].text()})") for node in root.find_all(kind="assert_statement")
    ]
    for call in root.find_all(kind="call"):
        function = call.field("function")
        if _EXPECTS_ERROR.match(call.text()) and any(each.kind() == "with_item" for each in call.ancestors()):
            found.append((call, '__import__("contextlib").suppress(Exception)'))
        elif _PYTHON_CHECK.match(function.text()) or _EXPECTS_ERROR.match(call.text()):
            found.append((function, "(lambda *_, **__: None)"))
    return found


def _in_script(root: SgNode) -> list[tuple[SgNode, str]]:
    functions = [call.field("function") for call in root.find_all(kind="call_expression")]
    # `void` keeps the line from continuing one that has no semicolon.
    calling, ignoring = "void ((f) => { try { f(); } catch (e) { return e; } })", "void (() => {})"
    return [
        (each, calling if each.text().endswith(("throws", "Throw")) else ignoring)
        for each in functions
        if _SCRIPT_CHECK.match(each.text())
    ]
