"""The side of a change that is not its tests, read with a parser."""

import re
from collections import defaultdict
from dataclasses import dataclass

from crewline.git.patches import EditedLine
from crewline.model.packages import is_inside
from crewline.proof import layout
from crewline.proof.code.changed import ChangedCode
from crewline.proof.code.source import Source, lines_of_all
from crewline.proof.trees import Trees

MOST_FILES = 200
_NOT_RUN = re.compile(
    r"\.(md|mdx|rst|adoc|lock|sum|pyi|d\.[cm]?ts)$|^docs?/|(^|/)(\.|(CHANGE|HISTORY|NEWS|AUTHORS|LICEN[SC]E)[^/]*$)"
    r"|(^|/)(pyproject\.toml|setup\.(cfg|py)|requirements[^/]*|package(-lock)?\.json|Cargo\.toml|go\.mod|pom\.xml)$"
)


@dataclass(frozen=True)
class Product:
    files: list[ChangedCode]
    has_more: bool
    """The change also alters what no probe reaches: a table, a template, or code in another language."""

    def within(self, folder: str | None) -> "Product":
        """The folder's part of the change. All of it, if that part has no function."""
        own = Product([code for code in self.files if is_inside(folder, code.source.path)], self.has_more)
        return own if own.has_functions and len(own.files) < len(self.files) else self

    @property
    def has_functions(self) -> bool:
        return any(code.functions for code in self.files)

    @property
    def has_only_new_functions(self) -> bool:
        is_new = (code.is_new(each) and not code.gaps for code in self.files for each in code.functions)
        return self.has_functions and all(is_new)


def read_product(trees: Trees) -> Product:
    not_product = {change.path for change in trees.tests} | trees.harness.keys()
    by_path = defaultdict[str, list[EditedLine]](list)
    for line in trees.edited_lines:
        is_left_out = line.path in not_product or layout.is_harness_file(line.path, trees.settings)
        if not (is_left_out or any(map(_NOT_RUN.search, layout.spellings(line.path, trees.settings)))):
            by_path[line.path].append(line)
    files, has_more = [], len(by_path) > MOST_FILES
    for path, lines in list(by_path.items())[:MOST_FILES]:
        new = Source.parsed(path, trees.text(path, trees.candidate.commit))
        old = Source.parsed(path, trees.text(lines[0].old_path))
        if not (new and old):
            has_more = True
            continue
        removed = ChangedCode(old, {line.number for line in lines if not line.is_added})
        inner = removed.lines - removed.outer_lines
        added = {line.number for line in lines if line.is_added}
        # A function that is gone has left no statement to probe.
        gone = lines_of_all(each for each in removed.functions if removed.is_new(each))
        effective = new.effective(added)
        replaced = {line.hunk for line in lines if line.is_added and line.number in effective}
        only_removed = [line for line in lines if not line.is_added and line.hunk not in replaced]
        gaps = frozenset(
            line.hunk for line in only_removed if line.number in inner and line.number not in gone
        )
        code = ChangedCode(new, added, gaps)
        files.append(code)
        lacks_function = any(line.number in gone for line in only_removed)
        has_more = has_more or bool(removed.outer_lines) or code.extends_outer_code or lacks_function
    return Product(files, has_more)
