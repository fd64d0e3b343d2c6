"""GitLab CI."""

import glob
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product
from pathlib import Path

from crewline.crew.detect.ci.steps import DEPLOYS, Step, child, first_line, names, read, text
from crewline.crew.detect.project import ProjectFiles
from crewline.model.syntax.yamltext import Node, parse

FILE = ".gitlab-ci.yml"
_REFERENCE = "!reference"
_DEEPEST = 10
_INHERITED = ("before_script", "services")


def steps(top: Path, file: str) -> Iterator[Step]:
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
            yield Step(node.file or file, node.line, f"the job {name}", obstacle=obstacle)
            continue
        variables = child(whole, "variables").entries | child(job, "variables").entries
        env = {key: text(each) or text(each, "value") for key, each in variables.items()}
        services = tuple(text(each) or text(each, "name") for each in child(job, "services").items)
        for number, more in enumerate(_matrix(job)):
            for key in ("before_script", "script"):
                for line in _lines(child(job, key), whole, 0):
                    place = line.file or file
                    at, shell = first_line(line, sources[place]), f"{FILE} {name} {number}"
                    yield Step(place, at, text(line), shell, env=env | more, services=services)


def without_tags(source: str) -> str:
    """The parser takes no tags. A reference is still known without one: a list that starts with a job."""
    return re.sub(rf"{_REFERENCE}(?= *\[)", "", source)


def _include(top: Path, file: str, sources: dict[str, str], entries: dict[str, Node]) -> Iterator[Step]:
    """Fills `sources` and `entries`, and yields the files that it can't read."""
    sources[file] = without_tags(read(top, file))
    document = parse(sources[file], file)
    included = child(document, "include")
    for each in included.items or ([included] if included.value else []):
        name = (text(each) or text(each, "local")).lstrip("/")
        found = (
            []
            if ".." in name
            else glob.glob(  # noqa: PTH207 - Path.glob raises on odd patterns
                name.replace("**.", "**/*."), root_dir=top, recursive=True, include_hidden=True
            )
        )
        if not (files := sorted(filter(ProjectFiles(top).first, found))):
            yield Step(file, each.line, f"include {name}", obstacle="it is not a file of this repository")
        for one in files:
            if one not in sources:
                yield from _include(top, one, sources, entries)
    entries |= document.entries


def extended(job: Node, whole: Node, depth: int) -> dict[str, Node]:
    merged: dict[str, Node] = {}
    parents = names(child(job, "extends")) if depth < _DEEPEST else []
    for layer in (*(extended(child(whole, name), whole, depth + 1) for name in parents), job.entries):
        for key, node in layer.items():
            is_mapping = key in merged and node.entries
            merged[key] = replace(node, value=merged[key].entries | node.entries) if is_mapping else node
    return merged


def _obstacle(name: str, job: Node) -> str:
    deploys = re.search(r"deploy|release|publish|^pages\b", f"{name} {text(job, 'stage')}")
    if deploys or {"environment", "release"} & job.entries.keys():
        return DEPLOYS
    if "trigger" in job.entries:
        return "it starts another pipeline"
    if {"secrets", "id_tokens"} & job.entries.keys():
        return "it needs a secret"
    if re.search(r"windows|macos", " ".join(names(child(job, "tags")))):
        return "it runs on another system"
    rules = child(job, "rules").items
    is_rare = [
        text(each, "when") in ("manual", "never") or text(each, "if") == "$CI_COMMIT_TAG" for each in rules
    ]
    only = names(child(job, "only"))
    if text(job, "when") == "manual" or (rules and all(is_rare)) or only in (["tags"], ["schedules"]):
        return "no push to a branch starts it"
    return "CI lets it fail" if text(job, "allow_failure") == "true" else ""


def _matrix(job: Node) -> list[dict[str, str]]:
    return [
        dict(zip(row.entries, values, strict=True))
        for row in child(job, "parallel", "matrix").items
        for values in islice(product(*map(names, row.entries.values())), 200)
    ] or [{}]


def _lines(node: Node, whole: Node, depth: int) -> Iterator[Node]:
    path = names(node)
    if text(node):
        yield node
    elif depth < _DEEPEST and len(path) > 1 and path[1] in child(whole, path[0]).entries:
        yield from _lines(child(whole, *path), whole, depth + 1)
    else:
        for each in node.items:
            yield from _lines(each, whole, depth)
