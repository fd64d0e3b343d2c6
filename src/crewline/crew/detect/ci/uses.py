"""Finds the tools that a command runs, through any scripts that it starts."""

import re
from pathlib import Path

from crewline.crew.detect.ci.scripts import script_of
from crewline.crew.detect.ci.shell import ShellCommand
from crewline.crew.detect.ci.tools import TEST, ToolUse, kind_of_script, runners_in, use_of

MAX_SCRIPT_DEPTH = 8


def uses_in(root: Path, given: ShellCommand, is_test: bool, depth: int = 0) -> set[ToolUse]:
    """Every use of a tool that the command leads to. `is_test` says that it is meant to run tests."""
    command = given.bare()
    if depth < MAX_SCRIPT_DEPTH and (script := script_of(root, command)):
        kind = kind_of_script(script.name)
        is_test = kind == TEST or (is_test and kind is None)
        inner = {use for each in script.commands for use in uses_in(root, each, is_test, depth + 1)}
        return inner or {ToolUse(kind or "", script.name, command.dir)}
    if use := use_of(root, command):
        return {use}
    if not command.is_plain:
        return runners_in(command)
    return {ToolUse(TEST, str(command), command.dir)} if is_test and runs_test_file(command) else set()


def runs_test_file(command: ShellCommand) -> bool:
    """Whether it runs a file of tests with no runner, as `node test.js` does."""
    return bool(re.match(r"(node|tsx|python[\d.]*|php)( -\S+)* \S*test", str(command.bare())))
