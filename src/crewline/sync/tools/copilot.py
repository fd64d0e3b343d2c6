"""GitHub Copilot. Commands are skills, since VS Code's default agent skips prompt files."""

from collections.abc import Iterator

from pydantic import JsonValue

from crewline.sync import abilities, servers, shared
from crewline.sync.kit import Agent, Kit
from crewline.sync.outputs import Loss, Output, Tool, page

_NAMES = {
    "Read": "read",
    "Grep": "search",
    "Glob": "search",
    "Edit": "edit",
    "Write": "edit",
    "Bash": "execute",
    "WebFetch": "web",
    "WebSearch": "web",
    "Agent": "agent",
    "TodoWrite": "todo",
    "AskUserQuestion": "vscode/askQuestions",
}
_MAX_PROMPT_CHARS = 30_000


def _export(kit: Kit) -> Iterator[Output]:
    if "claude" in kit.tools:
        yield Loss("VS Code reads the roles in .claude/agents. Elsewhere, Copilot may not see them")
    for agent in kit.agents:
        yield from _agent(agent, uses_claude_agents="claude" in kit.tools)
    yield from shared.skills(kit, ".github/skills")
    yield from shared.unportable_syntax(kit)
    yield shared.agents_md(kit)
    for rule in kit.rules:
        if rule.paths:
            path = f".github/instructions/{rule.name}.instructions.md"
            yield page(path, {"applyTo": ",".join(rule.paths)}, rule.text)
    yield from servers.in_json(kit, ".vscode/mcp.json", "${env:NAME}", servers.typed("http"), key="servers")


def _agent(agent: Agent, uses_claude_agents: bool) -> Iterator[Output]:
    yield from abilities.unenforced_writes(agent)
    yield from abilities.model(agent, None)
    tools = yield from abilities.translate(agent, _NAMES, "{server}/{tool}")
    if len(agent.text) > _MAX_PROMPT_CHARS:
        yield Loss("a role's prompt is over its limit of 30,000 characters", agent.name)
    if not uses_claude_agents:
        front: dict[str, JsonValue] = {"name": agent.name, "description": agent.description}
        front["tools"] = None if tools is None else [*tools]
        yield page(f".github/agents/{agent.name}.agent.md", front, agent.text, ".github/agents/*.md")


TOOL = Tool(
    _export,
    signs=(".github/copilot-instructions.md", ".github/agents", ".github/instructions", ".github/prompts"),
    places=(".github/agents/*.md", ".github/skills/*/SKILL.md", ".github/instructions/*.md"),
    program="copilot",
    reads=("claude",),
)
