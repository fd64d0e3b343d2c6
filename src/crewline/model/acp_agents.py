"""The ACP agents that crewline knows by name."""

from dataclasses import dataclass
from pathlib import Path

from crewline.model.base import Command
from crewline.model.settings import BackendKind, BackendSettings


@dataclass(frozen=True)
class AcpAgent:
    run: tuple[str, ...]
    install: str
    log_in: str
    tokens: tuple[str, ...]
    """The variables with this agent's credentials, which other known agents don't get."""
    obeyed: tuple[str, ...]
    """Repository files that make the agent start programs or widen its access, even in an untrusted folder.
    """


ACP_AGENTS = {
    "copilot": AcpAgent(
        ("copilot", "--acp"),
        "Install it with `npm install -g @github/copilot`.",
        "Set COPILOT_GITHUB_TOKEN, or log in with `copilot login`.",
        (
            "COPILOT_GITHUB_TOKEN",
            *(f"COPILOT_PROVIDER_{name}" for name in ("API_KEY", "BEARER_TOKEN", "HEADERS")),
        ),
        (".github/hooks",),
    ),
    # Its other name, `agent`, could be anyone's program.
    "cursor": AcpAgent(
        ("cursor-agent", "acp"),
        "Install Cursor's CLI, or give its path in the backend's `run`.",
        "Log in with `cursor-agent login`, or set a valid CURSOR_API_KEY.",
        ("CURSOR_API_KEY", "CURSOR_AUTH_TOKEN"),
        (".cursor/hooks.json", ".cursor/cli.json", ".cursor/mcp.json"),
    ),
}
_PROGRAMS = {"copilot": "copilot", "cursor-agent": "cursor", "gemini": "gemini"}


def acp_agent_name(backend: BackendSettings) -> str:
    """The known agent that the backend starts, whatever the backend is called. Empty if it is not known."""
    run: Command = backend.run or []
    if backend.kind is not BackendKind.ACP:
        return ""
    paths = [Path(word.strip("'\"")) for word in (run.split() if isinstance(run, str) else run)]
    words = [path.stem.partition("@")[0] for path in paths]  # npx takes a version after the name
    if words[:1] == ["agent"] and words[-1] == "acp":
        return "cursor"
    return next((_PROGRAMS[word] for word in words[:3] if word in _PROGRAMS), "")
