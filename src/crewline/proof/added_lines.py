"""What a change adds: conflict markers, secrets, huge files, code that knows of its tests."""

import os
import re
from collections.abc import Iterator

from crewline.model.proof import Hold, Objection
from crewline.model.secrets import is_secret_name, secrets_in
from crewline.model.text import some
from crewline.process.threads import blocking
from crewline.proof import layout, rigging
from crewline.proof.subject import Subject
from crewline.proof.trees import LARGEST_FILE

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
_NO_VALUE = re.compile(r"$|[$<#]|(true|false|\d{1,4})$|.*(change.?me|example|your[_-]|xxx)", re.IGNORECASE)
_PROSE = re.compile(r"\.(md|mdx|rst|txt|adoc)$")


async def added_lines_are_clean(subject: Subject) -> list[Objection]:
    return await blocking(lambda: list(_objections(subject)))


def _objections(subject: Subject) -> Iterator[Objection]:
    repo, candidate, trees = subject.repo, subject.candidate, subject.trees
    added = [(line.path, line.number, line.text) for line in trees.edited_lines if line.is_added]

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
    leaked += [(path, n) for path, n, line in added if is_product(path) and _sets_a_password(path, line)]
    if secrets := sorted(
        {*leaked, *where(_SECRET), *(each for each in where(_PRIVATE_KEY) if is_product(each[0]))}
    ):
        text = (
            f"what looks like a secret was added, at {_at(secrets)}.\nRead it from the environment instead."
        )
        yield _held("the secret check", text, secrets)
    if huge := [
        each.path for each in trees.changes if trees.is_huge(each.new) and not trees.is_huge(each.old)
    ]:
        text = f"files of over {LARGEST_FILE // 1_000_000} MB were added: {some(huge)}."
        yield _held("the size check", text, [(path, 0) for path in huge])
    for text, places in rigging.found_in(subject, added):
        yield _held("the runner check", f"{text}, at {_at(places)}.\nTake that out.", places)
    if suspect := rigging.suspects(subject, added):
        subject.facts.append(f"Look at {_at(suspect)}. Could that pass a test without doing the work?")


def _sets_a_password(path: str, line: str) -> bool:
    """In a .env file, where a secret needs no special shape."""
    name, _, value = line.strip().removeprefix("export ").partition("=")
    value = value.strip().strip("'\"")
    if not layout.is_dotenv(path) or name.startswith("#") or _NO_VALUE.match(value):
        return False
    return is_secret_name(name.strip()) or bool(re.search(r"://[^/\s:@]*:[^/\s@$]+@", value))


def _at(places: list[tuple[str, int]]) -> str:
    return some([f"{path}:{line}" for path, line in places], 20)


def _held(source: str, text: str, places: list[tuple[str, int]]) -> Objection:
    return Objection(source=source, text=text, hold=Hold.OTHER, about=sorted({path for path, _ in places}))
