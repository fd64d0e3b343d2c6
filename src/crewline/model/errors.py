"""Errors that a person is shown as a message, with no traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class CrewlineError(Exception):
    exit_code = 1


class BadInput(CrewlineError):
    """Bad usage or a bad file. Nothing was started."""

    exit_code = 2

    def __init__(self, message: str, file: object = None, line: int | None = None) -> None:
        place = "" if file is None else f"{file}: " if line is None else f"{file}:{line}: "
        super().__init__(place + message)


class Fault(CrewlineError):
    """A failure of the machine, not of the work. The run stops until a person fixes it and resumes."""


class Moved(Fault):
    def __init__(self, folder: object) -> None:
        super().__init__(
            f"the repository is no longer at {folder}. Run `crewline resume` in the place where it is now."
        )


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that names the nearest known word, with a space in front; or nothing."""
    nearest = get_close_matches(word.lower(), list(known), n=1)
    return f' Did you mean "{nearest[0]}"?' if nearest else ""


def missing_extra(needed_by: str, extra: str) -> str:
    """The message for an optional part that is not installed."""
    return (
        f"{needed_by} needs the extra crewline[{extra}]. "
        "To install every extra, run this in your clone of crewline: pipx install --force '.[all]'"
    )
