"""Ends a run on the forge: pushes its branch, and opens the pull request that a person will merge."""

import re

from crewline.engine.context import Cursor
from crewline.engine.forge import branch
from crewline.engine.forge.last_pull import propose, report_on_revised
from crewline.engine.forge.pulls import PullSpec
from crewline.engine.proving.head import check_head
from crewline.journal.state import RunView
from crewline.model.events import DriveStopped
from crewline.model.habits import GitSettings
from crewline.model.states import RunState
from crewline.model.text import headline
from crewline.process.threads import blocking
from crewline.reports.markdown import report


async def finish_on_forge(at: Cursor) -> None:
    """Push the head once it has passed the gates, and publish the run's report."""
    run, target = at.run, at.run.frozen.target
    assert target
    for _ in range(branch.PUSH_TRIES):
        await branch.merge_from_forge(run)
        await check_head(at)
        if run.queue.head == run.state.base:
            run.ledger.warn("nothing changed, so nothing was pushed.", until_landing=True)
            return
        if await branch.push(run):
            break
    else:
        raise branch.keeps_moving(run)
    # The report describes the run as done, which it will be once the report is published.
    as_done = RunView(run.state.journal, run.id)
    as_done.refresh()
    as_done.stopped = DriveStopped(state=RunState.DONE)
    landed = [task.row for task in as_done.tasks.values() if task.end and task.end.commit]
    if target.revises:
        handled = f"<!-- crewline-handled:{' '.join(row.id for row in landed)} -->"
        await report_on_revised(run, target.revises, handled, report(as_done))
    elif target.ends_with_pull:
        wanted = PullSpec(
            forge=run.link.upstream,
            branch=branch.name(run),
            base=target.base_branch or target.default_branch,
            title=await blocking(_single_commit_subject, at) or _title(at, [row.title for row in landed]),
            own_text=f"For #{run.progress.spec_issue[0]}." if run.progress.spec_issue else "",
            agent_text=report(as_done),
            fork=target.place.repo if target.upstream else "",
            is_draft=target.is_draft or run.settings.forge.draft,
        )
        await propose(run, wanted)


def _single_commit_subject(at: Cursor) -> str:
    """The subject of the run's only commit, if `git.subject` is set. Otherwise empty.

    A squash merge turns the title into a commit subject, so the title should follow the team's style.
    """
    run = at.run
    if run.settings.git.subject == GitSettings().subject or len(run.state.landed_commits) != 1:
        return ""
    [commit] = run.state.landed_commits
    subject = run.repo.git.text("log", "-1", "--no-show-signature", "--format=%s", commit)
    return "" if run.progress.spec_issue else re.sub(r" \([\w./-]*[#!]\d+\)$", "", subject)


def _title(at: Cursor, tasks: list[str]) -> str:
    """The pull request's title: from the spec's issue, or else the spec, the tasks or the run's input."""
    issue, specs = at.run.progress.spec_issue, [each.text for each in at.run.state.documents if each.criteria]
    if issue:
        about = issue[1]
    elif specs:
        about = specs[-1]
    elif len(tasks) > 1:
        about = f"{tasks[0]}, and {len(tasks) - 1} more"
    else:
        about = tasks[0] if tasks else ""
    return headline(about or at.frame.input).lstrip("# ") or f"Run {at.run.id}"
