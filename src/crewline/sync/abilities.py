"""Puts a role's tools and model in another tool's terms, and says what is lost on the way."""

import re
from collections.abc import Generator, Iterator, Mapping

from crewline.sync.kit import Agent
from crewline.sync.outputs import Loss

_ALIASES = {"MultiEdit": "Edit", "NotebookEdit": "Edit", "PowerShell": "Bash", "Task": "Agent", "LS": "Glob"}


def parts(tool: str) -> tuple[str, str]:
    """`Bash(git diff:*)` is Bash, narrowed to `git diff:*`."""
    name, _, narrowed = tool.partition("(")
    return _ALIASES.get(name.strip(), name.strip()), narrowed.removesuffix(")")


def translate(agent: Agent, names: Mapping[str, str], mcp: str) -> Generator[Loss, None, list[str] | None]:
    """`names` gives the tool's own words, with spaces between. `mcp` is a format of `server` and `tool`."""
    if agent.tools is None:
        return None
    found: list[str] = []
    for tool in agent.tools:
        name, narrowed = parts(tool)
        if name.startswith("mcp__"):
            server, _, one = name.removeprefix("mcp__").partition("__")
            found.append(mcp.format(server=server, tool=one or "*"))
            if "{server}" not in mcp:
                yield Loss("lost restriction: it may use every MCP server", agent.name)
        elif name in names:
            found += names[name].split()
            if narrowed:
                yield Loss(f"lost restriction: {tool} becomes all of {name}", agent.name)
        else:
            yield Loss(f"no tool like {name}, so it is left out", agent.name)
    return list(dict.fromkeys(found))


def model(agent: Agent, known: str | None) -> Generator[Loss, None, str | None]:
    if agent.model is None or (known and re.fullmatch(known, agent.model)):
        return agent.model
    yield Loss(f"the model {agent.model} is left out", agent.name)
    return None


def unenforced_writes(agent: Agent) -> Iterator[Loss]:
    if agent.writes:
        yield Loss("lost restriction: `writes` is asked for in words, and not enforced", agent.name)
