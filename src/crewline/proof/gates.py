"""The gates, on a clean copy of the tree."""

import re

from crewline.model.jobs import GateOutcome
from crewline.model.proof import Objection
from crewline.model.settings import Gate
from crewline.model.text import typed
from crewline.proof.subject import Subject


def red_gates(outcome: GateOutcome, gates: list[Gate]) -> list[Objection]:
    commands = {gate.name: f"$ {typed(gate.run)}\n" for gate in gates}
    objections = []
    for run in outcome.red:
        source = "setup" if outcome.setup_failed else f"the gate {run.name}"
        text = f"{source} {run.verdict}, on a clean copy of the work.\n{commands.get(run.name, '')}{run.tail}"
        file = re.sub(r"[^\w-]", "_", run.name)[:60] + ".log"
        objections.append(Objection(source=source, text=text.strip(), logs={file: run.log}))
    return objections


async def gates_pass(subject: Subject) -> list[Objection]:
    gates = list(subject.settings.gates)
    if subject.task and subject.task.verify:
        gates.append(Gate(name="verify", run=subject.task.verify))
    if not gates:
        subject.facts.append("There is no gate, so nothing was run.")
        return []
    outcome = await subject.run_gates("gates", subject.candidate.commit, gates)
    subject.facts += [f"The gate {gate.name} ({typed(gate.run)}) passed on a clean copy." for gate in gates]
    return red_gates(outcome, gates)
