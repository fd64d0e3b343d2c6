"""`doctor --report`. The report is meant to be published, so it omits what people and agents wrote."""

import contextlib
import os
import platform
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import distributions, requires, version
from pathlib import Path

import platformdirs

from crewline.crew.load import load_settings
from crewline.git.repository import top_or_here
from crewline.model import secrets
from crewline.model.crew import AGENT_CLIS
from crewline.model.errors import CrewlineError
from crewline.runs.project import Project
from crewline.sandbox.table import obstacle
from crewline.setup.doctor import examine
from crewline.setup.scrubbing import (
    scrubbed,
)

_PROGRAMS = ("git", "bwrap", "srt", "node", *AGENT_CLIS, "gemini", "copilot", "cursor-agent")
_VERSION_LIMIT_S = 20
_FRAME = re.compile(r'^  File ".*?([^/\\"]+[/\\][^/\\"]+)", line (\d+), in (\S+)$', re.MULTILINE)


def bug_report(live: bool) -> Iterator[str]:
    """The report, as lines of Markdown. A section that can't be read says so, and the others still follow."""
    secrets.learn(os.environ)
    parts: dict[str, Callable[[], Iterator[str]]] = {
        "System": _system,
        "Programs": _programs,
        "Settings": _settings,
        "Doctor": lambda: _findings(live),
        "Latest run": _latest_run,
        "Latest crash": _latest_crash,
    }
    for title, part in parts.items():
        yield f"## {title}"
        try:
            yield from (f"- {line}" for line in part())
        except (CrewlineError, OSError) as error:
            yield f"- can't be read: {scrubbed(str(error))}"
        except Exception as error:  # this may be the very bug
            yield f"- can't be read: {type(error).__name__}"
        yield ""


def _system() -> Iterator[str]:
    yield f"crewline {version('crewline')}, on {platform.python_implementation()} {platform.python_version()}"
    yield platform.platform()
    with contextlib.suppress(OSError):
        yield platform.freedesktop_os_release()["PRETTY_NAME"]
    if hasattr(os, "getuid"):
        yield "as root" if os.getuid() == 0 else "as an ordinary user"
    wanted = {re.split(r"[^\w-]", each)[0] for each in requires("crewline") or ()} - {"crewline"}
    installed = {each.name.lower().replace("_", "-"): each.version for each in distributions()}
    yield ", ".join(f"{name} {installed[name]}" for name in sorted(wanted & installed.keys()))
    yield f"sandbox: {scrubbed(obstacle() or 'available')}"


def _programs() -> Iterator[str]:
    with ThreadPoolExecutor() as pool:
        yield from (
            f"{name}: {found}" for name, found in zip(_PROGRAMS, pool.map(_version, _PROGRAMS), strict=True)
        )


def _version(name: str) -> str:
    """A program's version. It runs with an empty home and no variables, so it can't reach a log-in."""
    if not (program := shutil.which(name)):
        return "not on PATH"
    with tempfile.TemporaryDirectory(prefix="crewline-", ignore_cleanup_errors=True) as home:
        env = {"PATH": os.environ.get("PATH", os.defpath), "HOME": home}
        try:
            done = subprocess.run(
                [program, "--version"],
                cwd=home,
                env=env,
                input=b"",
                capture_output=True,
                timeout=_VERSION_LIMIT_S,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            return f"installed, but `--version` failed with {type(error).__name__}"
    found = re.search(rb"\d+(\.\d+)+", done.stdout)
    return (
        found[0].decode()
        if found
        else f"installed, but `--version` printed no version and exited with {done.returncode}"
    )


def _settings() -> Iterator[str]:
    """Only numbers, and values from fixed lists."""
    settings = load_settings(top_or_here(Path.cwd()))
    yield f"changed from the default: {', '.join(settings.model_dump(exclude_defaults=True)) or 'none'}"
    yield f"kinds of backend: {', '.join(each.kind for each in settings.backends.values()) or 'the default'}"
    yield f"gates: {len(settings.gates)}; parallel: {settings.parallel}; sandbox: {settings.sandbox}"
    yield f"limits: {settings.limits.model_dump_json(exclude_defaults=True)}"


def _findings(live: bool) -> Iterator[str]:
    for found in examine(live):
        yield f"{found.health}: {found.topic}: {scrubbed(found.text)}"


def _latest_run() -> Iterator[str]:
    project = Project.at()
    if not project.runs():
        yield "none"
        return
    view = project.view(None)
    yield f"{view.state}, started by crewline {view.started.version}"
    states = Counter(state for state, _ in view.task_states().values())
    yield f"tasks: {', '.join(f'{count} {state}' for state, count in states.items()) or 'none'}"
    yield from (f"waits: {item.kind}{', for a fault' if item.fault else ''}" for item in view.waiting)
    events = [type(logged.event).__name__ for logged in project.journal.read(view.id)]
    yield f"last events: {', '.join(events[-15:])}"


def _latest_crash() -> Iterator[str]:
    """The exception's class and stack frames. Its message is left out, since it may quote anything."""
    file = platformdirs.user_state_path("crewline") / "crash.log"
    if not file.exists():
        yield "none"
        return
    text = file.read_text(encoding="utf-8", errors="replace")
    yield from re.findall(r"^[\w.]+(?:Error|Exception)\b(?=:|$)", text, re.MULTILINE)[-1:]
    yield from (f"{path}:{line} in {name}" for path, line, name in _FRAME.findall(text)[-12:])
