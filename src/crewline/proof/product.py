"""Parses the product side of a change: the changed files that are neither tests nor harness."""

import re
from collections import defaultdict
from dataclasses import dataclass

from crewline.git.patches import EditedLine
from crewline.model.packages import is_inside
from crewline.proof import layout
from crewline.proof.code.changed import ChangedCode
from crewline.proof.code.source import ParsedFile, lines_of_all
from crewline.proof.trees import Trees

_MOST_FILES = 200
_NOT_RUN = re.compile(
    r"\.(md|mdx|rst|adoc|lock|sum|pyi|d\.[cm]?ts)$|^docs?/|(^|/)(\.|(CHANGE|HISTORY|NEWS|AUTHORS|LICEN[SC]E)[^/]*$)"
    r"|(^|/)(pyproject\.toml|setup\.(cfg|py)|requirements[^/]*|package(-lock)?\.json|Cargo\.toml|go\.mod|pom\.xml)$"
)


@dataclass(frozen=True)
class Product:
    files: list[ChangedCode]
    has_unmutable_part: bool
    """The change also alters what no probe reaches: a table, a template, or code in another language."""

    def within(self, folder: str | None) -> "Product":
        """The part of the change inside `folder`, or the whole change if that part has no function."""
        inside = [code for code in self.files if is_inside(folder, code.source.path)]
        own = Product(inside, self.has_unmutable_part)
        return own if own.has_functions and len(own.files) < len(self.files) else self

    @property
    def has_functions(self) -> bool:
        return any(code.functions for code in self.files)

    @property
    def has_only_new_functions(self) -> bool:
        is_new = (code.is_new(each) and not code.gaps for code in self.files for each in code.functions)
        return self.has_functions and all(is_new)


def read_product(trees: Trees) -> Product:
    by_path = _edited_lines_by_file(trees)
    files, has_unmutable_part = [], len(by_path) > _MOST_FILES
    for path, lines in list(by_path.items())[:_MOST_FILES]:
        new = ParsedFile.parse(path, trees.new_text(path))
        old = ParsedFile.parse(path, trees.text(lines[0].old_path))
        if not (new and old):
            has_unmutable_part = True
            continue
        code, is_partly_unmutable = _read_file(old, new, lines)
        files.append(code)
        has_unmutable_part = has_unmutable_part or is_partly_unmutable
    return Product(files, has_unmutable_part)


def _edited_lines_by_file(trees: Trees) -> dict[str, list[EditedLine]]:
    """Leaves out tests, the harness, and files that never run, such as documents and manifests."""
    not_product = {change.path for change in trees.tests} | trees.harness.keys()
    by_path = defaultdict[str, list[EditedLine]](list)
    for line in trees.edited_lines:
        is_left_out = line.path in not_product or layout.is_harness_file(line.path, trees.settings)
        if not (is_left_out or any(map(_NOT_RUN.search, layout.spellings(line.path, trees.settings)))):
            by_path[line.path].append(line)
    return by_path


def _read_file(old: ParsedFile, new: ParsedFile, lines: list[EditedLine]) -> tuple[ChangedCode, bool]:
    """One file's changed code, and whether the file also has a change that no probe reaches."""
    added = {line.number for line in lines if line.is_added}
    removed = ChangedCode(old, {line.number for line in lines if not line.is_added})
    with_effect = new.with_effect(added)
    replaced_hunks = {line.hunk for line in lines if line.is_added and line.number in with_effect}
    only_removed = [line for line in lines if not line.is_added and line.hunk not in replaced_hunks]
    # A deleted function has left no statement to probe.
    in_deleted_functions = lines_of_all(each for each in removed.functions if removed.is_new(each))
    in_kept_functions = removed.lines - removed.outer_lines - in_deleted_functions
    gaps = frozenset(line.hunk for line in only_removed if line.number in in_kept_functions)
    code = ChangedCode(new, added, gaps)
    deletes_function = any(line.number in in_deleted_functions for line in only_removed)
    return code, bool(removed.outer_lines) or code.extends_outer_code or deletes_function
