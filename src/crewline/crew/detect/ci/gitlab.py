"""Reads the steps of a GitLab CI pipeline, with its local includes, `extends` and `!reference`."""

import glob
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product
from pathlib import Path

from crewline.crew.detect.ci.steps import (
    DEPLOYS,
    MAY_FAIL,
    NEEDS_SECRET,
    NOT_ON_PUSH,
    OTHER_SYSTEM,
    CiStep,
    child,
    first_line,
    names,
    read,
    text,
)
from crewline.crew.detect.project import ProjectFiles
from crewline.model.syntax.yamltext import Node, parse

FILE = ".gitlab-ci.yml"
_REFERENCE = "!reference"
_MAX_DEPTH = 10
_MAX_MATRIX_JOBS = 200
_INHERITED = ("before_script", "services")


def steps(top: Path, file: str) -> Iterator[CiStep]:
    sources: dict[str, str] = {}
    entries: dict[str, Node] = {}
    yield from _include(top, file, sources, entries)
    whole = Node(entries, file, 1)
    defaults = {key: entries[key] for key in _INHERITED if key in entries} | child(whole, "default").entries
    for name, node in entries.items():
        job = replace(node, value=defaults | extended(node, whole, 0))
        if name.startswith(".") or not {"script", "trigger"} & job.entries.keys():
            continue
        if obstacle := _obstacle(name, job):
            yield CiStep(node.file or file, node.line, f"the job {name}", obstacle=obstacle)
            continue
        variables = child(whole, "variables").entries | child(job, "variables").entries
        env = {key: text(each) or text(each, "value") for key, each in variables.items()}
        services = tuple(text(each) or text(each, "name") for each in child(job, "services").items)
        for number, more in enumerate(_matrix(job)):
            for key in ("before_script", "script"):
                for line in _lines(child(job, key), whole, 0):
                    place = line.file or file
                    at, shell = first_line(line, sources[place]), f"{FILE} {name} {number}"
                    yield CiStep(place, at, text(line), shell, env=env | more, services=services)


def without_tags(source: str) -> str:
    """Removes `!reference` tags, which our YAML parser refuses.

    A reference can be recognised without its tag: it is a list that starts with a job's name.
    """
    return re.sub(rf"{_REFERENCE}(?= *\[)", "", source)


def _include(top: Path, file: str, sources: dict[str, str], entries: dict[str, Node]) -> Iterator[CiStep]:
    """Reads a file and all that it includes into `sources` (text by file) and `entries` (top-level keys).

    Yields a left-out step for each include that is not in the repository.
    """
    sources[file] = without_tags(read(top, file))
    document = parse(sources[file], file)
    included = child(document, "include")
    for each in included.items or ([included] if included.value else []):
        name = (text(each) or text(each, "local")).lstrip("/")
        pattern = name.replace("**.", "**/*.")
        # Path.glob raises on odd patterns.
        found = [] if ".." in name else glob.glob(pattern, root_dir=top, recursive=True, include_hidden=True)  # noqa: PTH207
        if not (files := sorted(filter(ProjectFiles(top).first, found))):
            yield CiStep(file, each.line, f"include {name}", obstacle="it is not a file of this repository")
        for included_file in files:
            if included_file not in sources:
                yield from _include(top, included_file, sources, entries)
    entries |= document.entries


def extended(job: Node, whole: Node, depth: int) -> dict[str, Node]:
    """The job's keys, merged over those of the jobs that it `extends`. `whole` is the pipeline."""
    merged: dict[str, Node] = {}
    parents = names(child(job, "extends")) if depth < _MAX_DEPTH else []
    for layer in (*(extended(child(whole, name), whole, depth + 1) for name in parents), job.entries):
        for key, node in layer.items():
            is_mapping = key in merged and node.entries
            merged[key] = replace(node, value=merged[key].entries | node.entries) if is_mapping else node
    return merged


def _obstacle(name: str, job: Node) -> str:
    """Why the job can't be used, or an empty string."""
    deploys = re.search(r"deploy|release|publish|^pages\b", f"{name} {text(job, 'stage')}")
    if deploys or {"environment", "release"} & job.entries.keys():
        return DEPLOYS
    if "trigger" in job.entries:
        return "it starts another pipeline"
    if {"secrets", "id_tokens"} & job.entries.keys():
        return NEEDS_SECRET
    if re.search(r"windows|macos", " ".join(names(child(job, "tags")))):
        return OTHER_SYSTEM
    rules = child(job, "rules").items
    skips_pushes = [
        text(each, "when") in ("manual", "never") or text(each, "if") == "$CI_COMMIT_TAG" for each in rules
    ]
    only = names(child(job, "only"))
    if text(job, "when") == "manual" or (rules and all(skips_pushes)) or only in (["tags"], ["schedules"]):
        return NOT_ON_PUSH
    return MAY_FAIL if text(job, "allow_failure") == "true" else ""


def _matrix(job: Node) -> list[dict[str, str]]:
    return [
        dict(zip(row.entries, values, strict=True))
        for row in child(job, "parallel", "matrix").items
        for values in islice(product(*map(names, row.entries.values())), _MAX_MATRIX_JOBS)
    ] or [{}]


def _lines(node: Node, whole: Node, depth: int) -> Iterator[Node]:
    """The lines of a script, with nested lists flattened and references followed."""
    path = names(node)
    if text(node):
        yield node
    elif depth < _MAX_DEPTH and len(path) > 1 and path[1] in child(whole, path[0]).entries:
        yield from _lines(child(whole, *path), whole, depth + 1)
    else:
        for each in node.items:
            yield from _lines(each, whole, depth)
