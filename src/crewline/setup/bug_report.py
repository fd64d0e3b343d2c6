"""What a bug report needs. It is meant to be published, so it leaves out what people and agents wrote."""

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

from crewline.crew.layers import folders
from crewline.crew.load import load_settings
from crewline.git.repository import top_or_here
from crewline.model import secrets
from crewline.model.crew import AGENT_CLIS
from crewline.model.errors import CrewlineError
from crewline.model.notify import urls_in
from crewline.model.settings import BackendSettings, Gate, Limits, Settings
from crewline.model.text import headline, plain, typed
from crewline.runs.project import Project
from crewline.sandbox.table import obstacle
from crewline.setup.doctor import examine

_PROGRAMS = ("git", "bwrap", "srt", "node", *AGENT_CLIS, "gemini", "copilot", "cursor-agent")
_VERSION_LIMIT_S = 20
_URL = re.compile(r"\b([a-z\d][a-z\d+.-]*://)\S+", re.IGNORECASE)
_QUOTED = re.compile(r"""(?<!\w)(["'])(.+?)\1(?!\w)""")
_WORD = re.compile(r"[\w+%-]+")
_HARMLESS_WORD = re.compile(r"[A-Z]?[a-z]{1,11}([_-][a-z]{1,11}){,2}|.{,4}")
_FRAME = re.compile(r'^  File ".*?([^/\\"]+[/\\][^/\\"]+)", line (\d+), in (\S+)$', re.MULTILINE)
_KEYS = {name for form in (Settings, BackendSettings, Gate, Limits) for name in form.model_fields}


def bug_report(live: bool) -> Iterator[str]:
    """Lines of Markdown. A part that can't be read says so, and the others follow."""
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
            yield f"- can't be read: {_scrubbed(str(error))}"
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
    yield f"sandbox: {_scrubbed(obstacle() or 'no obstacle')}"


def _programs() -> Iterator[str]:
    with ThreadPoolExecutor() as pool:
        yield from (
            f"{name}: {found}" for name, found in zip(_PROGRAMS, pool.map(_version, _PROGRAMS), strict=True)
        )


def _version(name: str) -> str:
    """With an empty home and no variables, so that the program has no log-in to touch or to print."""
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
            return f"installed, but asking for its version gave {type(error).__name__}"
    found = re.search(rb"\d+(\.\d+)+", done.stdout)
    return (
        found[0].decode() if found else f"installed, but it gave no version, and exit code {done.returncode}"
    )


def _settings() -> Iterator[str]:
    """Only numbers, and values from fixed lists."""
    settings = load_settings(top_or_here(Path.cwd()))
    yield f"not at their default: {', '.join(settings.model_dump(exclude_defaults=True)) or 'none'}"
    yield f"kinds of backend: {', '.join(each.kind for each in settings.backends.values()) or 'the default'}"
    yield f"gates: {len(settings.gates)}; parallel: {settings.parallel}; sandbox: {settings.sandbox}"
    yield f"limits: {settings.limits.model_dump_json(exclude_defaults=True)}"


def _findings(live: bool) -> Iterator[str]:
    for found in examine(live):
        yield f"{found.health}: {found.topic}: {_scrubbed(found.text)}"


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
    """The error's class and its frames. Its message may quote anything."""
    file = platformdirs.user_state_path("crewline") / "crash.log"
    if not file.exists():
        yield "none"
        return
    text = file.read_text(encoding="utf-8", errors="replace")
    yield from re.findall(r"^[\w.]+(?:Error|Exception)\b(?=:|$)", text, re.MULTILINE)[-1:]
    yield from (f"{path}:{line} in {name}" for path, line, name in _FRAME.findall(text)[-12:])


def _scrubbed(text: str) -> str:
    """A message of ours, less whatever it may have quoted from the settings or the environment."""
    commands, written = _from_settings()
    for command in commands:
        text = re.sub(rf"(?<=: ){re.escape(command)}(?=\n|$)", "(a command)", text)
    text = _URL.sub(r"\1…", secrets.mask(plain(text)))
    text = _QUOTED.sub(lambda found: found[0] if found[2] in _KEYS else '"…"', text)
    text = _WORD.sub(lambda found: "…" if found[0] in written else found[0], _without_places(text))
    return headline(" ".join(text.split()), 1000)


def _without_places(text: str) -> str:
    for place, name in ((_root(), "REPOSITORY"), (Path.home(), "~")):
        if place and place != place.parent:
            text = text.replace(str(place), name)
    return text


def _root() -> Path | None:
    with contextlib.suppress(CrewlineError, OSError):
        return top_or_here(Path.cwd())
    return None


def _from_settings() -> tuple[list[str], set[str]]:
    """Their commands; and their unusual words, which can be found even in a file that does not parse."""
    root, commands, words = _root(), list[str](), set[str]()
    for folder in folders(root):
        for file in folder.path.glob("crewline.*"):
            with contextlib.suppress(OSError):
                words.update(_WORD.findall(file.read_text("utf-8", "replace")) if file.is_file() else ())
    with contextlib.suppress(CrewlineError, OSError):
        settings = load_settings(root or Path())
        stated = [settings.setup, *(each for gate in settings.gates for each in (gate.run, gate.fix))]
        stated += [backend.run for backend in settings.backends.values()]
        commands = [typed(each) for each in stated if each] + urls_in(settings.notify)
    return commands, {word for word in words - _KEYS if not _HARMLESS_WORD.fullmatch(word)}
