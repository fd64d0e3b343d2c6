"""Asks a person for a decision. Each caller must match every case of the `Outcome`."""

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

ANSWER_WITH_HINT = "Answer with a hint to give the agent more rounds."
ANSWER_TO_RETRY = "Answer to try again."


@dataclass(frozen=True)
class Approved:
    edit: str | None = None
    """The person's edited version of the document, if they approved that in place of the original."""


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
    """Ask a person and return their decision. Raises `Waiting` until there is one.

    A rejection with no reason fails the task or the run, and so does an expired item. `with_yes` is the
    decision that `--yes` makes. `who` keeps apart the keys of roles that work side by side.
    """
    shown = shown or Shown()
    if work and work.commit != work.base:
        shown = shown.model_copy(update={"base": work.base, "commit": work.commit})
    if at.update:
        drop = "Rejecting it with no reason drops the update and leaves the branch unchanged."
        text = f"{text.rstrip()}\nThis is about the update onto {at.update.name}. {drop}"
    decision = LAPSED
    while decision == LAPSED:
        # A steering command must not bypass the question whether an effect happened. The effect could then
        # happen twice.
        key = at.key(f"{who}?{kind}") if shown.in_doubt else at.begin(f"{who}?{kind}")
        asked = _asked(at.run, key, kind, at.task_id, text, shown)
        if at.is_superseded and not shown.in_doubt:  # the item may have raced with the command
            at.run.ledger.record(Decided(item=asked.item.id, decision=LAPSED))
        decision = _decision(at.run, asked, None if at.needs_person else with_yes)
    at.attempt.lacks_hand_commits |= decision.after_hand_commits
    if work and decision.by == "person" and decision.text:
        work.rounds = Rounds()
    was_taken_as_yes = asked.item.id in at.run.state.rejections_taken_as_yes
    match decision.choice:
        case Choice.APPROVE | Choice.RETRY:
            return Approved()
        case Choice.EDIT:
            return Approved(edit=decision.text)
        case Choice.ANSWER:
            return Answered(decision.text)
        case Choice.REJECT if was_taken_as_yes and kind is ItemKind.STUCK:
            return Answered(decision.text)
        case Choice.REJECT if was_taken_as_yes and at.step == keys.START:
            return Approved()
        case Choice.REJECT if decision.text:
            return Rejected(decision.text)
        case Choice.REJECT:
            first_line = text.splitlines()[0] if text.strip() else kind
            raise Failed(decision.explain(f"rejected: {first_line}"))
        case Choice.EXPIRE:
            raise Failed(f"nobody decided in time: {headline(text)}")


def ask_approval(at: Cursor, work: Work, text: str, shown: Shown | None = None) -> Outcome:
    """Ask a person to approve the work, and show any waiver that the work relies on."""
    shown = shown or Shown()
    shown = shown.model_copy(update={"warnings": [*shown.warnings, *filter(None, [work.waivers.in_use])]})
    outcome = ask(at, work, ItemKind.APPROVAL, text, shown, with_yes=Decision(choice=Choice.APPROVE))
    work.passed.approval |= isinstance(outcome, Approved)
    return outcome


def ask_to_start(at: Cursor, work: Work, kind: ItemKind, text: str, who: str = "") -> None:
    """Ask whether the step may start. A rejection raises `Returned`, which goes to an earlier step."""
    match ask(at, work, kind, text, Shown(no_author=not at.has_author), who=who):
        case Approved():
            return
        case Rejected(reason) | Answered(reason):
            raise Returned(reason)


def ask_for_rounds(
    at: Cursor,
    work: Work,
    text: str,
    advice: str = ANSWER_WITH_HINT,
    policy: Policy | None = None,
    who: str = "",
) -> Outcome:
    """Report the work as stuck, and ask a person for more rounds. Their reply goes into later prompts.

    Unless the failure policy is `ask`, this raises `GaveUp` instead, without the `advice` on how to answer.
    """
    if (policy or at.on_stuck) is not Policy.ASK:
        raise GaveUp(text)
    outcome = ask(at, work, ItemKind.STUCK, f"{text.rstrip()}\n{advice}".rstrip(), who=who)
    match outcome:
        case Answered(said) | Rejected(said):
            at.guidance.append(said)
        case Approved():
            pass
    return outcome


def ask_to_continue(at: Cursor, work: Work, text: str) -> None:
    """Ask whether to continue past a problem that no role can fix. A rejection fails the task or the run."""
    match ask(at, work, ItemKind.STUCK, text):
        case Approved():
            return
        case Answered(said):
            at.guidance.append(said)
        case Rejected(reason):
            raise Failed(f"{headline(text, 300)}\nA person chose not to continue: {reason}")


def block_run(
    run: Run, key: str, kind: ItemKind, text: str, failure: str, shown: Shown | None = None
) -> None:
    """Block the whole run until a person lets it continue. A rejection fails the run with `failure`."""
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
    """The event that asks for this decision.

    An item that is already recorded under the key keeps its id and text, so messages can be reworded.
    """
    id_ = digest(run.id, key, text, length=8)
    expires_at = shown.expires_s and time.time() + shown.expires_s
    new = Item(id=id_, kind=kind, task=task, text=plain(text), expires_at=expires_at, **shown.model_dump())
    return Asked(key=key, item=run.state.asked.get(key, new))


def _decision(run: Run, asked: Asked, with_yes: Decision | None = None) -> Decision:
    """Record the item, and return its decision. Raises `Waiting` if there is none yet."""
    ledger, item = run.ledger, asked.item
    if item.expires_at and item.expires_at < time.time():
        ledger.record(Decided(item=item.id, decision=Decision(choice=Choice.EXPIRE, by="the clock")))
    if with_yes and run.state.started.yes and asked.key not in run.state.asked:
        # Both events go in one transaction, so that no reader sees the item waiting.
        decided = Decided(item=item.id, decision=with_yes.model_copy(update={"by": "--yes"}))
        ledger.record_together([asked, decided])
    ledger.record(asked)
    if item.id not in run.state.decided:
        run.check_deadline()
        run.progress.awaited.add(item.id)
        raise Waiting(item.id)
    return run.state.decided[item.id].decision
