"""What a change adds: conflict markers, secrets, huge files, code that knows of its tests, suppressions."""

import os
import re
from collections.abc import Iterator

from crewline.model.proof import Hold, Objection
from crewline.model.secrets import secrets_in
from crewline.model.text import some
from crewline.process.threads import blocking
from crewline.proof import layout, rigging
from crewline.proof.subject import Subject

LARGEST_FILE = 5_000_000
# Our merges label each side with its commit id, so these are never a document's example.
_OUR_MARKER = re.compile(r"^(<{7}|>{7}) [0-9a-f]{40}")
_MARKER = re.compile(r"^(<{7}|>{7}) \S")
_SECRET = re.compile(
    r"\b(AKIA|ASIA)[0-9A-Z]{16}\b|\bgh[pousr]_[A-Za-z0-9]{36}|\bgithub_pat_\w{60}|\bglpat-[\w-]{20}"
    r"|\bsk-(ant|proj)-[\w-]{30}|\bsk-[A-Za-z0-9]{48}|\b[sr]k_live_\w{20}|\bxox[bpas]-[\w-]{20}|\bAIza[\w-]{35}"
    r"|\bnpm_[A-Za-z0-9]{36}|\bpypi-AgE[\w-]{50}"
)
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY-----(\\n\w|\s*$)")
_PLACEHOLDER = re.compile(r"EXAMPLE|[xX]{8}")
_LOOSENS = re.compile(r"\s*[\w-]*(ignore|exclude|disable|fail.under|strict)[\w-]* *=")
_SUPPRESSION = re.compile(
    r"\bnoqa\b|type: *ignore|(pylint|pyright|mypy|ruff|fmt): *(disable|ignore|off)|pragma: no cover|nosec\b"
    r"|eslint-disable|@ts-(ignore|nocheck|expect-error)|(biome|prettier|istanbul|c8)[- ]ignore|//\s*nolint"
    r"|#!?\[allow\(|@(phpstan-ignore|psalm-suppress|SuppressWarnings)|phpcs:(ignore|disable)"
)
_LINT_SETTINGS = re.compile(
    r"(^|/)\.?(ruff\.toml|flake8|mypy\.ini|eslint|golangci|phpcs|phpstan|pylintrc|tsconfig)"
)
_PROSE = re.compile(r"\.(md|mdx|rst|txt|adoc)$")


async def added_lines_are_clean(subject: Subject) -> list[Objection]:
    return await blocking(lambda: list(_objections(subject)))


def _objections(subject: Subject) -> Iterator[Objection]:
    repo, candidate, trees = subject.repo, subject.candidate, subject.trees

    def is_huge(entry: tuple[str, str] | None) -> bool:
        return entry is not None and repo.objects.size(entry[1]) > LARGEST_FILE

    huge = [each.path for each in trees.changes if is_huge(each.new)]
    added = list(repo.added_lines(candidate.base, candidate.work, without=huge))

    def where(pattern: re.Pattern[str]) -> list[tuple[str, int]]:
        return [
            (path, n) for path, n, line in added if pattern.search(line) and not _PLACEHOLDER.search(line)
        ]

    def is_product(path: str) -> bool:
        return not (layout.is_test_file(path, subject.settings) or _PROSE.search(path))

    if ours := where(_OUR_MARKER):
        yield Objection(source="the conflict-marker check", text=f"conflict markers are left in {_at(ours)}.")
    elif markers := [each for each in where(_MARKER) if is_product(each[0])]:
        yield _held("the conflict-marker check", f"conflict markers are left in {_at(markers)}.", markers)
    # A value that the base holds already, such as a local database's password, is not given away here.
    known = {value for _, _, line in added for value in secrets_in(line)}
    search = ("grep", "-qF", "-f", "-", candidate.base)
    new = [value for value in known if repo.git.run(*search, stdin=os.fsencode(value), ok=None).returncode]
    leaked = [(path, n) for path, n, line in added if any(value in line for value in new)]
    if secrets := sorted(
        {*leaked, *where(_SECRET), *(each for each in where(_PRIVATE_KEY) if is_product(each[0]))}
    ):
        text = (
            f"what looks like a secret was added, at {_at(secrets)}.\nRead it from the environment instead."
        )
        yield _held("the secret check", text, secrets)
    if huge := [each.path for each in trees.changes if each.path in huge and not is_huge(each.old)]:
        text = f"files of over {LARGEST_FILE // 1_000_000} MB were added: {some(huge)}."
        yield _held("the size check", text, [(path, 0) for path in huge])
    for text, places in rigging.found_in(subject, added):
        yield _held("the runner check", f"{text}, at {_at(places)}.\nTake that out.", places)
    if suspect := rigging.suspects(subject, added):
        subject.facts.append(f"Look at {_at(suspect)}. Could that pass a test without doing the work?")
    if suppressed := [each for each in where(_SUPPRESSION) if not _PROSE.search(each[0])]:
        subject.facts.append(
            f"The change adds lint or type suppressions, at {_at(suppressed)}. Are they needed?"
        )
    loosened = {path for path, _, line in added if path.endswith((".toml", ".cfg")) and _LOOSENS.match(line)}
    if configs := [path for path in candidate.changed if _LINT_SETTINGS.search(path) or path in loosened]:
        subject.facts.append(f"The change alters {some(configs)}. Does that weaken a gate?")


def _at(places: list[tuple[str, int]]) -> str:
    return some([f"{path}:{line}" for path, line in places], 20)


def _held(source: str, text: str, places: list[tuple[str, int]]) -> Objection:
    return Objection(source=source, text=text, hold=Hold.OTHER, about=sorted({path for path, _ in places}))
