"""A scripted model on loopback, to test a crew through the real agent CLIs with no key and no cost."""

from crewline.testing.script import Action, Call, Finish, HttpError, Read, Request, Say, Shell, Stall, Write
from crewline.testing.server import ScriptedModel

__all__ = [
    "Action",
    "Call",
    "Finish",
    "HttpError",
    "Read",
    "Request",
    "Say",
    "ScriptedModel",
    "Shell",
    "Stall",
    "Write",
]
