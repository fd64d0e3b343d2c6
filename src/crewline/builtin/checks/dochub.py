"""Checks the references of a DocHub description. It reads the folder's name from standard input."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

_KINDS = ("components", "contexts", "aspects")
Definition = tuple[Path, str, str, dict[str, Any]]
"""A component, context or aspect: its file, kind, id and fields."""


def faults(folder: Path) -> Iterator[str]:
    files = {file.resolve() for pattern in ("*.yaml", "*.yml") for file in folder.rglob(pattern)}
    root = folder / "dochub.yaml"
    if not files:
        return
    entries: list[Definition] = []
    queue, seen = [root], set[Path]()
    for file in queue:
        if file.resolve() in seen:
            continue
        seen.add(file.resolve())
        try:
            content = dict(YAML(typ="safe").load(file) or {})
            queue += [file.parent / name for name in content.get("imports") or [] if "://" not in name]
            for kind in _KINDS:
                entries += [
                    (file, kind, str(id_), dict(each)) for id_, each in (content.get(kind) or {}).items()
                ]
        except OSError:
            yield f"{file}: it is the root file or is imported, but does not exist"
        except (YAMLError, TypeError, ValueError, AttributeError) as error:
            yield f"{file}: not a DocHub file: {error}"
    yield from (f"{file.relative_to(Path.cwd())}: {root} does not import it" for file in sorted(files - seen))
    known = {kind: {id_ for _, its_kind, id_, _ in entries if its_kind == kind} for kind in _KINDS}
    for file, _, id_, fields in entries:
        for kind, target in _references(fields):
            pattern = re.escape(target).replace(r"\*\*", ".+").replace(r"\*", "[^.]+")
            if not any(re.fullmatch(pattern, each) for each in known[kind]):
                yield f'{file}: {id_} refers to "{target}", which is not among the {kind}'


def _references(fields: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for key, kind in (("links", "components"), ("components", "components"), ("aspects", "aspects")):
        given = fields.get(key) or []
        for each in given if isinstance(given, list) else [given]:
            yield kind, str(each.get("id") if isinstance(each, dict) else each)


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.stdin.read().strip()))) or None)
