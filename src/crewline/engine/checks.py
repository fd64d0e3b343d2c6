"""The checks of an `until`."""

import asyncio
from dataclasses import replace

from crewline.engine import planning
from crewline.engine.approvals import ask_approval, rejection
from crewline.engine.candidates import merge_and_prove
from crewline.engine.failures import call
from crewline.engine.fixers import fixed
from crewline.engine.gates import run_gates
from crewline.engine.policies import degrade
from crewline.engine.prompts import Request, as_document
from crewline.engine.results import Result, edited
from crewline.engine.scope import Scope
from crewline.engine.signals import GaveUp
from crewline.engine.steps.run import filled
from crewline.model.checks import AgentCheck, ApproveCheck, Check, CoversCheck, GateCheck, RunCheck, SizeCheck
from crewline.model.contracts import Contract, Review
from crewline.model.decisions import Choice
from crewline.model.policy import Policy
from crewline.model.proof import Objection
from crewline.model.settings import Gate
from crewline.model.syntax.templates import render
from crewline.process.threads import blocking
from crewline.proof.gates import red_gates


async def objections(scope: Scope, check: Check, asked: Request, result: Result) -> list[Objection]:
    """A person's edit, and what `covers` adds, go into `result`."""
    match check:
        case "proof":
            return (await merge_and_prove(scope))[1]
        case "reviews":
            return await _reviews(scope, scope.run.settings.review, asked, result, None)
        case "criteria":
            return planning.has_criteria(result)
        case "red":
            return await _red(scope)
        case CoversCheck():
            return planning.covers(scope, check.covers, result)
        case SizeCheck():
            return await blocking(_size, scope, check.max_lines)
        case AgentCheck():
            since = check.since and render(check.since, scope.values())
            return await _reviews(scope, [check.agent], asked, result, since)
        case GateCheck():
            return await _gates(scope, [gate for gate in scope.run.settings.gates if check.takes(gate.name)])
        case RunCheck():
            gate = Gate(name=f"{scope.step}-check", run=filled(check.run, scope))
            return await _gates(scope, [gate], render(check.stdin, await _values(scope, result)))
        case ApproveCheck():
            return await _approval(scope, check, result)


async def _values(scope: Scope, result: Result) -> dict[str, object]:
    changed = await blocking(scope.run.repo.changed, scope.base, scope.commit)
    return scope.values() | {"result": result, "changed": changed}


async def _approval(scope: Scope, check: ApproveCheck, result: Result) -> list[Objection]:
    values = await _values(scope, result)
    text = render(check.approve, values)
    if not text.strip() and not values["changed"]:
        return []
    decision = ask_approval(scope, text, result, check.expires_s)
    if decision.choice is Choice.EDIT:
        result.update(edited(result, decision.text, scope.landed))
    return rejection(scope, decision)


async def _gates(scope: Scope, gates: list[Gate], stdin: str = "", may_fix: bool = True) -> list[Objection]:
    if not gates:
        return []
    outcome = await run_gates(scope.run, scope.key("gates"), scope.task_id, scope.commit, gates, stdin=stdin)
    found = red_gates(outcome, gates)
    return await _gates(scope, gates, stdin, False) if may_fix and await fixed(scope, found) else found


async def _red(scope: Scope) -> list[Objection]:
    """Tests that come first must fail. They are then pinned, so that the code is made to fit them."""
    gates = scope.run.settings.test_gates
    written = await blocking(scope.run.repo.changed, scope.base, scope.commit)
    outcome = await run_gates(scope.run, scope.key("red"), scope.task_id, scope.commit, gates)
    if outcome.setup_failed:
        return red_gates(outcome, gates)
    if not written or (gates and not outcome.red):
        text = "no new test fails. Write tests of what is asked, which fail until it has been built."
        return [Objection(source="the tests-first check", text=text)]
    scope.pinned.update(written)
    return []


def _size(scope: Scope, most: int) -> list[Objection]:
    added = sum(1 for _ in scope.run.repo.added_lines(scope.base, scope.commit, [*scope.saved]))
    text = f"it adds {added} lines, and the most is {most}. Keep only what will still matter in a year."
    return [Objection(source="the size check", text=text)] if added > most else []


async def _review(scope: Scope, request: Request) -> Review:
    """An old review says nothing of this work, so `last_good` fails."""
    role = request.role
    try:
        return Review.model_validate((await call(scope, request)).result)
    except GaveUp as gave_up:
        if role.policy is Policy.SKIP:
            degrade(scope, role.policy, f"the review by {role.name} was skipped", str(gave_up), who=role.name)
            return Review(verdict="approve")
        if not role.fallback:
            raise
        degrade(
            scope,
            role.policy,
            f"{role.fallback} reviewed in place of {role.name}",
            str(gave_up),
            who=role.name,
        )
    stand_in = replace(request, role=scope.run.frozen.crew.roles[role.fallback], policy=Policy.ASK)
    return Review.model_validate((await call(scope, stand_in)).result)


async def _reviews(
    scope: Scope, names: list[str], asked: Request, result: Result, since: str | None
) -> list[Objection]:
    document = as_document(asked.contract, result)
    if not (document or scope.task) and since is None and scope.commit == scope.base:  # nothing to see
        return []
    roles = [scope.run.frozen.crew.roles[name] for name in names]
    requests = [Request(role, Contract.REVIEW, asked.prompt, True, document, since) for role in roles]
    # Each is awaited to its end, so that one that needs a person does not waste the other's call.
    outcomes = await asyncio.gather(
        *(_review(scope, request) for request in requests), return_exceptions=True
    )
    found = []
    for name, outcome in zip(names, outcomes, strict=True):
        if isinstance(outcome, BaseException):
            raise outcome
        if serious := outcome.serious:
            text = "\n".join(str(finding)[:4000] for finding in serious[:30])
            scope.reviews[name] = text
            found.append(Objection(source=name, text=f"{name} found {text}"))
    return found
