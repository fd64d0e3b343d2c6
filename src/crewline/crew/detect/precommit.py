"""pre-commit's hooks, as a gate: crewline's own commits run no git hooks."""

import shutil

from crewline.crew.detect.findings import Findings
from crewline.crew.detect.precommit_formatters import add_formatters
from crewline.crew.detect.project import ProjectFiles

_OWN_ENVIRONMENT = ".venv/pre-commit"


def detect(project: ProjectFiles) -> Findings | None:
    config = project.first(".pre-commit-config.yaml")
    if config is None:
        return None
    found = Findings(config)
    program = "pre-commit"
    if not shutil.which(program):
        # Its own environment, because `uv sync` prunes the project's, which may also pin what it needs.
        program = f"{_OWN_ENVIRONMENT}/bin/pre-commit"
        found.setup = [
            f"python3 -m venv {_OWN_ENVIRONMENT}",
            f"{_OWN_ENVIRONMENT}/bin/pip install -q pre-commit",
        ]
    add_formatters(project, found, config)
    # That hook checks the branch's name, which in a workspace says nothing about the work.
    skip = "SKIP=no-commit-to-branch " if "no-commit-to-branch" in project.text(config) else ""
    run = f"{skip}{program} run --all-files"
    found.add_gate("pre-commit", run, config, fix=run)
    return found
