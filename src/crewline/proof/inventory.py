"""The inventory: a green gate must have run its tests, and as many as before."""

from crewline.model.inventory import Ending, Inventory, missing
from crewline.model.jobs import GateOutcome
from crewline.model.proof import Hold, Objection, Strength
from crewline.model.text import some
from crewline.proof.leave import has_leave
from crewline.proof.subject import Subject

_SOURCE = "the inventory of tests"


async def green_is_real(subject: Subject) -> list[Objection]:
    """No person can waive these: the gate's exit code is not true."""
    if not subject.settings.test_gates:
        return []
    baseline = await subject.runner.baseline()
    return [
        Objection(source=_SOURCE, text=f"the gate {gate.name} exited 0, but {lie}")
        for gate in subject.settings.test_gates
        if (lie := _lie(subject, baseline, gate.name))
    ]


def _lie(subject: Subject, baseline: GateOutcome, gate: str) -> str | None:
    before, now = subject.inventory(baseline, gate), subject.inventory(subject.outcome, gate)
    run, base_run = subject.outcome and subject.outcome.of(gate), baseline.of(gate)
    if not (before and run and run.green and base_run):
        return None
    if before.from_report and not (now and now.from_report):
        return "it wrote no whole report, as it did before this change. Something ends the runner early."
    # What a green base printed as failures is noise, such as a test's own output.
    red = missing(now.red, before.red if base_run.green else []) if now else []
    return f"tests failed: {_listed(red)}. Something hides the runner's exit code." if red else None


async def no_test_is_lost(subject: Subject) -> list[Objection]:
    found = []
    for gate in subject.settings.test_gates:
        before = subject.inventory(await subject.runner.baseline(), gate.name)
        if not before:
            continue
        now = subject.inventory(subject.outcome, gate.name) or Inventory()
        old_run = subject.old_outcome and subject.old_outcome.of(gate.name)
        old = (subject.runner.inventory(old_run) or Inventory()) if old_run else now
        if lost := _lost(subject, before, old, now):
            text = (
                f"tests no longer run or pass: {_listed(lost)}.\n"
                f"In the gate {gate.name}, {len(before.passed)} passed before this change, and "
                f"{len(now.passed)} pass now. Bring them back, or say why they must go."
            )
            found.append(Objection(source=_SOURCE, text=text, hold=Hold.TESTS, about=sorted(lost)))
            continue
        subject.facts.append(
            f"In {gate.name}, {len(before.passed)} tests passed before, and {len(now.passed)} now."
        )
        if mended := [name for name in before.red if name in old.passed and not old.red]:
            strength = (
                Strength.ASSERTION if set(mended) & set(before.named(Ending.FAILED)) else Strength.LOADING
            )
            subject.shown(strength, f"{_listed(mended)} failed before the change, and passed after it.")
    return found


def _lost(subject: Subject, before: Inventory, old: Inventory, now: Inventory) -> list[str]:
    """`old` ran the base's tests, so names must match there. In `now`, a test may have moved."""
    freed = subject.trees.freed
    wanted = [name for name in before.passed if not (has_leave(subject, name) if name else freed)]
    if not subject.settings.tolerate_base_failures:  # a red test is mended, not made to vanish
        wanted += [name for name in before.named(Ending.FAILED) if name and not has_leave(subject, name)]
    # What fails under the old tests is the finding of that check.
    ran = old.passed + (old.red if old is not now else [])
    lost = [""] * (len(wanted) - len(ran)) if "" in wanted + ran else missing(wanted, ran)
    if old is not now and old.red:
        lost = []
    gone = missing(wanted, now.passed)
    fewer = len(wanted) - len(now.passed)
    skipped = sorted(set(filter(None, gone)) & set(now.named(Ending.SKIPPED)))
    return lost or skipped or ((gone if all(gone + now.passed) else [""] * fewer) if fewer > 0 else [])


def _listed(names: list[str]) -> str:
    return some(names, 20) if all(names) else f"{len(names)} that the runner does not name"
