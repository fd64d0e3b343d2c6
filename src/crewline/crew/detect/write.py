"""The text of a first .ai/crewline.yaml."""

import re

from crewline.crew.detect import Detected
from crewline.model.acp_agents import ACP_AGENTS
from crewline.model.base import Command
from crewline.model.settings import Gate
from crewline.model.syntax.yamltext import quoted

_GIT = [
    "git:",
    "  # The developer agent writes each commit's subject in the style of this repository's history.",
    '  subject: "{{ subject }}"',
    '  # branch: "feat/{{ slug }}"',
]
_OWN_BACKEND = [
    "# The agent for every role that names no backend. While it is unset, your personal settings choose it.",
    "# backend: claude",
]
_REVIEW = ["# One reviewer for a small change, two for a large or risky one.", "review: auto"]
CHEAPER = {
    "claude": "{model: sonnet}",
    "codex": "{effort: low}",
    "opencode": "{model: PROVIDER/MODEL}",
    **dict.fromkeys(ACP_AGENTS, "{model: MODEL}"),
}
"""The suggestion for the tier `junior`, by backend. Only Claude has model names that outlast a release."""


def render_settings(
    detected: Detected, red: set[str], sandbox_none: bool, own_backend: str | None = None
) -> str:
    """The gates named in `red` are written as comments. `own_backend` is that of the user's own settings."""
    sections = [
        ["# crewline's settings for this project. Every key is optional.", "version: 1"],
        _OWN_BACKEND if own_backend else _backend(detected.agents),
        _setup(detected.setup),
        _carry(detected.could_carry),
        _gates(detected.gates, red),
        _REVIEW,
        _tiers([own_backend] if own_backend else detected.agents),
        _GIT,
    ]
    if sandbox_none:
        sections.append(
            ["# Agents get a shell with your rights: no sandbox, and no permission prompts.", "sandbox: none"]
        )
    return "\n\n".join("\n".join(lines) for lines in sections if lines) + "\n"


def _backend(agents: list[str]) -> list[str]:
    if not agents:
        return ["# No agent CLI was on PATH. Install claude, codex or opencode.", "# backend: claude"]
    others = f" Also found: {', '.join(agents[1:])}." if agents[1:] else ""
    return [f"# The agent for every role that names no backend.{others}", f"backend: {agents[0]}"]


def _tiers(agents: list[str]) -> list[str]:
    comment = "# To spend less on junior tasks, docs and the glossary, uncomment this."
    return (
        [comment, "# tiers:", f"#   junior: {CHEAPER[agents[0]]}"] if agents and agents[0] in CHEAPER else []
    )


def _setup(setup: str | None) -> list[str]:
    comment = (
        "# Installs dependencies in each workspace: a fresh copy of the repository, with no ignored files."
    )
    if setup is None:
        return [comment, "# setup: ./install-dependencies"]
    steps = setup.split(" && ")
    if len(steps) == 1 or not all(step.isprintable() and step == step.strip() != "" for step in steps):
        return [comment, f"setup: {_yaml(setup)}"]
    # A folded scalar joins its lines with spaces, which gives the same command back.
    return [comment, "setup: >-", f"  {steps[0]}", *(f"  && {step}" for step in steps[1:])]


def _carry(files: list[str]) -> list[str]:
    comment = "# Git-ignored files to copy into each workspace. Agents can read them."
    return [comment, f"# carry: {_yaml(files)}"] if files else []


def _gates(gates: list[Gate], red: set[str]) -> list[str]:
    lines = ["# Commands that must all pass before a task lands.", "gates:"]
    if not gates:
        lines += [
            "  # No check was found. Add the command that runs your tests:",
            "  # - {name: test, run: make test}",
        ]
    for gate in gates:
        entry = [f"- name: {_yaml(gate.name)}", f"  run: {_yaml(gate.run)}"]
        if gate.fix is not None:
            entry.append(f"  fix: {_yaml(gate.fix)}")
        if gate.dir:
            entry.append(f"  dir: {_yaml(gate.dir)}")
        if gate.paths:
            entry.append(f"  paths: {_yaml(gate.paths)}")
        if gate.tests is not None:
            entry.append(f"  tests: {str(gate.tests).lower()}")
        if gate.name in red:
            lines.append("  # This gate already fails in a fresh workspace. Once it passes, uncomment it.")
        lines += [f"  # {line}" if gate.name in red else f"  {line}" for line in entry]
    return lines


def _yaml(value: Command) -> str:
    """The value as YAML, with no more quoting than it needs."""
    if isinstance(value, list):
        return f"[{', '.join(item if re.fullmatch(r'[.a-z/]+', item) else quoted(item) for item in value)}]"
    plain = re.fullmatch(r"[\w./][ -~]*", value, re.ASCII) and not re.search(r": | #|[: ]$", value)
    return value if plain and value.lower() != "null" else quoted(value)
