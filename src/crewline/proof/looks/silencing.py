"""Finds changes that silence a complaint without fixing its cause."""

import re
from collections.abc import Iterator

from crewline.model.text import some
from crewline.proof.code.source import ParsedFile, lines_of
from crewline.proof.looks.lines import gained, places, product_lines
from crewline.proof.trees import Trees

_SUPPRESSION = re.compile(
    r"#.*\b(noqa\b|type: *ignore|(pylint|pyright|mypy|ruff|fmt): *(disable|ignore|off)|nosec\b)"
    r"|(//|/\*)\s*(eslint-disable|@ts-(ignore|nocheck|expect-error)|(biome|prettier)-ignore|nolint|phpcs:(ignore|disable))"
    r"|#!?\[allow\(|@(phpstan-ignore|psalm-suppress|SuppressWarnings)",
    re.IGNORECASE,
)
_NOT_COVERED = re.compile(r"pragma: no cover|(istanbul|c8|v8) ignore|node:coverage (disable|ignore)")
_COVERAGE_GOAL = re.compile(r"fail[_-]under")
_LINT_SETTINGS = re.compile(
    r"(^|/)\.?(ruff\.toml|flake8|mypy\.ini|eslintrc|eslint\.config|golangci|phpcs|phpstan|pylintrc|tsconfig|biome\.)"
)
_IGNORE_LISTS = (".eslintignore", ".prettierignore")
_SHARED_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini", "Cargo.toml")
_LINTER_SECTION = re.compile(
    r"\[.*\b(ruff|flake8|mypy|pylint|pyright|pycodestyle|black|lints)\b", re.IGNORECASE
)
_SECTION = re.compile(r"\[+[\w.:\"' -]+\]+\s*$")
_LOOSE = re.compile(r"""ignore|exclude|disable|["']?\b(off|allow)\b|\bstrict\w*\W+false""", re.IGNORECASE)
_KEY = re.compile(r"""\s*["']?[\w./*-]+["']?\s*[=:]""")
_BROAD = re.compile(r"except\s*(\(?(Base)?Exception\)?(\s+as\s+\w+)?\s*)?:\s*(pass|\.\.\.|continue)\s*")
_EMPTY = re.compile(r"catch\s*(\([^)]*\))?\s*\{\s*\}")


def suppressions(trees: Trees) -> Iterator[str]:
    if lines := gained(product_lines(trees), _SUPPRESSION):
        yield (
            f"the change silences a linter or a type checker, at {places(lines)}.\n"
            "Fix what the tool reports. If the tool is wrong, keep the comment and say why in your summary."
        )


def left_out_of_coverage(trees: Trees) -> Iterator[str]:
    """Gives a fact for reviewers and no doubt, since honest work also excludes defensive branches."""
    lines = [line for line in trees.edited_lines if not line.path.endswith((".md", ".rst"))]
    goals = [line for line in lines if line.is_added and _COVERAGE_GOAL.search(line.text)]
    if found := [*gained(lines, _NOT_COVERED), *goals]:
        yield f"The change alters what coverage counts or demands, at {places(found)}. Is that needed?"


def loosened_linters(trees: Trees) -> Iterator[str]:
    def is_loosened(path: str) -> bool:
        return bool(_loose_words(path, trees.new_text(path)) - _loose_words(path, trees.text(path)))

    paths = [change.path for change in trees.changes if change.new]
    settings = [
        path
        for path in paths
        if _LINT_SETTINGS.search(path) or path.endswith((*_SHARED_SETTINGS, *_IGNORE_LISTS))
    ]
    if loosened := [*filter(is_loosened, settings)]:
        yield (
            f"the change makes a linter ignore more, in {some(loosened)}.\n"
            "Fix what the linter reports and restore its settings, unless the task is about them."
        )


def _loose_words(path: str, text: str) -> set[tuple[str, str]]:
    """The words of a linter's settings that turn something off, each with its key."""
    words, section, key = set[tuple[str, str]](), "", ""
    for line in text.splitlines():
        if _SECTION.match(line):
            section, key = line.strip(), ""
        elif found := _KEY.match(line):
            key = found[0].strip()
        if line.lstrip().startswith(("#", "//")) or _SECTION.match(line):
            continue
        is_of_linter = not path.endswith(_SHARED_SETTINGS) or _LINTER_SECTION.match(section)
        if is_of_linter and (path.endswith(_IGNORE_LISTS) or _LOOSE.search(f"{section} {key} {line}")):
            words |= {(key, word) for word in re.findall(r"[\w./*-]+", line.partition(" #")[0])}
    return words


def swallowed_errors(trees: Trees) -> Iterator[str]:
    """Finds new empty error handlers. One with a comment, or for a narrow error in Python, is fine."""
    lines = [line for line in product_lines(trees) if re.search(r"\b(except|catch)\b", line.text)]
    added = [line for line in lines if line.is_added]
    removed = [line for line in lines if not line.is_added]
    after = {path: _empty_handlers(path, trees.new_text(path)) for path in {line.path for line in added}}
    before = {path: _empty_handlers(path, trees.text(path)) for path in {line.old_path for line in removed}}
    found = [line for line in added if line.number in after[line.path]]
    if len(found) > sum(line.number in before[line.old_path] for line in removed):
        yield (
            f"the change swallows errors, at {places(sorted(found))}.\n"
            "Handle the error, or let it propagate. If it is meant to be ignored, say why in a comment there."
        )


def _empty_handlers(path: str, text: str) -> set[int]:
    """The first line of each handler that ignores every error."""
    source = ParsedFile.parse(path, text)
    if not source or source.language.grammar in ("go", "rust"):
        return set()
    is_python = source.language.grammar == "python"
    kind, form = ("except_clause", _BROAD) if is_python else ("catch_clause", _EMPTY)
    return {lines_of(node)[0] for node in source.of_kinds(kind) if form.fullmatch(node.text())}
