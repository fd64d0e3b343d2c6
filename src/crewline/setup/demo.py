"""Makes the demo's small project."""

import json
import os
import sys
import tempfile
import tomllib
from importlib.resources import files
from pathlib import Path

from crewline.git.command import Git
from crewline.runs.project import Project

_DEMO = files("crewline.builtin").joinpath("demo")


def idea() -> str:
    """The feature request that the demo builds."""
    return str(tomllib.loads(_script())["idea"])


def _script() -> str:
    return _DEMO.joinpath("script.toml").read_text(encoding="utf-8")


def make_project(backend: str | None) -> Project:
    """Make the project in a temporary folder. With no `backend`, a script plays the crew."""
    root = Path(tempfile.mkdtemp(prefix="crewline-demo-")).resolve()
    settings = {
        "backend": backend or "scripted",
        "backends": {"scripted": {"kind": "command", "run": [sys.executable, "-I", str(_DEMO / "agent.py")]}},
        "gates": [{"name": "test", "run": [sys.executable, "-m", "unittest", "discover", "-vs", "tests"]}],
        "review": "auto",
        "parallel": 2,
    }
    contents = tomllib.loads(_script())["project"]
    for name, text in {**contents, ".ai/crewline.yaml": json.dumps(settings, indent=2)}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    git = Git(root, ("-c", f"core.hooksPath={os.devnull}"))
    git.run("init", "-q", "-b", "main")
    config = {"user.name": "Demo", "user.email": "demo@example.com", "commit.gpgsign": "false"}
    for name, value in config.items():
        git.run("config", name, value)
    git.run("add", "-A")
    git.run("commit", "-q", "-m", "Start a tiny shop")
    return Project.at(root).local()
