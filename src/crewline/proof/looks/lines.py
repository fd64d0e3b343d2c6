"""Picks out the lines that a change really adds, as opposed to lines that it moves or rewords."""

import re
from collections import Counter
from collections.abc import Iterable

from crewline.git.patches import EditedLine
from crewline.model.text import some
from crewline.proof import layout
from crewline.proof.trees import Trees

_CODE = re.compile(r"\.(pyi?|[cm]?[jt]sx?|vue|svelte|go|rs|java|kt|php|rb|cs|c|cc|cpp|h|swift|sh)$")


def product_lines(trees: Trees) -> list[EditedLine]:
    """The edited lines of source code outside test files."""
    paths = {line.path for line in trees.edited_lines}
    code = {path for path in paths if _CODE.search(path) and not layout.is_test_file(path, trees.settings)}
    return [line for line in trees.edited_lines if line.path in code]


def gained(lines: Iterable[EditedLine], pattern: re.Pattern[str]) -> list[EditedLine]:
    """The added lines that match, if the change adds more such lines than it removes."""
    found = [line for line in lines if pattern.search(line.text)]
    added = [line for line in found if line.is_added]
    removed = Counter(line.text.strip() for line in found if not line.is_added)
    if len(added) <= removed.total():
        return []
    return [line for line in added if line.text.strip() not in removed] or added


def places(lines: Iterable[EditedLine], most: int = 8) -> str:
    return some([f"{line.path}:{line.number}" for line in lines], most)
