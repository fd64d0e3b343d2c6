"""Removes from crewline's own messages whatever they quote from the settings or the environment."""

import contextlib
import re
from pathlib import Path

from crewline.crew.layers import folders
from crewline.crew.load import load_settings
from crewline.git.repository import top_or_here
from crewline.model import secrets
from crewline.model.errors import CrewlineError
from crewline.model.notify import urls_in
from crewline.model.settings import BackendSettings, Gate, Limits, Settings
from crewline.model.text import headline, plain, typed

_URL = re.compile(r"\b([a-z\d][a-z\d+.-]*://)\S+", re.IGNORECASE)
_QUOTED = re.compile(r"""(?<!\w)(["'])(.+?)\1(?!\w)""")
_WORD = re.compile(r"[\w+%-]+")
_HARMLESS_WORD = re.compile(r"[A-Z]?[a-z]{1,11}([_-][a-z]{1,11}){,2}|.{,4}")
_KEYS = {name for form in (Settings, BackendSettings, Gate, Limits) for name in form.model_fields}


def scrubbed(text: str) -> str:
    """The message without commands, secrets, URLs, quoted values, paths or unusual words of the settings."""
    commands, unusual_words = _commands_and_unusual_words()
    for command in commands:
        text = re.sub(rf"(?<=: ){re.escape(command)}(?=\n|$)", "(a command)", text)
    text = _URL.sub(r"\1…", secrets.mask(plain(text)))
    text = _QUOTED.sub(lambda found: found[0] if found[2] in _KEYS else '"…"', text)
    text = _WORD.sub(lambda found: "…" if found[0] in unusual_words else found[0], _without_paths(text))
    return headline(" ".join(text.split()), 1000)


def _without_paths(text: str) -> str:
    for place, name in ((_root(), "REPOSITORY"), (Path.home(), "~")):
        if place and place != place.parent:
            text = text.replace(str(place), name)
    return text


def _root() -> Path | None:
    with contextlib.suppress(CrewlineError, OSError):
        return top_or_here(Path.cwd())
    return None


def _commands_and_unusual_words() -> tuple[list[str], set[str]]:
    """The settings' commands and unusual words. The words are found even in a file that does not parse."""
    root, commands, words = _root(), list[str](), set[str]()
    for folder in folders(root):
        for file in folder.path.glob("crewline.*"):
            with contextlib.suppress(OSError):
                words.update(_WORD.findall(file.read_text("utf-8", "replace")) if file.is_file() else ())
    with contextlib.suppress(CrewlineError, OSError):
        settings = load_settings(root or Path())
        configured = [settings.setup, *(each for gate in settings.gates for each in (gate.run, gate.fix))]
        configured += [backend.run for backend in settings.backends.values()]
        commands = [typed(each) for each in configured if each] + urls_in(settings.notify)
    return commands, {word for word in words - _KEYS if not _HARMLESS_WORD.fullmatch(word)}
