"""Recognises gates that fail exactly as they did on the base, where another agent call would not help."""

import re
import shlex

from crewline.engine.context import Cursor, Run, Work
from crewline.engine.proving.base import outcome_at_base
from crewline.model.inventory import Inventory
from crewline.model.jobs import GateRun
from crewline.model.proof import Cause, Objection, Proof

# What differs between two runs of the same failure: in one test's message, and in a whole log.
_PLACES = r"0x[0-9a-f]+|/(tmp|var/folders)/\S+|\b[0-9a-f]{16}/\S*"
_MESSAGE_NOISE = re.compile(_PLACES)
_LOG_NOISE = re.compile(rf"{_PLACES}|\d+:\d+:[\d.]+|\d[\d.]* ?m?s\b|(\w:|line )\d+")


async def failures_of_the_base(at: Cursor, work: Work, proof: Proof) -> list[Objection]:
    """The objections to red gates, if every one fails exactly as it did on the base. Otherwise empty."""
    run, objections = at.run, [each for each in proof.objections if each.gate]
    is_on_base = work.base == run.state.started.base  # any later base has passed the gates
    if not (run.frozen.skips_futile_calls and is_on_base and objections and proof.outcome):
        return []
    at_base = await outcome_at_base(run)
    for gate in (each.gate or "" for each in objections):
        now, before = proof.outcome.of(gate), at_base and at_base.of(gate)
        if not (now and before and before.exit_code != 0 and _failure(run, now) == _failure(run, before)):
            return []
    as_before = ", just as it did before any change."
    texts = [each.text.replace(", on a clean copy of the work.", as_before, 1) for each in objections]
    return [
        each.model_copy(update={"text": text, "cause": Cause.BASE})
        for each, text in zip(objections, texts, strict=True)
    ]


def base_failure_advice(at: Cursor, work: Work) -> str:
    """What the person who is asked can do about a gate that was red on the base."""
    outcome, file = work.proven and work.proven.proof.outcome, at.run.crew.settings_file
    if outcome and all(_red_tests(at.run, ran) for ran in outcome.red):
        fix = f"to let only those tests keep failing, set `tolerate_base_failures: true` in {file}"
    else:
        fix = f"edit {file}: fix or remove the gate, or add the `setup`, `carry` or `network` that it needs"
    retry = " ".join(filter(None, ["crewline retry", at.run.id, at.task_id and shlex.quote(at.task_id)]))
    return (
        "The gate was already red, so the agent was not called again.\n"
        "If this work is meant to make the gate pass, answer with a hint.\n"
        f"Otherwise, {fix}. Then run:\n"
        f"{retry} && crewline resume {at.run.id} --current-crew"
    )


def _red_tests(run: Run, ran: GateRun) -> set[tuple[str, str]]:
    """The name and message of each failing test. Empty unless the test runner names them all."""
    cases = Inventory.model_validate_json(run.state.journal.get(ran.inventory)).cases if ran.inventory else []
    red = {(case.name, _MESSAGE_NOISE.sub("", case.message)) for case in cases if case.is_red}
    return red if all(name for name, _ in red) else set()


def _failure(run: Run, ran: GateRun) -> object:
    """A value that is equal for two runs of a gate that fail in the same way."""
    if red_tests := _red_tests(run, ran):
        return ran.exit_code, red_tests
    log = _LOG_NOISE.sub("", run.state.journal.get(ran.log))
    return ran.exit_code, sorted(log.splitlines())
