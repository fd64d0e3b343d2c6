"""The troubleshooting page quotes messages that crewline really has."""

import ast
import re
from pathlib import Path

TOP = Path(__file__).parents[2]


def texts_of_the_source():
    """Every string, with its adjacent literals joined. Docstrings are left out, since no user sees them."""
    for file in (TOP / "src/crewline").rglob("*.py"):
        nodes = list(ast.walk(ast.parse(file.read_text(encoding="utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        constants = (node for node in nodes if isinstance(node, ast.Constant) and node not in docstrings)
        yield from (node.value for node in constants if isinstance(node.value, str))


def test_every_quoted_message_is_in_the_source():
    page = (TOP / "docs/troubleshooting.md").read_text(encoding="utf-8")
    first_cells = re.findall(r"(?m)^\| (`.*?) \|", page.partition("\n## ")[2])
    quoted = [words for cell in first_cells for words in re.findall("`(.*?)`", cell)]
    source = "\0".join(texts_of_the_source())

    assert len(quoted) > 30
    assert [words for words in quoted if words not in source] == []
