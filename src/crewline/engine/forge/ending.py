"""The last pull request, which carries the run's report and is a person's to merge."""

import re

from crewline.engine.context import Cursor
from crewline.engine.forge import branch
from crewline.engine.forge.last_pull import propose, report_on_revised
from crewline.engine.forge.pulls import Proposal
from crewline.engine.proving.head import check_head
from crewline.journal.state import RunView
from crewline.model.errors import Fault
from crewline.model.events import DriveStopped
from crewline.model.habits import GitSettings
from crewline.model.states import RunState
from crewline.model.text import headline
from crewline.process.threads import blocking
from crewline.reports.markdown import report


async def finish_on_forge(at: Cursor) -> None:
    """Only a head that has passed the gates is pushed."""
    run, target = at.run, at.run.frozen.target
    assert target
    for _ in range(10):
        await branch.take_in(run)
        await check_head(at)
        if run.queue.head == run.state.base:
            run.ledger.warn("nothing changed, so nothing was pushed.", until_landing=True)
            return
        if await branch.push(run):
            break
    else:
        raise Fault(f"{branch.name(run)} keeps moving on the forge.")
    as_done = RunView(run.state.journal, run.id)
    as_done.refresh()
    as_done.stopped = DriveStopped(state=RunState.DONE)
    landed = [task.row for task in as_done.tasks.values() if task.end and task.end.commit]
    if target.revises:
        handled = f"<!-- crewline-handled:{' '.join(row.id for row in landed)} -->"
        await report_on_revised(run, target.revises, handled, report(as_done))
    elif target.ends_with_pull:
        wanted = Proposal(
            forge=run.link.upstream,
            branch=branch.name(run),
            base=target.base_branch or target.default_branch,
            title=await blocking(_only_subject, at) or _title(at, [row.title for row in landed]),
            ours=f"For #{run.progress.spec_issue[0]}." if run.progress.spec_issue else "",
            theirs=report(as_done),
            fork=target.place.repo if target.upstream else "",
            is_draft=target.is_draft or run.settings.forge.draft,
        )
        await propose(run, wanted)


def _only_subject(at: Cursor) -> str:
    """A squash makes the title a commit's subject. So where a team words those, one commit gives its own."""
    run = at.run
    if run.settings.git.subject == GitSettings().subject or len(run.state.landed_commits) != 1:
        return ""
    subject = run.repo.git.text(
        "log", "-1", "--no-show-signature", "--format=%s", run.state.landed_commits[0]
    )
    return "" if run.progress.spec_issue else re.sub(r" \([\w./-]*[#!]\d+\)$", "", subject)


def _title(at: Cursor, tasks: list[str]) -> str:
    """From the spec's issue, or else the spec, the tasks or the run's input."""
    issue, specs = at.run.progress.spec_issue, [each.text for each in at.run.state.documents if each.criteria]
    more = f", and {len(tasks) - 1} more" if len(tasks) > 1 else ""
    about = issue[1] if issue else specs[-1] if specs else tasks[0] + more if tasks else ""
    return headline(about or at.frame.input).lstrip("# ") or f"Run {at.run.id}"
