"""Starts launcher.mjs, which runs outside the sandbox and calls sandbox-runtime's library."""

import json
import os
import shutil
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from pydantic import JsonValue

from crewline.sandbox import places
from crewline.sandbox.protocol import Request

_PACKAGE = "@anthropic-ai/sandbox-runtime"
INSTALL = f"npm install -g {_PACKAGE}@0.0.78"


@cache
def library() -> Path | None:
    """The module beside the `srt` on PATH. Other programs have that name too."""
    for folder in os.get_exec_path():
        if found := shutil.which("srt", path=folder):
            module = Path(found).resolve().with_name("index.js")
            if module.match(f"{_PACKAGE}/dist/index.js"):
                return module
    return None


def own_folder(request: Request) -> Path:
    """For the proxy's sockets. A command must not write there, or it could lead the proxy elsewhere."""
    return places.short_folder(request.scratch / "launcher")


def command(
    request: Request, folder: Path, settings: Mapping[str, JsonValue], argv: list[str], *, wraps: bool
) -> list[str]:
    """If `wraps`, the library puts `argv` in its sandbox. Otherwise it only serves as the proxy."""
    spent = [folder, places.short_path(request.scratch)]
    order = {"library": str(library()), "settings": settings, "wraps": wraps, "spent": [*map(str, spent)]}
    path = os.pathsep.join(each for each in os.get_exec_path() if Path(each).is_absolute())
    return [
        "/usr/bin/env",
        *(word for name in _held_back(request) for word in ("-u", name)),
        *(f"PATH={path}", f"TMPDIR={folder}"),
        shutil.which("node", path=path) or "node",
        str(Path(__file__).with_suffix(".mjs")),
        json.dumps(order),
        *argv,
    ]


def with_own_variables(request: Request) -> list[str]:
    """The command, with the variables that the launcher was started without."""
    unset = [] if "TMPDIR" in request.env else ["-u", "TMPDIR"]
    values = (f"{name}={request.env[name]}" for name in _held_back(request))
    return ["/usr/bin/env", *unset, *values, *request.argv]


def _held_back(request: Request) -> list[str]:
    """These may lead into the workspace, whose code must not run outside the sandbox."""
    names = ("PATH", "TMPDIR", "NODE_OPTIONS", "NODE_PATH", "NODE_V8_COVERAGE", "NODE_COMPILE_CACHE")
    return [name for name in names if name in request.env]
