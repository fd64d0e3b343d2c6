"""Runs the gates on the branch's final head, in a new workspace where no leftover file can help them pass."""

from crewline.engine.asking import block_run
from crewline.engine.attempts import with_attempts
from crewline.engine.context import Cursor, Run, Work
from crewline.engine.proving.lost_tests import tests_lost_outside_paths
from crewline.engine.proving.runner import RecordingRunner
from crewline.model import keys
from crewline.model.decisions import ItemKind
from crewline.model.text import last_lines, some
from crewline.process.threads import blocking
from crewline.proof.gates import run_and_assess
from crewline.proof.hidden import failures
from crewline.proof.inventory import listed


async def check_head(at: Cursor) -> None:
    """Return once the branch's current head has passed the gates. A person is asked while it is red."""
    run, branch = at.run, at.run.branch.name
    head = await blocking(run.read_head)
    if rewritten := await blocking(_rewritten_tasks, run, head):
        run.ledger.warn(
            f"{branch} was rewritten by hand: it lacks the commit that {some(rewritten)} landed as."
        )
    while run.progress.crews[-1].settings.gates and head != run.state.base:
        commit = await with_attempts(at, Work.on(head), at.head)
        key = at.key("gates")
        at.follow_crew(key)
        if commit != head and await blocking(_is_before_update, run, commit):
            continue
        if red := await _what_is_red(at.run, key, commit):
            text = f"{red}\nCommit a fix to {branch} if it needs one. Then answer to run the gates again."
            block_run(run, keys.under(key, "stuck"), ItemKind.STUCK, text, failure=red.partition("\n")[0])
        elif commit == head:
            await _block_if_tests_are_lost(at.run, key, commit)
            head = await blocking(run.read_head)  # a person may have moved it while the gates ran
            if commit == head:
                return


async def _block_if_tests_are_lost(run: Run, key: str, commit: str) -> None:
    if lost := await blocking(tests_lost_outside_paths, run, key, commit):
        problem = f"tests no longer run or pass, after a change outside their gate's `paths`: {listed(lost)}."
        advice = f"Commit a fix to {run.branch.name} and answer. To accept losing these tests, just answer."
        block_run(run, keys.under(key, "lost"), ItemKind.STUCK, f"{problem}\n{advice}", failure=problem)


def _rewritten_tasks(run: Run, head: str) -> list[str]:
    """The landed tasks whose commits the head lacks. Their work may have changed since it was proven."""
    repo = run.repo
    present = set(repo.git.text("rev-list", head, f"^{run.state.started.base}").split())
    return [
        end.task
        for end in run.state.ended_tasks.values()
        if end.commit
        and end.commit not in present
        and not (repo.objects.id_of(end.commit) and repo.contains(head, end.commit))
    ]


def _is_before_update(run: Run, commit: str) -> bool:
    """Whether an update has replaced this commit, so that its gates no longer matter."""
    return bool(run.state.updates) and not run.repo.contains(commit, run.state.base)


async def _what_is_red(run: Run, key: str, commit: str) -> str | None:
    """A description of the first thing that fails on the commit, or None."""
    runner, warnings = RecordingRunner(run, None, key, run.state.base, fresh=True), list[str]()
    outcome, red, _ = await run_and_assess(runner, run.settings, commit, run.settings.gates, warnings)
    for warning in warnings:
        run.ledger.warn(warning)
    for ran in red.red[:1]:
        said = f"in a fresh workspace, {ran.name} {ran.verdict} on the branch's head."
        return f"{said}\n{last_lines(ran.tail, 15)}"
    if run.frozen.hidden_tests:
        hidden = await RecordingRunner(run, None, key, commit).baseline(hidden=True)
        if names := failures(runner, hidden, outcome):
            return f"hidden tests fail on the branch's head: {some(names)}."
    return None
