"""Works out a project's `setup` and gates from its manifests. It runs nothing.

Each ecosystem has a module with a `detect` function, which `survey` calls for the root and for each project
below it. `init` tries the result and writes it. A run with no crewline.yaml uses it directly.
"""

import shutil
from dataclasses import dataclass, field
from pathlib import Path

from crewline.crew.detect.project import ProjectFiles
from crewline.crew.detect.survey import survey_projects
from crewline.model.acp_agents import ACP_AGENTS
from crewline.model.crew import AGENT_CLIS
from crewline.model.settings import Gate, Settings

_SECRET_FILES = (".env", ".env.local", ".env.test")
NO_TESTS_NOTE = "no tests found. Add a gate named test, or nothing will check that a change works."


@dataclass(frozen=True)
class Detected:
    """The settings that a project's files suggest."""

    agents: list[str] = field(default_factory=list)
    """The agent CLIs on PATH, the preferred one first."""
    setup: str | None = None
    gates: list[Gate] = field(default_factory=list)
    """The test gates come last. Only a test gate is named "test" or has `tests: true`."""
    could_carry: list[str] = field(default_factory=list)
    """Files that gates may need. They tend to contain secrets, so only a person adds them to `carry`."""
    notes: list[str] = field(default_factory=list)
    """What `init` prints: a line for each choice, with the file that it comes from."""

    def settings(self) -> Settings:
        return Settings(setup=self.setup, gates=self.gates)


def agent_clis() -> list[str]:
    found = [kind.value for kind in AGENT_CLIS if shutil.which(kind.value)]
    return found + [name for name, agent in ACP_AGENTS.items() if shutil.which(agent.run[0])]


def detect(root: Path, with_coverage: bool = False) -> Detected:
    """Detects the settings of the project in `root`.

    Coverage may not work in the project, so only a caller that tries the gates should ask `with_coverage`.
    """
    project, agents = ProjectFiles(root, with_coverage), agent_clis()
    notes = [_agent_note(agents)]
    survey = survey_projects(project)
    notes += survey.notes
    if not any(gate.is_test for gate in survey.gates.values()):
        notes.append(NO_TESTS_NOTE)
    could_carry = [name for name in _SECRET_FILES if project.first(name)]
    notes += [
        f"carry: {name} is not copied into workspaces, since agents could read it. "
        "If the gates need it, list it under `carry`."
        for name in could_carry
    ]
    return Detected(
        agents=agents,
        setup=" && ".join(survey.setup) or None,
        gates=sorted(survey.gates.values(), key=lambda gate: gate.name == "test" or bool(gate.tests)),
        could_carry=could_carry,
        notes=notes,
    )


def _agent_note(agents: list[str]) -> str:
    if not agents:
        return f"backend: none of {', '.join([*AGENT_CLIS, *ACP_AGENTS])} is on PATH"
    others = f"; also found: {', '.join(agents[1:])}" if agents[1:] else ""
    return f"backend: {agents[0]} (on PATH{others})"
