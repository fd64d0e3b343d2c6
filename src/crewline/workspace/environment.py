"""The variables of a process that runs in a workspace."""

import os
import socket
from collections import deque

from crewline.model.jobs import Recipe
from crewline.workspace.git import inherited_environment
from crewline.workspace.keeper import TAG
from crewline.workspace.workspace import Workspace

# They would make `setup` install into the user's own environment.
_ACTIVE_ENVIRONMENT = ("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT", "CONDA_PREFIX")
_recent_ports: deque[int] = deque(maxlen=500)


def environment(workspace: Workspace, recipe: Recipe) -> dict[str, str]:
    env, work = inherited_environment(), workspace.path
    if recipe.setup:
        env = {name: value for name, value in env.items() if name not in _ACTIVE_ENVIRONMENT}
    if (work / ".venv").is_dir():
        env["VIRTUAL_ENV"] = str(work / ".venv")
    leaders = {
        "PATH": [".venv/Scripts" if os.name == "nt" else ".venv/bin", "node_modules/.bin"],
        "PYTHONPATH": recipe.import_roots,
    }
    for name, folders in leaders.items():
        if folders:
            env[name] = os.pathsep.join(
                filter(None, [*(str(work / each) for each in folders), env.get(name)])
            )
    return env | {
        TAG: str(workspace.home),
        "PWD": str(work),  # OpenCode trusts this over the real folder
        "CREWLINE_PORT": str(_free_port()),
        "GIT_CEILING_DIRECTORIES": str(work.parent),
        "GIT_CONFIG_GLOBAL": str(workspace.global_config),
    }


def _free_port() -> int:
    while True:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port: int = probe.getsockname()[1]
        if port not in _recent_ports:
            _recent_ports.append(port)
            return port
