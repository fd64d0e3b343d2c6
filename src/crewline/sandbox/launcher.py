"""Starts launcher.mjs, which runs outside the sandbox and calls sandbox-runtime's library."""

import json
import os
import shutil
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from pydantic import JsonValue

from crewline.sandbox import places
from crewline.sandbox.protocol import SandboxedCommand

_PACKAGE = "@anthropic-ai/sandbox-runtime"
INSTALL = f"npm install -g {_PACKAGE}@0.0.78"


@cache
def library() -> Path | None:
    """sandbox-runtime's module, found beside an `srt` on PATH. Other programs are named `srt` too."""
    for folder in os.get_exec_path():
        if found := shutil.which("srt", path=folder):
            module = Path(found).resolve().with_name("index.js")
            if module.match(f"{_PACKAGE}/dist/index.js"):
                return module
    return None


def own_folder(request: SandboxedCommand) -> Path:
    """The folder for the proxy's sockets. A command must not write there, or it could redirect the proxy."""
    return places.short_folder(request.scratch / "launcher")


def command(
    request: SandboxedCommand,
    folder: Path,
    settings: Mapping[str, JsonValue],
    argv: list[str],
    *,
    wraps: bool,
) -> list[str]:
    """If `wraps`, the library puts `argv` in its sandbox. Otherwise it only serves as the proxy."""
    folders_to_remove = [folder, places.short_path(request.scratch)]
    options = {
        "library": str(library()),
        "settings": settings,
        "wraps": wraps,
        "remove": [*map(str, folders_to_remove)],
    }
    path = os.pathsep.join(each for each in os.get_exec_path() if Path(each).is_absolute())
    return [
        "/usr/bin/env",
        *(word for name in _withheld_variables(request) for word in ("-u", name)),
        *(f"PATH={path}", f"TMPDIR={folder}"),
        shutil.which("node", path=path) or "node",
        str(Path(__file__).with_suffix(".mjs")),
        json.dumps(options),
        *argv,
    ]


def with_own_variables(request: SandboxedCommand) -> list[str]:
    """The command, with the variables that the launcher was started without."""
    unset = [] if "TMPDIR" in request.env else ["-u", "TMPDIR"]
    values = (f"{name}={request.env[name]}" for name in _withheld_variables(request))
    return ["/usr/bin/env", *unset, *values, *request.argv]


def _withheld_variables(request: SandboxedCommand) -> list[str]:
    """Variables that the launcher must not get, because they could make it run the workspace's code."""
    names = ("PATH", "TMPDIR", "NODE_OPTIONS", "NODE_PATH", "NODE_V8_COVERAGE", "NODE_COMPILE_CACHE")
    return [name for name in names if name in request.env]
