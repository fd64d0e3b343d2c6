"""Objections that another call to the author would not help with."""

import re
import shlex

from crewline.engine.context import Cursor, Run, Work
from crewline.engine.proving.base import outcome_at_base
from crewline.model.inventory import Inventory, title_of
from crewline.model.jobs import GateRun
from crewline.model.proof import Cause, Hold, Objection, Proof

# What differs between two runs of one failure: in a test's message, and in a whole log.
_PLACES = r"0x[0-9a-f]+|/(tmp|var/folders)/\S+|\b[0-9a-f]{16}/\S*"
_MESSAGE_NOISE = re.compile(_PLACES)
_LOG_NOISE = re.compile(rf"{_PLACES}|\d+:\d+:[\d.]+|\d[\d.]* ?m?s\b|(\w:|line )\d+")


async def failures_of_the_base(at: Cursor, work: Work, proof: Proof) -> list[Objection]:
    """The objections to red gates, if each fails just as it did at the base. Else nothing."""
    run, objections = at.run, [each for each in proof.objections if each.gate]
    is_on_base = work.base == run.state.started.base  # anything later has passed the gates
    if not (run.frozen.skips_futile_calls and is_on_base and objections and proof.outcome):
        return []
    at_base = await outcome_at_base(run)
    for gate in (each.gate or "" for each in objections):
        now, before = proof.outcome.of(gate), at_base and at_base.of(gate)
        if not (now and before and before.exit_code != 0 and _failure(run, now) == _failure(run, before)):
            return []
    said = ", just as it did before any change."
    texts = [each.text.replace(", on a clean copy of the work.", said, 1) for each in objections]
    return [
        each.model_copy(update={"text": text, "cause": Cause.BASE})
        for each, text in zip(objections, texts, strict=True)
    ]


def way_past_base_failures(at: Cursor, work: Work) -> str:
    """For the person who is asked."""
    outcome = work.proven and work.proven.proof.outcome
    if outcome and all(_red_tests(at.run, ran) for ran in outcome.red):
        mend = "to let exactly those tests go on failing, set `tolerate_base_failures: true`"
    else:
        mend = "set the `setup` or `carry` that the gate lacks, or mend or remove it under `gates`,"
    retry = " ".join(filter(None, ["crewline retry", at.run.id, at.task_id and shlex.quote(at.task_id)]))
    return (
        "No further call was made. If the work is to mend this gate, answer with a hint.\n"
        f"Otherwise, {mend} in {at.run.crew.settings_file}. Then:\n"
        f"{retry} && crewline resume {at.run.id} --current-crew"
    )


def is_declared(at: Cursor, work: Work, objection: Objection) -> bool:
    """Whether the author's summary names each test that it has changed, and so has given its reason."""
    if not at.run.frozen.skips_futile_calls or objection.hold is not Hold.TESTS or not objection.about:
        return False
    gates = {gate.name for gate in at.run.settings.gates}  # they stand in where no test has a name
    titles = [title_of(name) for name in objection.about]
    is_named = all(each and re.search(rf"(?<!\w){re.escape(each)}(?!\w)", work.summary) for each in titles)
    return is_named and not gates.intersection(objection.about)


def _red_tests(run: Run, ran: GateRun) -> set[tuple[str, str]]:
    """Each one's name and message. Empty unless the runner names them all."""
    cases = Inventory.model_validate_json(run.state.journal.get(ran.inventory)).cases if ran.inventory else []
    red = {(case.name, _MESSAGE_NOISE.sub("", case.message)) for case in cases if case.is_red}
    return red if all(name for name, _ in red) else set()


def _failure(run: Run, ran: GateRun) -> object:
    return ran.exit_code, _red_tests(run, ran) or sorted(
        _LOG_NOISE.sub("", run.state.journal.get(ran.log)).splitlines()
    )
