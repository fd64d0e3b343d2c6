"""The checks of an `until`."""

import asyncio

from pydantic import JsonValue

from crewline.engine.candidates import merge_and_prove
from crewline.engine.failures import call
from crewline.engine.fixers import fixed
from crewline.engine.gates import run_gates
from crewline.engine.prompts import Request, as_document
from crewline.engine.scope import Scope
from crewline.engine.steps.run import filled
from crewline.model.contracts import Contract, Review
from crewline.model.decisions import Choice, Decision, ItemKind
from crewline.model.proof import PERSON, Objection
from crewline.model.settings import Gate
from crewline.model.templates import render
from crewline.model.workflow import AgentCheck, ApproveCheck, Check, GateCheck, RunCheck
from crewline.proof.gates import red_gates


async def objections(
    scope: Scope, check: Check, asked: Request, result: dict[str, JsonValue]
) -> list[Objection]:
    match check:
        case "proof":
            return (await merge_and_prove(scope))[1]
        case "reviews":
            return await _reviews(scope, scope.run.settings.review, asked, result)
        case AgentCheck():
            return await _reviews(scope, [check.agent], asked, result)
        case GateCheck():
            return await _gates(scope, [gate for gate in scope.run.settings.gates if gate.name == check.gate])
        case RunCheck():
            return await _gates(scope, [Gate(name=f"{scope.step}-check", run=filled(check.run, scope))])
        case ApproveCheck():
            return approval(scope, render(check.approve, scope.values() | {"result": result}))


def approval(scope: Scope, text: str) -> list[Objection]:
    decision = scope.ask(ItemKind.APPROVAL, text, auto=Decision(choice=Choice.APPROVE))
    if decision.choice is Choice.APPROVE:
        return []
    scope.guidance.append(decision.text)
    return [Objection(source=PERSON, text=f"a person rejected it: {decision.text}")]


async def _gates(scope: Scope, gates: list[Gate], may_fix: bool = True) -> list[Objection]:
    outcome = await run_gates(scope.run, scope.key("gates"), scope.task_id, scope.commit, gates)
    found = red_gates(outcome, gates)
    return await _gates(scope, gates, may_fix=False) if may_fix and await fixed(scope, found) else found


async def _reviews(
    scope: Scope, names: list[str], asked: Request, result: dict[str, JsonValue]
) -> list[Objection]:
    document = as_document(asked.contract, result)
    roles = [scope.run.frozen.crew.roles[name] for name in names]
    requests = [Request(role, Contract.REVIEW, asked.prompt, True, document) for role in roles]
    # Each is awaited to its end, so that one that needs a person does not waste the other's call.
    outcomes = await asyncio.gather(*(call(scope, request) for request in requests), return_exceptions=True)
    found = []
    for name, outcome in zip(names, outcomes, strict=True):
        if isinstance(outcome, BaseException):
            raise outcome
        if serious := Review.model_validate(outcome.result).serious:
            text = "\n".join(str(finding)[:4000] for finding in serious[:30])
            scope.reviews[name] = text
            found.append(Objection(source=name, text=f"{name} found {text}"))
    return found
