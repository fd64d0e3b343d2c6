"""Works out a project's set-up and gates from its files. It runs nothing."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from crewline.crew.detect import go, make, maven, node, php, precommit, python, rust
from crewline.crew.detect.project import Found, ProjectFiles
from crewline.model.acp_agents import ACP_AGENTS
from crewline.model.crew import AGENT_CLIS
from crewline.model.settings import Gate, Settings

ECOSYSTEMS: dict[str, Callable[[ProjectFiles], Found | None]] = {
    "python": python.detect,
    "node": node.detect,
    "go": go.detect,
    "rust": rust.detect,
    "php": php.detect,
    "maven": maven.detect,
    "make": make.detect,
    "pre-commit": precommit.detect,
}
_WRAPPERS = ("make",)
"""Their targets mostly call the tools above, so they only fill gaps."""
_SECRET_FILES = (".env", ".env.local", ".env.test")


@dataclass(frozen=True)
class Detected:
    agents: list[str] = field(default_factory=list)
    """The agent CLIs on PATH, the preferred one first."""
    setup: str | None = None
    gates: list[Gate] = field(default_factory=list)
    """The test gates come last, and only they have `tests` set or the name "test"."""
    could_carry: list[str] = field(default_factory=list)
    """Files that gates may need. They tend to hold secrets, so only a person adds them to `carry`."""
    notes: list[str] = field(default_factory=list)
    """A line for each choice, with the file that it follows from."""

    def settings(self) -> Settings:
        return Settings(setup=self.setup, gates=self.gates)


def agent_clis() -> list[str]:
    found = [kind.value for kind in AGENT_CLIS if shutil.which(kind.value)]
    return found + [name for name, agent in ACP_AGENTS.items() if shutil.which(agent.run[0])]


def detect(root: Path, with_coverage: bool = False) -> Detected:
    """Coverage may not work in this project, so it is only for a caller that tries the gates."""
    project, agents = ProjectFiles(root, with_coverage), agent_clis()
    notes = [_agent_note(agents)]
    setup: list[str] = []
    gates: dict[str, Gate] = {}
    for ecosystem, look in ECOSYSTEMS.items():
        if (found := look(project)) is None:
            continue
        if found.setup:
            setup += found.setup
            notes.append(f"setup: {' && '.join(found.setup)} (from {found.source})")
        for gate, source in found.gates:
            if gate.name in gates:
                if ecosystem in _WRAPPERS:
                    continue
                tests = True if gate.name == "test" else None
                gate = gate.model_copy(update={"name": f"{gate.name}-{ecosystem}", "tests": tests})
            gates[gate.name] = gate
            notes.append(f"gate {gate.name}: {gate.run} (from {source})")
        notes += found.remarks
    if "test" not in gates:
        notes.append("no tests found: add a gate named test, or nothing will check that a change works")
    could_carry = [name for name in _SECRET_FILES if project.first(name)]
    notes += [
        f"carry: {name} is left out, since agents could read it; add it if needed" for name in could_carry
    ]
    return Detected(
        agents=agents,
        setup=" && ".join(setup) or None,
        gates=sorted(gates.values(), key=lambda gate: gate.name == "test" or bool(gate.tests)),
        could_carry=could_carry,
        notes=notes,
    )


def _agent_note(agents: list[str]) -> str:
    if not agents:
        return f"backend: none of {', '.join([*AGENT_CLIS, *ACP_AGENTS])} is on PATH"
    others = f"; also found: {', '.join(agents[1:])}" if agents[1:] else ""
    return f"backend: {agents[0]} (on PATH{others})"
