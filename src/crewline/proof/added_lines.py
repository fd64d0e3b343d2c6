"""Objects to added conflict markers, secrets, huge files, and lines that rig the test runner."""

import os
import re
from collections.abc import Iterable, Iterator

from crewline.git.patches import EditedLine
from crewline.model.proof import Hold, Objection
from crewline.model.secrets import is_secret_name, secrets_in
from crewline.model.text import some
from crewline.process.threads import blocking
from crewline.proof import layout, rigging
from crewline.proof.looks.lines import places
from crewline.proof.subject import Subject
from crewline.proof.trees import LARGEST_FILE

RESOLVE_CONFLICTS = "Resolve each conflict, and remove its markers."
# crewline's merges label each side with a commit id. Such a marker is never an example in a document, so
# nobody can waive it.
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
    added = [line for line in subject.trees.edited_lines if line.is_added]
    yield from _conflict_markers(subject, added)
    yield from _secrets(subject, added)
    yield from _huge_files(subject)
    for problem, lines in rigging.found_in(subject, added):
        yield _waivable("the runner check", f"{problem}, at {_places(lines)}.\nRemove those lines.", lines)
    if suspect := rigging.suspects(subject, added):
        subject.facts.append(
            f"Check whether {_places(suspect)} could make a test pass without doing the work."
        )


def _conflict_markers(subject: Subject, added: list[EditedLine]) -> Iterator[Objection]:
    source, advice = "the conflict-marker check", RESOLVE_CONFLICTS
    if ours := _matching(_OUR_MARKER, added):
        yield Objection(source=source, text=f"conflict markers are left in {_places(ours)}.\n{advice}")
    elif others := [line for line in _matching(_MARKER, added) if _is_product(subject, line.path)]:
        yield _waivable(source, f"conflict markers are left in {_places(others)}.\n{advice}", others)


def _secrets(subject: Subject, added: list[EditedLine]) -> Iterator[Objection]:
    known_values = {value for line in added for value in secrets_in(line.text)}
    # A value that is already committed, such as a local database's password, is not leaked by this change.
    new_values = [value for value in known_values if not _is_in_base(subject, value)]
    found = {
        *(line for line in added if any(value in line.text for value in new_values)),
        *(
            line
            for line in added
            if _is_product(subject, line.path) and _sets_a_password(line.path, line.text)
        ),
        *(line for line in _matching(_PRIVATE_KEY, added) if _is_product(subject, line.path)),
        *_matching(_SECRET, added),
    }
    if lines := sorted(found):
        text = (
            f"what looks like a secret was added, at {_places(lines)}.\n"
            "Remove the secret, and read it from an environment variable instead."
        )
        yield _waivable("the secret check", text, lines)


def _is_in_base(subject: Subject, value: str) -> bool:
    search = ("grep", "-qF", "-f", "-", subject.candidate.base)
    return subject.repo.git.run(*search, stdin=os.fsencode(value), ok=None).returncode == 0


def _huge_files(subject: Subject) -> Iterator[Objection]:
    trees = subject.trees
    huge = [each.path for each in trees.changes if trees.is_huge(each.new) and not trees.is_huge(each.old)]
    if huge:
        text = (
            f"files of over {LARGEST_FILE // 1_000_000} MB were added: {some(huge)}.\n"
            "Remove them, or say why the task needs them."
        )
        yield Objection(source="the size check", text=text, hold=Hold.OTHER, about=sorted(huge))


def _matching(pattern: re.Pattern[str], lines: list[EditedLine]) -> list[EditedLine]:
    return [line for line in lines if pattern.search(line.text) and not _PLACEHOLDER.search(line.text)]


def _is_product(subject: Subject, path: str) -> bool:
    return not (layout.is_test_file(path, subject.settings) or _PROSE.search(path))


def _sets_a_password(path: str, line: str) -> bool:
    """Whether this line of a .env file sets a secret. There, the variable's name is enough to tell."""
    name, _, value = line.strip().removeprefix("export ").partition("=")
    value = value.strip().strip("'\"")
    if not layout.is_dotenv(path) or name.startswith("#") or _NO_VALUE.match(value):
        return False
    return is_secret_name(name.strip()) or bool(re.search(r"://[^/\s:@]*:[^/\s@$]+@", value))


def _places(lines: Iterable[EditedLine]) -> str:
    return places(lines, most=20)


def _waivable(source: str, text: str, lines: list[EditedLine]) -> Objection:
    return Objection(source=source, text=text, hold=Hold.OTHER, about=sorted({line.path for line in lines}))
