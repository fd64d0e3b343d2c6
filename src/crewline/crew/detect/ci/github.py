"""Reads the steps of a GitHub, Gitea or Forgejo workflow, with its matrices and local composite actions."""

import posixpath
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product
from pathlib import Path

from crewline.crew.detect.ci.expressions import filled, may_be_true
from crewline.crew.detect.ci.steps import (
    DEPLOYS,
    MAY_FAIL,
    NEEDS_SECRET,
    NOT_ON_PUSH,
    OTHER_SYSTEM,
    UNKNOWN,
    CiStep,
    child,
    first_line,
    names,
    read,
    text,
)
from crewline.model.syntax.yamltext import Node, parse

FOLDERS = (".github/workflows", ".gitea/workflows", ".forgejo/workflows")
_MAX_MATRIX_JOBS = 256
_MAX_ACTION_DEPTH = 4
_MACHINE_SETUP = re.compile(r"checkout|setup|cache|toolchain|-artifact|harden-runner", re.IGNORECASE)
"""Actions that only prepare CI's machine. They are skipped without a note."""
_AS_COMMANDS = {
    "golangci/golangci-lint-action": "golangci-lint run",
    "pre-commit/action": "pre-commit run --all-files",
    "astral-sh/ruff-action": "ruff check",
    "psf/black": "black --check .",
}
"""Actions that stand for one command."""
_CONDITION_IS_FALSE = "its `if` is false for a push on this system"
Values = dict[str, str]
"""The values of the names in expressions, such as `matrix.os`."""


def steps(top: Path, file: str) -> Iterator[CiStep]:
    workflow = parse(read(top, file), file)
    if not _checks_changes(child(workflow, "on")):
        yield CiStep(file, child(workflow, "on").line, "the workflow", obstacle=NOT_ON_PUSH)
        return
    given = _inputs(child(workflow, "on", "workflow_call"))
    for name, job in child(workflow, "jobs").entries.items():
        yield from _job(top, file, workflow, name, job, given)


def _checks_changes(on: Node) -> bool:
    """Whether a pull request, a push to a branch or another workflow starts this workflow."""
    filters = child(on, "push").entries
    only_tags = "tags" in filters and not any(key.startswith("branches") for key in filters)
    events = {"pull_request", "pull_request_target", "merge_group", "workflow_call"}
    return bool(events & set(names(on))) or ("push" in names(on) and not only_tags)


def _inputs(owner: Node) -> Values:
    """The default inputs of a reusable workflow or an action."""
    inputs = child(owner, "inputs").entries
    return {
        f"inputs.{name}": text(each, "default") if "default" in each.entries else UNKNOWN
        for name, each in inputs.items()
    }


def _job(top: Path, file: str, workflow: Node, name: str, job: Node, given: Values) -> Iterator[CiStep]:
    """The job's steps, once for each entry of its matrix that must pass on this system."""
    whole = CiStep(file, job.line, f"the job {name}")
    if uses := text(job, "uses"):
        if not uses.startswith("./"):  # a local one is read as a workflow of its own
            yield replace(whole, obstacle="it calls a workflow of another repository")
        return
    if "environment" in job.entries:
        yield replace(whole, obstacle=DEPLOYS)
        return
    known = given | {"github.workspace": "$PWD", "github.ref": "refs/heads/main"}
    known["runner.os"] = "macOS" if sys.platform == "darwin" else "Linux"
    matrix = [known | each for each in _matrix(child(job, "strategy", "matrix"))]
    other_systems = "windows" if sys.platform == "darwin" else "windows|macos"
    system = " ".join(names(child(job, "runs-on")))
    on_this_system = [
        each for each in matrix if not re.search(other_systems, filled(system, each), re.IGNORECASE)
    ]
    stable = [each for each in on_this_system if not {"nightly", "beta"} & set(each.values())]
    if not on_this_system:
        yield replace(whole, obstacle=OTHER_SYSTEM)
    wanted = [each for each in stable or on_this_system if may_be_true(text(job, "if"), each)]
    if on_this_system and not wanted:
        yield replace(whole, obstacle=_CONDITION_IS_FALSE)
    if wanted and _has_secret(*map(text, child(job, "env").entries.values())):
        yield replace(whole, obstacle=NEEDS_SECRET)
        return
    required = [each for each in wanted if filled(text(job, "continue-on-error"), each) != "true"]
    if wanted and not required:
        yield replace(whole, obstacle=MAY_FAIL)
    default = ("defaults", "run", "working-directory")
    found: list[CiStep] = []
    for number, values in enumerate(required):
        base = replace(
            whole,
            job=f"{file} {name} {number}",
            dir=filled(text(job, *default) or text(workflow, *default) or ".", values),
            env=_env(workflow, values) | _env(job, values),
            services=tuple(child(job, "services").entries),
        )
        found += _steps(top, base, child(job, "steps"), values, 0)
    # A step that runs for one entry of the matrix is not reported as left out for the others.
    sometimes_run = {(step.file, step.line) for step in found if step.obstacle != _CONDITION_IS_FALSE}
    yield from (
        step
        for step in found
        if step.obstacle != _CONDITION_IS_FALSE or (step.file, step.line) not in sometimes_run
    )


