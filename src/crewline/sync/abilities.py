"""Translates a role's tools and model for another coding tool, and reports what is lost."""

import re
from collections.abc import Generator, Iterator, Mapping

from crewline.sync.kit import Agent
from crewline.sync.outputs import Loss

_ALIASES = {"MultiEdit": "Edit", "NotebookEdit": "Edit", "PowerShell": "Bash", "Task": "Agent", "LS": "Glob"}


def name_and_limit(tool: str) -> tuple[str, str]:
    """A tool's name and its limit: `Bash(git diff:*)` gives `Bash` and `git diff:*`."""
    name, _, limit = tool.partition("(")
    return _ALIASES.get(name.strip(), name.strip()), limit.removesuffix(")")


def translate(agent: Agent, names: Mapping[str, str], mcp: str) -> Generator[Loss, None, list[str] | None]:
    """Returns the role's tools under another coding tool's names, and yields the losses.

    `names` maps each of Claude Code's names to the other tool's, separated by spaces. `mcp` is the form of an
    MCP tool's name, with `{server}` and `{tool}` in it.
    """
    if agent.tools is None:
        return None
    found: list[str] = []
    for tool in agent.tools:
        name, limit = name_and_limit(tool)
        if name.startswith("mcp__"):
            server, _, mcp_tool = name.removeprefix("mcp__").partition("__")
            found.append(mcp.format(server=server, tool=mcp_tool or "*"))
            if "{server}" not in mcp:
                yield Loss("lost restriction: the role may use every MCP server", agent.name)
        elif name in names:
            found += names[name].split()
            if limit:
                yield Loss(f"lost restriction: {tool} becomes all of {name}", agent.name)
        else:
            yield Loss(f"it has no tool like {name}, so the role goes without", agent.name)
    return list(dict.fromkeys(found))


def model(agent: Agent, known: str | None) -> Generator[Loss, None, str | None]:
    """Returns the role's model if it matches the pattern `known`. Otherwise yields a loss."""
    if agent.model is None or (known and re.fullmatch(known, agent.model)):
        return agent.model
    yield Loss(f"the model {agent.model} is not written, so the tool's default model is used", agent.name)
    return None


def unenforced_writes(agent: Agent) -> Iterator[Loss]:
    if agent.writes:
        yield Loss("lost restriction: `writes` is only stated in the prompt, and not enforced", agent.name)
