"""A real git repository with a crew, for many runs. Its trees are flat: dicts from name to text."""

import contextlib
import json
import os
import re
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from unittest import mock

from crewline.crew.load import load_crew
from crewline.model.settings import Settings
from crewline.model.workflow import Workflow
from crewline.runs.project import Project
from generated.log import Commit, stamps
from generated.machine import WatchedJournal

_ROLES = {
    "coder": "work",
    "mender": "work",
    "critic": "review",
    "auditor": "review",
    "writer": "document",
    "strategist": "plan",
}
_SETTINGS = {
    "backend": "scripted",
    "backends": {"scripted": {"kind": "command", "run": ["true"]}},
    "gates": [{"name": "test", "run": ["test"]}, {"name": "lint", "run": ["lint"]}],
}
_MEMORY = Path("/dev/shm")


@contextlib.contextmanager
def repository():
    """In memory where the system has a folder there, and with none of the user's settings."""
    parent = _MEMORY if os.access(_MEMORY, os.W_OK) else None
    with tempfile.TemporaryDirectory(prefix="crewline-generated-", dir=parent) as folder:
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": folder,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_DEFAULT_REF_FORMAT": "files",  # a log reads the reflog as a file
        }
        with (
            mock.patch.dict(os.environ, environment, clear=True),
            mock.patch.object(tempfile, "tempdir", folder),
        ):
            made = Repository(Path(folder).resolve() / "project")
            with contextlib.closing(made.project.journal):
                yield made


class Repository:
    def __init__(self, root):
        self.root = root
        self._write("shared.txt", "start\n")
        self._write(".ai/crewline.yaml", json.dumps(_SETTINGS))
        for name, contract in _ROLES.items():
            self._write(f".ai/agents/{name}.md", f"---\ncontract: {contract}\n---\nYou are the {name}.\n")
        identity = ["-c", "user.name=Tester", "-c", "user.email=tester@localhost"]
        for words in (["init"], ["add", "shared.txt"], [*identity, "commit", "-m", "Start"]):
            subprocess.run(["git", *words], cwd=root, check=True, capture_output=True)
        self.project = Project.at(root)
        self.project.journal = WatchedJournal(self.project.repo.records)
        self._objects = self.project.repo.objects
        self._crew = load_crew(root, "fix")
        self._content = cache(self._objects.content)
        self._blob = cache(lambda text: self._objects.write("blob", text.encode()))
        self.files = cache(self._files)

    def _write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def crew(self, case, settings=None):
        """Made from models, since reading YAML would take longer than the run."""
        workflows = {name: Workflow.model_validate(each) for name, each in case.workflows.items()}
        settings = Settings.model_validate(_SETTINGS | (settings or case.settings))
        return self._crew.model_copy(update={"workflows": workflows, "settings": settings})

    def crew_from_files(self, case):
        for name, workflow in case.workflows.items():
            self._write(f".ai/workflows/{name}.yaml", json.dumps(workflow))
        return load_crew(self.root, "main")

    def _files(self, commit):
        tree = self._content(self._content(commit).split()[1].decode())
        entries = re.findall(rb"(?s)100644 ([^\0]+)\0(.{20})", tree)
        return {name.decode(): self._content(blob.hex()).decode() for name, blob in entries}

    def commit(self, parent, files):
        entries = (
            f"100644 {name}\0".encode() + bytes.fromhex(self._blob(files[name])) for name in sorted(files)
        )
        tree, who = self._objects.write("tree", b"".join(entries)), "Agent <agent@localhost> 1700000000 +0000"
        text = f"tree {tree}\nparent {parent}\nauthor {who}\ncommitter {who}\n\nWork\n"
        return self._objects.write("commit", text.encode())

    def reflog(self, branch):
        return self.root / ".git/logs/refs/heads" / branch

    def commits(self, old, tip):
        """Oldest first."""
        if tip == old:
            return []
        text = self._content(tip).decode()
        parent = re.search(r"(?m)^parent (\w+)$", text)
        assert parent, "the branch moved to a commit that does not hold its earlier head"
        task, files = re.search(r"(?m)^Crewline-Task: (.+)$", text), self.files(tip)
        new = stamps(files) - stamps(self.files(parent[1]))
        return [*self.commits(old, parent[1]), Commit(task and task[1], files, new)]
