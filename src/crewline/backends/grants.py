"""What one call may do, in Claude Code's tool names. Each backend translates that for its own CLI.

An agent that can edit and run tests can run any code. So the list of allowed commands prevents accidents, not
attacks.
"""

import re
import shlex
from dataclasses import dataclass

from crewline.model.base import Command
from crewline.model.calls import Access
from crewline.model.jobs import AgentJob

READING = ("Read", "Glob", "Grep")
WRITING = ("Edit", "Write", "NotebookEdit")
WEB = ("WebFetch", "WebSearch")

_TOOLS = {
    Access.READ: READING,
    Access.EDIT: (*READING, *WRITING, "Bash"),
    Access.FULL: (*READING, *WRITING, "Bash", *WEB),
}
_READING_GIT = ("git status", "git diff", "git log", "git show", "git blame", "git ls-files")
_QUOTED = r"""'[^']*'|"(?:\\.|[^"\\])*"|\\."""
_SIMPLE_COMMAND = re.compile(rf"(?:{_QUOTED}|>&|[^;&|\n])+")
_WORD = re.compile(rf"(?:{_QUOTED}|\S)+")
# A trailing word that an agent may change: an option, a plain `.`, a redirection or a variable. Never -c or
# -e, because the interpreter without them would be permission to run anything.
_OPTIONAL_WORD = re.compile(r"""(?!-[a-z]?[ce]$)-.*|[./]+|\d?>.*|"?\$\S*""")


@dataclass(frozen=True)
class Grant:
    tools: tuple[str, ...]
    commands: tuple[str, ...] | None
    """The prefixes that a shell command may have. None allows any command."""

    @property
    def writes(self) -> bool:
        return any(tool in self.tools for tool in WRITING)


def grant(job: AgentJob) -> Grant:
    """The tools and commands of the job's access level, narrowed by the role's `tools`."""
    tools: tuple[str, ...] = _TOOLS[job.access]
    commands = None
    if job.access is not Access.FULL:
        commands = [
            *_READING_GIT,
            *(start for command in job.commands for start in _allowed_prefixes(command)),
        ]
    if job.tools is not None:
        # Read stays, because the prompt points to files.
        named = {"Read", *(entry.partition("(")[0].replace("MultiEdit", "Edit") for entry in job.tools)}
        # The web is not among a reader's usual tools, but it changes no file, so a role may ask for it.
        offered = (*tools, *WEB) if job.access is Access.READ else tools
        tools = tuple(tool for tool in offered if tool in named)
        commands = _narrowed(commands, job.tools)
    if "Bash" not in tools:
        commands = []
    return Grant(tools, None if commands is None else tuple(dict.fromkeys(commands)))


def _allowed_prefixes(command: Command) -> list[str]:
    """The prefixes that allow a gate's command.

    The CLIs check each part of `a && b` separately. Dropping a part's last options lets an agent run a single
    test: `pytest -q` allows `pytest tests/test_a.py`.
    """
    whole = command.strip() if isinstance(command, str) else shlex.join(command)
    prefixes = [whole]  # claude runs a line with a variable in it only if a rule spells out all of it.
    for part in _SIMPLE_COMMAND.findall(whole):
        if words := _WORD.findall(part):
            prefixes.append(part.strip())
            while len(words) > 1 and _OPTIONAL_WORD.fullmatch(words[-1]):
                words.pop()
            prefixes.append(" ".join(words))
    return prefixes


def _narrowed(commands: list[str] | None, tools: list[str]) -> list[str] | None:
    """Narrow the allowed prefixes by a role's entries such as `Bash(git diff:*)`."""
    wanted = [entry[4:].strip("()").rstrip(":* ") for entry in tools if entry.partition("(")[0] == "Bash"]
    if "" in wanted:
        return commands
    if commands is None:
        return wanted
    pairs = (sorted((allowed, start), key=len) for allowed in commands for start in wanted)
    return [longer for shorter, longer in pairs if f"{longer} ".startswith(f"{shorter} ")]
