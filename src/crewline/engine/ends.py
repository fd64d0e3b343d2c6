"""The gates at both ends of a run: on its base before anyone is paid, and on its head before it is done."""

import re
from fnmatch import fnmatch

from crewline.engine.gates import run_gates
from crewline.engine.merge_queue import tip
from crewline.engine.proving import Recorded
from crewline.engine.run import Run
from crewline.engine.scope import Scope
from crewline.engine.signals import Failed
from crewline.model.decisions import Choice, ItemKind
from crewline.model.errors import Fault
from crewline.model.jobs import GateRun
from crewline.model.settings import Gate
from crewline.model.text import last_lines, some, typed
from crewline.process.threads import blocking
from crewline.proof.gates import judge
from crewline.proof.hidden import check_collected, failures

_NOT_FOUND = 127
_NO_PROGRAM = re.compile(r"(\S+): (?:command )?not found")
_CACHES = re.compile(r"cache|\.log$|^\.coverage$|^\.DS_Store$|\.egg-info$")


async def check_base(scope: Scope) -> None:
    """A red gate is only reported, since the task may be to mend it; unless the workspace is the cause."""
    run, gates = scope.run, scope.run.settings.gates
    if not gates and not run.settings.setup:
        return
    while True:
        key = scope.key("gates")
        is_new = key not in run.ledger.results
        outcome = await run_gates(run, key, None, run.started.base, gates)
        if not outcome.setup_failed:
            break
        if is_new:
            ran = outcome.runs[0]
            raise Fault(
                f"`setup` {ran.verdict}, before any change.\n{last_lines(ran.tail, 15)}\n"
                "If the command itself is wrong, set `setup` in .ai/crewline.yaml and start a new run."
            )
    runner = Recorded(scope, key, run.started.base)
    runner.remember(run.started.base, outcome)
    if run.frozen.hidden_tests:
        check_collected(runner, outcome, await runner.baseline(hidden=True))
    for gate, ran in zip(gates, outcome.runs, strict=True):
        if ran.green:
            continue
        said = f"the gate {gate.name} is red before any change: it {ran.verdict}."
        tests = runner.inventory(ran)
        if run.settings.tolerate_base_failures and tests and tests.red and all(tests.red):
            run.ledger.warn(f"{said} Exactly these may go on failing: {some(tests.red)}.")
            continue
        if run.frozen.crew.gates_detected and not gate.is_test:
            _drop(run, gate)
            run.ledger.warn(
                f"{said} It was only detected, so this run goes without it. "
                f"To choose the gates, run `crewline init`.\n{last_lines(ran.tail, 8)}".strip()
            )
            continue
        lacking = await blocking(_lacking, scope, gate, ran)
        run.ledger.warn(
            f"{said} No task lands until it is green. If it needs ignored files or installed packages, "
            f"set `carry` or `setup` in .ai/crewline.yaml.\n{last_lines(ran.tail, 8)}".strip()
        )
        question = f"{scope.path}{scope.step}/lacks/{gate.name}"
        if question in run.ledger.asked or (is_new and lacking):
            text = (
                f"{said} It seems to need {some(lacking)}, which a clean workspace lacks.\n"
                "No agent was called. Set `carry` or `setup` in .ai/crewline.yaml and start a new run, "
                "or answer to go on anyway."
            )
            if run.ask(question, ItemKind.STUCK, None, text).choice is Choice.REJECT:
                raise Failed(said)


def _drop(run: Run, gate: Gate) -> None:
    """Each resume replays the base's recorded outcome, and so drops the same gates."""
    settings = run.settings.model_copy(
        update={"gates": [each for each in run.settings.gates if each != gate]}
    )
    crew = run.frozen.crew.model_copy(update={"settings": settings})
    run.frozen = run.frozen.model_copy(update={"crew": crew})


def _lacking(scope: Scope, gate: Gate, ran: GateRun) -> list[str]:
    """What only the checkout has, among the names that the gate or its output mention."""
    run, command = scope.run, typed(gate.run)
    scripts = (run.repo.read(run.started.base, word) for word in re.findall(r"[\w./-]+\.\w+", command)[:5])
    evidence = "\n".join([command, ran.tail, *(each.decode(errors="replace") for each in scripts if each)])
    evidence = re.sub(r"Cannot find (module|package) '(?![./])", "node_modules ", evidence)
    programs = _NO_PROGRAM.findall(ran.tail) or command.split()[:1]
    found = [
        f"the program {name}" for name in programs[:1] if ran.exit_code == _NOT_FOUND and "/" not in name
    ]
    for path in run.repo.ignored():
        name = path.rstrip("/")
        if _CACHES.search(name) or any(fnmatch(name, glob.rstrip("/")) for glob in run.settings.carry):
            continue
        if path.endswith("/") and run.settings.setup:  # `setup` may well have made its own
            continue
        # A plain word, such as "build", counts only where it is used as a folder.
        spelled = re.escape(name if re.search(r"[._/]", name) else path)
        if re.search(rf"(?<![\w/.])(\./)?{spelled}((?<=/)|(?!\w))", evidence):
            found.append(name)
    return found


async def check_head(scope: Scope) -> None:
    """In a new workspace, so that nothing that an earlier `setup` or gate left behind can help."""
    run, gates = scope.run, scope.run.settings.gates
    run.head = await blocking(tip, run)
    for task in [each for each in run.ledger.ended_tasks.values() if each.commit][-1:]:
        if not await blocking(run.repo.contains, run.head, task.commit):
            run.ledger.warn(
                f"{run.started.branch} was rewritten by hand: it lacks the commit of {task.task}."
            )
    while gates and run.head != run.started.base:
        await scope.start_from_head()
        key = scope.key("gates")
        if not (red := await _red_at_head(scope, key)):
            if scope.commit == run.head:
                return
            continue
        text = f"{red}\nAnswer to try again, after committing a mend to {run.started.branch} if it needs one."
        if run.ask(f"{key}/stuck", ItemKind.STUCK, None, text).choice is Choice.REJECT:
            raise Failed(red.partition("\n")[0])


async def _red_at_head(scope: Scope, key: str) -> str | None:
    run, warnings = scope.run, list[str]()
    runner = Recorded(scope, key, run.started.base, fresh=True)
    outcome, red = await judge(runner, run.settings, scope.commit, run.settings.gates, warnings)
    for warning in warnings:
        run.ledger.warn(warning)
    for ran in red.red[:1]:
        said = f"in a fresh workspace, {ran.name} {ran.verdict} on the branch's head."
        return f"{said}\n{last_lines(ran.tail, 15)}"
    if run.frozen.hidden_tests:
        hidden = await Recorded(scope, key, scope.commit).baseline(hidden=True)
        if names := failures(runner, hidden, outcome):
            return f"hidden tests fail on the branch's head: {some(names)}."
    return None
