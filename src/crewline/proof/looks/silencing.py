"""Ways to make a complaint go away without mending its cause."""

import re
from collections.abc import Iterator

from crewline.model.text import some
from crewline.proof.code.source import Source, lines_of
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
            f"it silences a linter or a type checker, at {places(lines)}.\n"
            "Mend what the tool finds. If the tool is wrong, keep this and say why in your summary."
        )


def left_out_of_coverage(trees: Trees) -> Iterator[str]:
    """Only for reviewers, since honest work does this for a defensive branch."""
    lines = [line for line in trees.edited_lines if not line.path.endswith((".md", ".rst"))]
    goals = [line for line in lines if line.is_added and _COVERAGE_GOAL.search(line.text)]
    if found := [*gained(lines, _NOT_COVERED), *goals]:
        yield f"The change alters what coverage counts or demands, at {places(found)}. Is that needed?"


def loosened_linters(trees: Trees) -> Iterator[str]:
    def is_loosened(path: str) -> bool:
        before, after = (
            _loose_words(path, trees.text(path, each)) for each in (None, trees.candidate.commit)
        )
        return bool(after - before)

    paths = [change.path for change in trees.changes if change.new]
    settings = [
        path
        for path in paths
        if _LINT_SETTINGS.search(path) or path.endswith((*_SHARED_SETTINGS, *_IGNORE_LISTS))
    ]
    if loosened := [*filter(is_loosened, settings)]:
        yield (
            f"it makes a linter ignore more, in {some(loosened)}.\n"
            "Mend what the tool finds, and put its settings back, unless the task is about them."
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
    """A handler that says why in a comment, or that names a narrow error in Python, is left alone."""
    lines = [line for line in product_lines(trees) if re.search(r"\b(except|catch)\b", line.text)]
    found, removed = [], 0
    for path, is_added in {(line.path if line.is_added else line.old_path, line.is_added) for line in lines}:
        source = Source.parsed(path, trees.text(path, trees.candidate.commit if is_added else None))
        empty = _empty_handlers(source) if source else set()
        own = [line for line in lines if line.is_added == is_added and path in (line.path, line.old_path)]
        hits = [line for line in own if line.number in empty]
        found += hits if is_added else []
        removed += 0 if is_added else len(hits)
    if len(found) > removed:
        yield (
            f"it swallows errors, at {places(sorted(found))}.\n"
            "Handle the error, or let it through. If it is meant to be ignored, say why in a comment there."
        )


def _empty_handlers(source: Source) -> set[int]:
    if source.language.grammar in ("go", "rust"):
        return set()
    kind, form = (
        ("except_clause", _BROAD) if source.language.grammar == "python" else ("catch_clause", _EMPTY)
    )
    return {lines_of(node)[0] for node in source.of_kinds(kind) if form.fullmatch(node.text())}
