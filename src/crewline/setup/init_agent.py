"""`init --agent`: a read-only agent proposes `setup` and the gates."""

import json
from collections.abc import Callable
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from pydantic import ValidationError

from crewline.crew.detect import Detected
from crewline.crew.detect.ci.hazards import hazard_in
from crewline.crew.detect.ci.shell import is_inside
from crewline.model.base import Form
from crewline.model.crew import Crew
from crewline.model.settings import Gate
from crewline.model.syntax.templates import render
from crewline.model.text import fenced, headline
from crewline.runs.project import Project
from crewline.setup.trials import ask

_ROLE = "init"
_TIMEOUT_S = 900


class ProposedGate(Form):
    name: str
    run: str
    fix: str | None = None
    tests: bool | None = None
    dir: str | None = None
    paths: list[str] = []


class ProposedSettings(Form):
    """The set-up and the gates. No other setting can be proposed."""

    setup: str | None = None
    gates: list[ProposedGate]


def propose(
    project: Project, home: Path, crew: Crew, found: Detected, findings: list[str], say: Callable[[str], None]
) -> Detected | None:
    schema = ProposedSettings.model_json_schema()
    prompts = files("crewline.builtin").joinpath("prompts")
    values = {
        "folder": home.relative_to(project.repo.root).as_posix(),
        "settings": found.settings().model_dump_json(indent=1, exclude_defaults=True),
        "findings": "\n".join(findings),
        "schema": json.dumps(schema),
        "fenced": fenced,
    }
    parts = (prompts.joinpath(name).read_text(encoding="utf-8") for name in ("init.md", "result-own.md"))
    outcome = ask(
        project, crew, _ROLE, "\n\n".join(render(part, values) for part in parts), _TIMEOUT_S, schema
    )
    if outcome.failure or outcome.result is None:
        cause = outcome.failure.message if outcome.failure else ""
        say(f"The agent gave no proposal: {headline(cause, 400)}")
        return None
    try:
        proposal = ProposedSettings.model_validate(
            {key: outcome.result.get(key) for key in ProposedSettings.model_fields}
        )
        gates = [Gate.model_validate(gate.model_dump()) for gate in proposal.gates]
    except ValidationError as error:
        first_error = error.errors()[0]
        say(f"The proposal was refused: {'.'.join(map(str, first_error['loc']))}: {first_error['msg']}")
        return None
    setup = (proposal.setup or "").strip() or None
    if reason := _refusal_reason(home, setup, gates):
        say(f"The proposal was refused: {reason}")
        return None
    gate_lines = [f"  gate {each.name}: {each.command_from_top}" for each in gates]
    say("\n".join(["The agent proposes:", f"  setup: {setup or 'none'}", *gate_lines]))
    return replace(found, setup=setup, gates=gates)


def _refusal_reason(home: Path, setup: str | None, gates: list[Gate]) -> str | None:
    names = [gate.name.strip() for gate in gates]
    if not all(names) or len(set(names)) < len(names):
        return "each gate needs a unique name."
    commands = [(setup, "."), *((each, gate.dir or ".") for gate in gates for each in (gate.run, gate.fix))]
    for command, folder in commands:
        if not isinstance(command, str):
            continue
        if not command.strip() or "\0" in command or not is_inside(home, folder):
            return "a command is empty, or its folder is outside the project."
        if reason := hazard_in(home, command, folder):
            return f"{headline(command, 80)} ({reason})"
    return None
