"""Task files in the checkout: what of them is done at the base, and whether they changed since."""

import hashlib
import os
import re
import shlex
from pathlib import Path

from crewline.engine.candidates import FINGERPRINT
from crewline.model.errors import BadInput
from crewline.model.events import RunStarted
from crewline.model.frozen import Frozen
from crewline.model.task import Task
from crewline.tasklists.markdown import is_done
from crewline.tasklists.read import read_tasks
from crewline.workspace.repository import Repository


def tasks_at(repo: Repository, base: str, path: Path) -> list[Task]:
    tasks = read_tasks(path)
    root, is_head = repo.root.resolve(), base == repo.resolve("HEAD")
    tracked = {entry.path for entry in repo.entries(base) if entry.mode.startswith("100")}
    landed: set[str] | None = None
    for position, task in enumerate(tasks):
        file = Path(task.file or "").resolve()
        name = file.relative_to(root).as_posix() if file.is_relative_to(root) else None
        if name in tracked and name:
            done = task.done if is_head else _done_at(repo, base, name)
            tasks[position] = task.model_copy(update={"tracked": name, "done": done})
        else:
            landed = _landed(repo, base) if landed is None else landed
            tasks[position] = task.model_copy(update={"done": task.done or task.fingerprint in landed})
    return tasks


def _done_at(repo: Repository, base: str, name: str) -> bool:
    try:
        return is_done(repo.read(base, name) or b"")
    except BadInput:
        return False


def _landed(repo: Repository, base: str) -> set[str]:
    """The fingerprints of untracked tasks that the base's history holds, less those that were reverted."""
    options = ("-z", "--no-show-signature", "--format=%H%n%B", "--basic-regexp")
    found = repo.git.fields(
        "log", *options, f"--grep={FINGERPRINT}: ", "--grep=This reverts commit ", base, "--"
    )
    landed: set[str] = set()
    reverted: set[str] = set()
    for commit in found:  # newest first
        if commit.partition("\n")[0] not in reverted:
            reverted.update(re.findall(r"This reverts commit ([0-9a-f]{40,})", commit))
            landed.update(re.findall(rf"^\s*{FINGERPRINT}: (\w+)$", commit, re.MULTILINE))
    return landed


def digest_of(file: Path) -> str:
    try:
        return hashlib.sha256(file.read_bytes()).hexdigest()
    except OSError:
        return ""


def edited_since(frozen: Frozen, started: RunStarted, run: str) -> list[str]:
    """A warning for each task file that is no longer what the run took."""
    again = shlex.join(["crewline", "run", started.workflow, started.input, "--base", started.branch])
    return [
        f"{os.path.relpath(file)} has changed since this run started, and the run keeps its own copy. "
        f"To take the change and keep what has landed: crewline cancel {run} && {again}"
        for file, taken in frozen.sources.items()
        if digest_of(Path(file)) not in (taken, "")
    ]
