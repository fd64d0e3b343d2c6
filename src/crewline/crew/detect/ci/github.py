"""The workflows of GitHub, Gitea and Forgejo."""

import posixpath
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product
from pathlib import Path

from crewline.crew.detect.ci.expressions import filled, may_hold
from crewline.crew.detect.ci.steps import DEPLOYS, UNKNOWN, Step, child, first_line, names, read, text
from crewline.model.syntax.yamltext import Node, parse

FOLDERS = (".github/workflows", ".gitea/workflows", ".forgejo/workflows")
_MOST_JOBS, _DEEPEST = 256, 4
_PLUMBING = re.compile(r"checkout|setup|cache|toolchain|-artifact|harden-runner", re.IGNORECASE)
_AS_COMMANDS = {
    "golangci/golangci-lint-action": "golangci-lint run",
    "pre-commit/action": "pre-commit run --all-files",
    "astral-sh/ruff-action": "ruff check",
    "psf/black": "black --check .",
}
_NOT_NOW = "its `if` does not hold here"
Values = dict[str, str]


def steps(top: Path, file: str) -> Iterator[Step]:
    workflow = parse(read(top, file), file)
    if not _checks_changes(child(workflow, "on")):
        yield Step(file, child(workflow, "on").line, "the workflow", obstacle="no push to a branch starts it")
        return
    given = _inputs(child(workflow, "on", "workflow_call"))
    for name, job in child(workflow, "jobs").entries.items():
        yield from _job(top, file, workflow, name, job, given)


def _checks_changes(on: Node) -> bool:
    filters = child(on, "push").entries
    only_tags = "tags" in filters and not any(key.startswith("branches") for key in filters)
    events = {"pull_request", "pull_request_target", "merge_group", "workflow_call"}
    return bool(events & set(names(on))) or ("push" in names(on) and not only_tags)


def _inputs(owner: Node) -> Values:
    inputs = child(owner, "inputs").entries
    return {
        f"inputs.{name}": text(each, "default") if "default" in each.entries else UNKNOWN
        for name, each in inputs.items()
    }


def _job(top: Path, file: str, workflow: Node, name: str, job: Node, given: Values) -> Iterator[Step]:
    whole = Step(file, job.line, f"the job {name}")
    if uses := text(job, "uses"):
        if not uses.startswith("./"):  # a local one is read as a workflow of its own
            yield replace(whole, obstacle="it is another repository's workflow")
        return
    if "environment" in job.entries:
        yield replace(whole, obstacle=DEPLOYS)
        return
    known = given | {"github.workspace": "$PWD", "github.ref": "refs/heads/main"}
    known["runner.os"] = "macOS" if sys.platform == "darwin" else "Linux"
    matrix = [known | each for each in _matrix(child(job, "strategy", "matrix"))]
    other = "windows" if sys.platform == "darwin" else "windows|macos"
    system = " ".join(names(child(job, "runs-on")))
    here = [each for each in matrix if not re.search(other, filled(system, each), re.IGNORECASE)]
    stable = [each for each in here if not {"nightly", "beta"} & set(each.values())]
    if not here:
        yield replace(whole, obstacle="it runs on another system")
    wanted = [each for each in stable or here if may_hold(text(job, "if"), each)]
    if here and not wanted:
        yield replace(whole, obstacle=_NOT_NOW)
    if wanted and _has_secret(*map(text, child(job, "env").entries.values())):
        yield replace(whole, obstacle="it needs a secret")
        return
    required = [each for each in wanted if filled(text(job, "continue-on-error"), each) != "true"]
    if wanted and not required:
        yield replace(whole, obstacle="CI lets it fail")
    default = ("defaults", "run", "working-directory")
    found: list[Step] = []
    for number, values in enumerate(required):
        base = replace(
            whole,
            job=f"{file} {name} {number}",
            dir=filled(text(job, *default) or text(workflow, *default) or ".", values),
            env=_env(workflow, values) | _env(job, values),
            services=tuple(child(job, "services").entries),
        )
        found += _steps(top, base, child(job, "steps"), values, 0)
    held = {(step.file, step.line) for step in found if step.obstacle != _NOT_NOW}
    yield from (step for step in found if step.obstacle != _NOT_NOW or (step.file, step.line) not in held)


def _matrix(matrix: Node) -> list[Values]:
    if text(matrix):
        return [{"matrix": UNKNOWN}]
    axes = [
        [_flat(f"matrix.{name}", each) for each in axis.items] or [{"matrix": UNKNOWN}]
        for name, axis in matrix.entries.items()
        if name not in ("include", "exclude")
    ]
    rows = islice(product(*axes), _MOST_JOBS) if axes else ()
    jobs = [{name: value for part in row for name, value in part.items()} for row in rows]
    excluded = [_flat("matrix", each).items() for each in child(matrix, "exclude").items]
    jobs = [job for job in jobs if not any(each <= job.items() for each in excluded)]
    originals = [(job, dict(job)) for job in jobs]
    for more in (_flat("matrix", each) for each in child(matrix, "include").items):
        fitting = [job for job, was in originals if all(was.get(key, it) == it for key, it in more.items())]
        for job in fitting:
            job |= more
        jobs += [] if fitting else [more]
    return jobs or [{}]


def _flat(name: str, node: Node) -> Values:
    if not node.entries:
        return {name: text(node)}
    return {k: v for key, each in node.entries.items() for k, v in _flat(f"{name}.{key}", each).items()}


def _env(owner: Node, values: Values) -> Values:
    return {name: filled(text(each), values) for name, each in child(owner, "env").entries.items()}


def _steps(top: Path, base: Step, listed: Node, values: Values, depth: int) -> Iterator[Step]:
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
        if not uses.startswith("./") and _PLUMBING.search(uses):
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
    own = [text(step, "run"), *map(text, child(step, "env").entries.values())]
    if not may_hold(text(step, "if"), values):
        return _NOT_NOW
    if _has_secret(*own):
        return "it needs a secret"
    if text(step, "continue-on-error") == "true":
        return "CI lets it fail"
    shell = filled(text(step, "shell"), values)
    return "" if re.match(r"(ba)?sh\b|$", shell) else f"it is written for {shell}"


def _action(top: Path, step: Step, given: Values, values: Values, depth: int) -> Iterator[Step]:
    uses = step.script
    if uses == "actions-rs/cargo":
        yield replace(step, script=f"cargo {given.get('command', '')} {given.get('args', '')}", dir=".")
        return
    if uses in _AS_COMMANDS:
        yield replace(step, script=_AS_COMMANDS[uses], dir=given.get("working-directory", "."))
        return
    is_local = uses.startswith("./") and ".." not in uses and depth < _DEEPEST
    files = [posixpath.normpath(f"{uses}/action.{ending}") for ending in ("yml", "yaml") if is_local]
    if file := next((each for each in files if (top / each).is_file()), None):
        action = parse(read(top, file), file)
        if text(action, "runs", "using") == "composite":
            inner = values | _inputs(action) | {f"inputs.{name}": value for name, value in given.items()}
            base = replace(step, file=file, dir=".")  # a job's default folder does not reach into an action
            yield from _steps(top, base, child(action, "runs", "steps"), inner, depth + 1)
            return
    yield replace(step, obstacle="it is an action")
