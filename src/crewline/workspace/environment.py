"""The variables of a process that runs in a workspace."""

import os
import re
import socket
from collections import deque

from crewline.git.command import inherited_environment
from crewline.model.jobs import Recipe
from crewline.model.packages import from_top, is_inside, up_to_top
from crewline.model.secrets import is_secret_name
from crewline.process.keeper import TAG
from crewline.workspace.workspace import Workspace

# With these set, `setup` would install into the user's own environment.
_ACTIVE_ENVIRONMENT = ("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT", "CONDA_PREFIX")
_FORGE_TOKEN = re.compile(
    r"(^|_)(GH|GITHUB|GITLAB|GLAB|GL|GITEA|TEA|FORGEJO|BITBUCKET|SOURCECRAFT|FORGE|CREWLINE|ACTIONS)_"
    r"(\w+_)?(TOKEN|PAT|PASSWORD)$|^CI_(JOB_(TOKEN|JWT)|(REGISTRY|DEPLOY|DEPENDENCY_PROXY)_PASSWORD)"
)
_ALWAYS_WITHHELD = ("CREWLINE_DATABASE_URL", "CI_REPOSITORY_URL")
_MODEL_PROVIDER = re.compile(
    r"(^|_)(ANTHROPIC|CLAUDE|OPENAI|CODEX|OPENCODE|OPENROUTER|GEMINI|GENERATIVE|BEDROCK|MISTRAL|GROQ|XAI|DEEPSEEK"
    r"|TOGETHER|FIREWORKS|CEREBRAS|COHERE|PERPLEXITY|MOONSHOT|DASHSCOPE|ZHIPU|OLLAMA|LITELLM|LLM|MODEL|AI"
    r"|COPILOT|CURSOR|VERTEX|FOUNDRY)(_|$)"
    r"|^(GOOGLE|AZURE)_API_KEY$"
)
_MODEL_SETTINGS = ("OPENCODE_CONFIG_CONTENT", "OPENCODE_AUTH_CONTENT", "ANTHROPIC_CUSTOM_HEADERS")
# Variables that agent CLIs set for the commands that they run. If crewline is started from an agent, they
# would make test runners print less, and `claude` refuse to start.
_AGENT_MARKS = (
    *("AI_AGENT", "CLAUDECODE", "CLAUDE_CODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SSE_PORT"),
    *("CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_MESSAGING_SOCKET"),
    *("CODEX_CI", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED", "CODEX_THREAD_ID", "GEMINI_CLI"),
    *("OPENCODE", "OPENCODE_CLIENT", "CURSOR_AGENT", "COPILOT_CLI", "AUGMENT_AGENT"),
)
_MARKS_THAT_AGENTS_NEED = ("GOOSE_PROVIDER", "REPL_ID")
_recent_ports: deque[int] = deque(maxlen=500)


def is_withheld(name: str, for_agent: bool) -> bool:
    """Whether a job must not get this variable. No job gets a forge token. Only agents get model keys."""
    if name in _ALWAYS_WITHHELD or _FORGE_TOKEN.search(name):
        return True
    if for_agent:
        return False
    return name in _MODEL_SETTINGS or bool(_MODEL_PROVIDER.search(name) and is_secret_name(name))


def environment(
    workspace: Workspace, recipe: Recipe, *, for_agent: bool = False, folder: str | None = None
) -> dict[str, str]:
    """The variables for a job in this workspace.

    The `.venv/bin` and `node_modules/.bin` of `folder` come first on PATH. By default `folder` is the run's
    package. If the user's Python imports the project from the checkout, the workspace's folders come first on
    PYTHONPATH, so that a gate tests the agent's code.
    """
    work = workspace.path
    env = {name: value for name, value in inherited_environment().items() if not is_withheld(name, for_agent)}
    for name in _AGENT_MARKS + (() if for_agent else _MARKS_THAT_AGENTS_NEED):
        env.pop(name, None)
    if recipe.setup:
        env = {name: value for name, value in env.items() if name not in _ACTIVE_ENVIRONMENT}
    places = up_to_top(workspace.origin.package if folder is None else folder)
    if venvs := [venv for each in places if (venv := work / each / ".venv").is_dir()]:
        env["VIRTUAL_ENV"] = str(venvs[0])
    programs = (".venv/Scripts" if os.name == "nt" else ".venv/bin", "node_modules/.bin")
    prefixes = {
        "PATH": [from_top(place, each) for place in places for each in programs],
        # This package's own roots come first, since two packages may have modules of the same name.
        "PYTHONPATH": sorted(recipe.import_roots, key=lambda root: not is_inside(places[0], f"{root}/")),
    }
    for name, folders in prefixes.items():
        if folders:
            first = [str(work / each) for each in folders]
            env[name] = os.pathsep.join(filter(None, [*first, env.get(name)]))
    return env | {
        TAG: str(workspace.home),
        "PWD": str(work),  # OpenCode trusts this over the real folder
        "CREWLINE_PORT": str(_free_port()),
        "GIT_CEILING_DIRECTORIES": str(work.parent),
        "GIT_CONFIG_GLOBAL": str(workspace.global_config),
    }


def _free_port() -> int:
    """A free port that no recent job was given, since such a job may not have bound its port yet."""
    while True:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port: int = probe.getsockname()[1]
        if port not in _recent_ports:
            _recent_ports.append(port)
            return port