def _matrix(matrix: Node) -> list[Values]:
    """One set of values for each job of the matrix, after `exclude` and `include`."""
    if text(matrix):
        return [{"matrix": UNKNOWN}]
    axes = [
        [_flat(f"matrix.{name}", each) for each in axis.items] or [{"matrix": UNKNOWN}]
        for name, axis in matrix.entries.items()
        if name not in ("include", "exclude")
    ]
    rows = islice(product(*axes), _MAX_MATRIX_JOBS) if axes else ()
    jobs = [{name: value for part in row for name, value in part.items()} for row in rows]
    excluded = [_flat("matrix", each).items() for each in child(matrix, "exclude").items]
    jobs = [job for job in jobs if not any(each <= job.items() for each in excluded)]
    originals = [(job, dict(job)) for job in jobs]
    for more in (_flat("matrix", each) for each in child(matrix, "include").items):
        # An entry of `include` extends each job that it does not contradict, or else is a new job.
        fitting = [
            job
            for job, original in originals
            if all(original.get(key, value) == value for key, value in more.items())
        ]
        for job in fitting:
            job |= more
        if not fitting:
            jobs.append(more)
    return jobs or [{}]


def _flat(name: str, node: Node) -> Values:
    """A nested mapping as dotted names."""
    if not node.entries:
        return {name: text(node)}
    return {k: v for key, each in node.entries.items() for k, v in _flat(f"{name}.{key}", each).items()}


def _env(owner: Node, values: Values) -> Values:
    return {name: filled(text(each), values) for name, each in child(owner, "env").entries.items()}


def _steps(top: Path, base: CiStep, listed: Node, values: Values, depth: int) -> Iterator[CiStep]:
    source = read(top, base.file)
    for node in listed.items:
        env = {**base.env, **_env(node, values)}
        known = values | {f"env.{name}": value for name, value in env.items()}
        run, uses = text(node, "run"), text(node, "uses").partition("@")[0]
        folder = filled(text(node, "working-directory"), known) or base.dir
        step = replace(
            base,
            line=first_line(child(node, "run"), source) if run else child(node, "uses").line,
            script=filled(run, known) or uses,
            dir=posixpath.normpath(re.sub(r"^\$PWD", ".", folder)),
            env=env,
            varies="matrix." in run + text(node, "if"),
        )
        if not uses.startswith("./") and _MACHINE_SETUP.search(uses):
            continue
        if obstacle := _obstacle(node, known):
            yield replace(step, obstacle=obstacle)
        elif run:
            yield step
        elif uses:
            given = {name: filled(text(each), known) for name, each in child(node, "with").entries.items()}
            yield from _action(top, step, given, known, depth)


def _has_secret(*texts: str) -> bool:
    return any(re.search(r"\$\{\{[^}]*\b(secrets\.|github\.token)", each) for each in texts)


def _obstacle(step: Node, values: Values) -> str:
    """Why the step can't be used, or an empty string."""
    own = [text(step, "run"), *map(text, child(step, "env").entries.values())]
    if not may_be_true(text(step, "if"), values):
        return _CONDITION_IS_FALSE
    if _has_secret(*own):
        return NEEDS_SECRET
    if text(step, "continue-on-error") == "true":
        return MAY_FAIL
    shell = filled(text(step, "shell"), values)
    return "" if re.match(r"(ba)?sh\b|$", shell) else f"it is written for {shell}"


def _action(top: Path, step: CiStep, given: Values, values: Values, depth: int) -> Iterator[CiStep]:
    """The commands that an action stands for. Only well-known and local composite actions have any."""
    uses = step.script
    if uses == "actions-rs/cargo":
        yield replace(step, script=f"cargo {given.get('command', '')} {given.get('args', '')}", dir=".")
        return
    if uses in _AS_COMMANDS:
        yield replace(step, script=_AS_COMMANDS[uses], dir=given.get("working-directory", "."))
        return
    is_local = uses.startswith("./") and ".." not in uses and depth < _MAX_ACTION_DEPTH
    files = [posixpath.normpath(f"{uses}/action.{ending}") for ending in ("yml", "yaml") if is_local]
    if file := next((each for each in files if (top / each).is_file()), None):
        action = parse(read(top, file), file)
        if text(action, "runs", "using") == "composite":
            inner = values | _inputs(action) | {f"inputs.{name}": value for name, value in given.items()}
            base = replace(step, file=file, dir=".")  # a job's default folder does not reach into an action
            yield from _steps(top, base, child(action, "runs", "steps"), inner, depth + 1)
            return
    yield replace(step, obstacle="it is an action, which only CI can run")
