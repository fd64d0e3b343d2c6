"""The report of an import. It is grouped to be short, but names every file and every loss."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import TypeVar

from crewline.model.text import some
from crewline.sync.importing.items import Skipped
from crewline.sync.importing.writing import SERVER, Added, Imported
from crewline.sync.marks import WORDS

Item = TypeVar("Item")
_FEW = 3
"""Up to this many additions of one kind get a line each."""


def report(outcome: Imported) -> str:
    names = _PathShortener(outcome)
    reasons = _grouped(
        (each.reason, origin) for each in outcome.skipped for origin in (each.origin, *each.parts)
    )

    def listed(reason: str, origins: list[str]) -> str:
        """Only a few generated files are named, since their content is in .ai/ already."""
        return some(list(dict.fromkeys(origins)), _FEW) if reason == WORDS else names.of(origins)

    return "\n".join(
        [
            *_additions(outcome.added, names),
            *_losses(outcome, names),
            *(f"Skipped {listed(reason, origins)}: {reason}." for reason, origins in reasons.items()),
            f"{len(outcome.added)} added, {len(outcome.skipped)} skipped.",
        ]
    )


def _additions(added: list[Added], names: "_PathShortener") -> Iterator[str]:
    for kind, items in _grouped((each.kind, each) for each in added).items():
        if len(items) > _FEW:
            origins = [origin for each in items for origin in (each.origin, *each.parts)]
            where = items[0].file if kind == SERVER else f"{PurePosixPath(items[0].file).parent}/"
            yield f"Added {len(items)} {kind}s to {where}, from {names.of(origins)}."
        else:
            for each in items:
                yield f"Added the {each.what} to {each.file}, from {names.of([each.origin, *each.parts])}."
    for each in added:
        if each.replaces:
            yield f"The {each.what} replaces the built-in role of that name."


def _losses(outcome: Imported, names: "_PathShortener") -> Iterator[str]:
    """One line for each group of files that have the same losses."""
    items: list[Added | Skipped] = [*outcome.added, *outcome.skipped]
    items_per_file = Counter([each.origin for each in items] + [each.origin for each in outcome.leftovers])
    pairs = [(loss, (each.origin, "")) for each in outcome.leftovers for loss in each.lost]
    for each in items:
        pairs += [
            (loss, (each.origin, each.name if items_per_file[each.origin] > 1 else "")) for loss in each.lost
        ]

    def label(file: str, entries: list[str]) -> str:
        return f"{file} ({', '.join(entry or 'top level' for entry in entries)})" if any(entries) else file

    shared = _grouped(
        (names.of([label(*each) for each in _grouped(places).items()]), loss)
        for loss, places in _grouped(pairs).items()
    )
    for where, losses in shared.items():
        yield f"Lost from {where}: {'; '.join(losses)}."


def _grouped(pairs: Iterable[tuple[str, Item]]) -> dict[str, list[Item]]:
    groups: dict[str, list[Item]] = defaultdict(list)
    for key, item in pairs:
        groups[key].append(item)
    return groups


class _PathShortener:
    """Shortens lists of paths."""

    def __init__(self, outcome: Imported) -> None:
        self._files = set(outcome.files)
        self._whole = set(outcome.whole)
        self._sizes = Counter(folder for file in outcome.files for folder in self._folders(file))

    def of(self, origins: list[str]) -> str:
        """The paths as one text. A folder stands for its files if all of them are in the list."""
        origins = list(dict.fromkeys(origins))
        listed_counts = Counter(
            folder for file in origins if file in self._files for folder in self._folders(file)
        )
        full = {folder for folder, count in listed_counts.items() if count == self._sizes[folder] > 2}
        parts = []
        for origin in origins:
            top = next((folder for folder in self._folders(origin) if folder in full), None)
            parts.append(f"{top}/ (all {listed_counts[top]} files)" if top else origin)
        return ", ".join(_braced([part.split("/") for part in dict.fromkeys(parts)]))

    def _folders(self, file: str) -> list[str]:
        """The folders above a file whose files were all surveyed, outermost first."""
        above = [str(each) for each in reversed(PurePosixPath(file).parents)]
        return next((above[at:] for at, folder in enumerate(above) if folder in self._whole), [])


def _braced(paths: list[list[str]]) -> Iterator[str]:
    """Paths with a common start, in the shell's notation: `a/{b, c, d}`."""
    for first, rests in _grouped((path[0], path[1:]) for path in paths).items():
        if len(rests) < 3 or not all(rests):
            yield from ("/".join([first, *rest]) for rest in rests)
        elif all(len(rest) == 2 and rest[1] == "SKILL.md" for rest in rests):
            yield f"{first}/{{{', '.join(rest[0] for rest in rests)}}}/SKILL.md"
        else:
            inner = list(_braced(rests))
            yield f"{first}/{inner[0]}" if len(inner) == 1 else f"{first}/{{{', '.join(inner)}}}"
