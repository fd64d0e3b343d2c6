"""The one loop of the language: a role works until its checks pass."""

from dataclasses import replace

from crewline.engine.checks import objections
from crewline.engine.failures import call
from crewline.engine.planning import covers, is_sound
from crewline.engine.prompts import Request
from crewline.engine.results import Result, completed
from crewline.engine.saving import save
from crewline.engine.scope import Scope
from crewline.model.casting import promoted
from crewline.model.checks import AgentCheck, Check, CheckBase, CoversCheck, GateCheck
from crewline.model.contracts import Contract
from crewline.model.decisions import Choice, Decision, ItemKind, Shown
from crewline.model.events import SentBack
from crewline.model.proof import PERSON, Objection
from crewline.model.syntax.templates import render
from crewline.model.text import headline
from crewline.model.workflow import AgentStep
from crewline.process.threads import blocking

_MOST_STANDSTILL = 2


async def work_until(scope: Scope, step: AgentStep) -> Result:
    own = _request(scope, step.agent, render(step.prompt, scope.values()))
    own = replace(own, require=step.require, policy=step.on_failure)
    requests, result = [] if step.check_first and not scope.objections else [own], Result()
    while True:
        before, again = (scope.commit, dict(result)), bool(scope.objections)
        for request in requests:
            latest = await _work(scope, request)
            if request is own:
                result = latest
                await store(scope, step, result)
            else:  # a mender's account of one file is not that of the change
                scope.summary = str(result.get("summary") or scope.summary)
        moved = scope.commit != before[0] or (own.contract != Contract.WORK and _differs(result, before[1]))
        scope.rounds.standstill = scope.rounds.standstill + 1 if again and not moved else 0
        check, found = await _first_no(scope, step, own, result)
        if not found:
            for check in step.until:  # the next step's document is another matter for the same reviewer
                scope.rounds.sent_back.pop(check.agent if isinstance(check, AgentCheck) else "", None)
            scope.objections, scope.reviews = [], {}
            scope.accounts += [scope.summary] if scope.task and result.get("status") == "done" else []
            return result
        send_back(scope, found)
        requests = await _menders(scope, check, own)


def _differs(result: Result, before: Result) -> bool:
    return result.get("text", result) != before.get("text", before)


async def store(scope: Scope, step: AgentStep, result: Result) -> None:
    """Into the work, where gates see it. It lands only once the checks pass."""
    if path := render(step.save, scope.values()).strip():
        result["path"] = await save(scope, path, str(result.get("text", "")))
    if scope.task is None and isinstance(text := result.get("text"), str):
        scope.summary = f"Write {path}" if path else f"Record what goes with: {headline(text).lstrip('# ')}"


async def _first_no(
    scope: Scope, step: AgentStep, own: Request, result: Result
) -> tuple[Check | None, list[Objection]]:
    if own.contract == Contract.PLAN and result and (found := is_sound(scope, result)):
        return None, found
    for check in step.until:
        text = result.get("text")
        if found := await objections(scope, check, own, result):
            return check, found
        if result.get("text") != text:  # a person's edit. It is theirs to drop a criterion
            await store(scope, step, result)
            for each in step.until:
                for gap in covers(scope, each.covers, result) if isinstance(each, CoversCheck) else []:
                    scope.run.ledger.warn(f"in the plan as a person edited it, {gap.text}")
    return None, []


async def _menders(scope: Scope, check: Check | None, own: Request) -> list[Request]:
    mend = check.mend if isinstance(check, CheckBase) else None
    request = _request(scope, mend, "") if mend and mend != own.role.name else own
    if not (isinstance(check, GateCheck) and check.per_file):
        return [request]
    output = "\n".join(
        scope.run.ledger.journal.get(log) for each in scope.objections for log in each.logs.values()
    )
    changed = await blocking(scope.run.repo.changed, scope.base, scope.commit)
    # By its name alone, since tools shorten long paths.
    files = [path for path in changed if path.rpartition("/")[2] in output]
    return [replace(request, only_file=path) for path in files] or [request]


def send_back(scope: Scope, found: list[Objection]) -> None:
    """Returns if the role may try again."""
    scope.objections, rounds = found, scope.rounds
    for each in found:
        key = scope.key(f"back/{each.source}")
        scope.run.ledger.record(SentBack(key=key, task=scope.task_id, source=each.source, text=each.text))
        rounds.sent_back[each.source] += each.source != PERSON
    if scope.task and any(
        each.source != PERSON and not each.source.startswith("the merge") for each in found
    ):
        scope.tier = promoted(scope.tier)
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


async def _work(scope: Scope, request: Request) -> Result:
    """Call the role until it says that it has finished."""
    idle, heard = 0, len(scope.guidance)
    while True:
        outcome = await call(scope, request)
        result = outcome.result or {}
        status, summary = result.get("status"), str(result.get("summary") or "")
        if request.contract == Contract.WORK:
            scope.summary = summary or scope.summary
        if request.contract in scope.run.frozen.crew.contracts:  # its `status` means nothing to us
            status = None
        if status in ("blocked", "ask"):
            _question(scope, str(result.get("question") or summary or "It gave no reason."), result)
        elif status != "progress":
            result = completed(request.contract, result, scope.guidance[heard:])
            scope.drafts[f"{scope.step}/{request.role.name}"] = result
            return result
        elif (idle := idle + 1 if outcome.commit == outcome.read else 0) >= _MOST_STANDSTILL:
            scope.stuck(f"{request.role.name} reported progress twice, and changed nothing.\n{summary}")
            idle = 0


def _question(scope: Scope, question: str, result: Result) -> None:
    advice = result.get("recommendation") if result.get("status") == "ask" else None
    auto = Decision(choice=Choice.ANSWER, text=str(advice)) if advice else None
    text = question + (f"\nRecommended: {advice}" if advice else "")
    answer = scope.ask(
        ItemKind.QUESTION, text, auto, shown=Shown(recommendation=str(advice) if advice else None)
    )
    scope.guidance.append(f"Q: {text}\nA: {answer.text}")
