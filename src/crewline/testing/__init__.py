"""Test your crew against a scripted model, with no API key and no cost.

The agent CLI, its tools, git and your gates are all real. Only the model is scripted. So a test shows that
your roles, workflows and gates fit together. It can't show how well a real model follows your prompts.

Write a script: a function that takes a `Request` and returns one action. Serve it with `ScriptedModel`, and
put `ScriptedModel.env(...)` in your backend's `env`. To test without any agent CLI, use a `command` backend
instead.

This has been tested only on Linux. Each call takes claude and codex about a second to start, and opencode
five seconds or more.
"""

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
