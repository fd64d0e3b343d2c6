"""The one loop of the language: a role works until its checks pass."""

from pydantic import JsonValue

from crewline.engine.checks import objections
from crewline.engine.failures import call
from crewline.engine.prompts import Request
from crewline.engine.scope import Scope
from crewline.model.contracts import Contract
from crewline.model.decisions import Choice, Decision, ItemKind
from crewline.model.events import SentBack
from crewline.model.proof import PERSON, Objection
from crewline.model.templates import render
from crewline.model.workflow import AgentStep, CheckBase

_MOST_STANDSTILL = 2


async def work_until(scope: Scope, step: AgentStep) -> dict[str, JsonValue]:
    own = _request(scope, step.agent, render(step.prompt, scope.values()))
    request, result = own, dict[str, JsonValue]()
    while True:
        before = scope.commit, result
        again = bool(scope.objections)
        latest = await _work(scope, request)
        result = latest if request is own else result
        moved = scope.commit != before[0] or (own.contract is not Contract.WORK and result != before[1])
        scope.rounds.standstill = scope.rounds.standstill + 1 if again and not moved else 0
        for check in step.until:
            if found := await objections(scope, check, own, result):
                send_back(scope, found)
                mend = check.mend if isinstance(check, CheckBase) else None
                request = _request(scope, mend, "") if mend and mend != step.agent else own
                break
        else:
            scope.objections = []
            return result


def send_back(scope: Scope, found: list[Objection]) -> None:
    """Returns if the role may try again."""
    scope.objections, rounds = found, scope.rounds
    for each in found:
        key = scope.key(f"back/{each.source}")
        scope.run.ledger.record(SentBack(key=key, task=scope.task_id, source=each.source, text=each.text))
        rounds.sent_back[each.source] += each.source != PERSON
    most = scope.run.settings.limits.fix_rounds
    if spent := [each for each in found if rounds.sent_back[each.source] > most]:
        scope.stuck(
            "\n\n".join(each.text for each in spent) + f"\n\nIt is out of rounds (fix_rounds: {most})."
        )
    elif rounds.standstill >= _MOST_STANDSTILL:
        scope.stuck("\n\n".join(each.text for each in found) + "\n\nThe last two rounds made no progress.")


def _request(scope: Scope, name: str, prompt: str) -> Request:
    role = scope.run.frozen.crew.roles[name]
    return Request(role, role.contract or Contract.WORK, prompt)


async def _work(scope: Scope, request: Request) -> dict[str, JsonValue]:
    """Call the role until it says that it has finished."""
    idle = 0
    while True:
        outcome = await call(scope, request)
        result = outcome.result or {}
        status, summary = result.get("status"), str(result.get("summary") or "")
        if request.contract is Contract.WORK:
            scope.summary = summary or scope.summary
        if status in ("blocked", "ask"):
            _question(scope, str(result.get("question") or summary or "It gave no reason."), result)
        elif status != "progress":
            scope.drafts[f"{scope.step}/{request.role.name}"] = result
            return result
        elif (idle := idle + 1 if outcome.commit == outcome.read else 0) >= _MOST_STANDSTILL:
            scope.stuck(f"{request.role.name} reported progress twice, and changed nothing.\n{summary}")
            idle = 0


def _question(scope: Scope, question: str, result: dict[str, JsonValue]) -> None:
    advice = result.get("recommendation") if result.get("status") == "ask" else None
    auto = Decision(choice=Choice.ANSWER, text=str(advice)) if advice else None
    answer = scope.ask(ItemKind.QUESTION, question + (f"\nRecommended: {advice}" if advice else ""), auto)
    scope.guidance.append(f"Q: {question}\nA: {answer.text}")
