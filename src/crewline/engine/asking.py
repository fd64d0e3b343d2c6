"""Asks a person, and gives what they decided as a type that each caller must match in full."""

import time
from dataclasses import dataclass

from crewline.engine.context import Cursor, Rounds, Run, Work
from crewline.engine.signals import Failed, GaveUp, Returned, Waiting
from crewline.model import keys
from crewline.model.base import digest
from crewline.model.decisions import LAPSED, Choice, Decision, Item, ItemKind, Shown
from crewline.model.events import Asked, Decided
from crewline.model.policy import Policy
from crewline.model.text import headline, plain


@dataclass(frozen=True)
class Approved:
    edit: str | None = None
    """The person's own version, if that is what they approved."""


@dataclass(frozen=True)
class Answered:
    text: str


@dataclass(frozen=True)
class Rejected:
    reason: str


Outcome = Approved | Answered | Rejected


def ask(
    at: Cursor,
    work: Work | None,
    kind: ItemKind,
    text: str,
    shown: Shown | None = None,
    with_yes: Decision | None = None,
    who: str = "",
) -> Outcome:
    """What a person decided. A rejection with no reason fails the task or the run, and so does expiry.

    `with_yes` is what `--yes` decides. `who` keeps the keys of roles that work side by side apart.
    """
    shown = shown or Shown()
    if work and work.commit != work.base:
        shown = shown.model_copy(update={"base": work.base, "commit": work.commit})
    if at.update:
        drop = "Rejecting it with no reason drops the update, and leaves the branch as it was."
        text = f"{text.rstrip()}\nThis is about the update onto {at.update.name}. {drop}"
    decision = LAPSED
    while decision == LAPSED:
        # No command may get round the question whether an effect happened, or it could happen twice.
        key = at.key(f"{who}?{kind}") if shown.in_doubt else at.begin(f"{who}?{kind}")
        asked = _asked(at.run, key, kind, at.task_id, text, shown)
        if at.is_superseded and not shown.in_doubt:  # it may have been asked just as the command came
            at.run.ledger.record(Decided(item=asked.item.id, decision=LAPSED))
        decision = _decision(at.run, asked, None if at.needs_person else with_yes)
    at.attempt.lacks_hand_commits |= decision.after_hand_commits
    if work and decision.by == "person" and decision.text:
        work.rounds = Rounds()
    match decision.choice:
        case Choice.APPROVE | Choice.RETRY:
            return Approved()
        case Choice.EDIT:
            return Approved(edit=decision.text)
        case Choice.ANSWER:
            return Answered(decision.text)
        case Choice.REJECT if asked.item.id in at.run.state.went_on_after and kind is ItemKind.STUCK:
            return Answered(decision.text)
        case Choice.REJECT if asked.item.id in at.run.state.went_on_after and at.step == keys.START:
            return Approved()
        case Choice.REJECT if decision.text:
            return Rejected(decision.text)
        case Choice.REJECT:
            raise Failed(decision.explain(f"rejected: {text.splitlines()[0] if text.strip() else kind}"))
        case Choice.EXPIRE:
            raise Failed(f"nobody decided in time: {headline(text)}")


def ask_approval(at: Cursor, work: Work, text: str, shown: Shown | None = None) -> Outcome:
    """Ask for an approval of the work, showing any waiver that it rests on."""
    shown = shown or Shown()
    shown = shown.model_copy(update={"warnings": [*shown.warnings, *filter(None, [work.waivers.in_use])]})
    outcome = ask(at, work, ItemKind.APPROVAL, text, shown, with_yes=Decision(choice=Choice.APPROVE))
    work.passed.approval |= isinstance(outcome, Approved)
    return outcome


def ask_to_start(at: Cursor, work: Work, kind: ItemKind, text: str, who: str = "") -> None:
    """Returns once a person lets the step start. Their rejection goes back to an earlier step."""
    match ask(at, work, kind, text, Shown(no_author=not at.has_author), who=who):
        case Approved():
            return
        case Rejected(reason) | Answered(reason):
            raise Returned(reason)


def ask_for_rounds(at: Cursor, work: Work, text: str, policy: Policy | None = None, who: str = "") -> Outcome:
    """The work is stuck. Whatever a person says to that is for the roles to read."""
    if (policy or at.on_stuck) is not Policy.ASK:
        raise GaveUp(text)
    outcome = ask(at, work, ItemKind.STUCK, text, who=who)
    match outcome:
        case Answered(said) | Rejected(said):
            at.guidance.append(said)
        case Approved():
            pass
    return outcome


def ask_to_go_on(at: Cursor, work: Work, text: str) -> None:
    """Something is stuck that no role can mend, so any rejection fails the task or the run."""
    match ask(at, work, ItemKind.STUCK, text):
        case Approved():
            return
        case Answered(said):
            at.guidance.append(said)
        case Rejected(reason):
            raise Failed(f"{headline(text, 300)}\nA person rejected going on: {reason}")


def hold_run(run: Run, key: str, kind: ItemKind, text: str, failure: str, shown: Shown | None = None) -> None:
    """The same for the run as a whole. `failure` is its reason, should a person reject going on."""
    asked = _asked(run, key, kind, None, text, shown or Shown())
    decision = _decision(run, asked)
    if decision == LAPSED or asked.item.id in run.state.overruled:
        return
    match decision.choice:
        case Choice.APPROVE | Choice.EDIT | Choice.ANSWER | Choice.RETRY:
            return
        case Choice.REJECT | Choice.EXPIRE:
            raise Failed(decision.explain(failure))


def _asked(run: Run, key: str, kind: ItemKind, task: str | None, text: str, shown: Shown) -> Asked:
    id_, until = digest(run.id, key, text, length=8), shown.expires_s and time.time() + shown.expires_s
    new = Item(id=id_, kind=kind, task=task, text=plain(text), expires_at=until, **shown.model_dump())
    return Asked(key=key, item=run.state.asked.get(key, new))


def _decision(run: Run, asked: Asked, with_yes: Decision | None = None) -> Decision:
    """Raises `Waiting` until there is one."""
    ledger, item = run.ledger, asked.item
    if item.expires_at and item.expires_at < time.time():
        ledger.record(Decided(item=item.id, decision=Decision(choice=Choice.EXPIRE, by="the clock")))
    if with_yes and run.state.started.yes and asked.key not in run.state.asked:
        # Together, so that the item is never seen waiting.
        decided = Decided(item=item.id, decision=with_yes.model_copy(update={"by": "--yes"}))
        ledger.record_together([asked, decided])
    ledger.record(asked)
    if item.id not in run.state.decided:
        run.check_deadline()
        run.progress.awaited.add(item.id)
        raise Waiting(item.id)
    return run.state.decided[item.id].decision
