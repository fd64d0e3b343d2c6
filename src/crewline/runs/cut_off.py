"""Counts what calls had used when their driver stopped, whether or not the run ever gets back to them."""

import asyncio

from crewline.jobs.agent_call import AgentCall
from crewline.journal.state import RunView
from crewline.model.events import CutOff
from crewline.model.jobs import AgentJob
from crewline.runs.project import Project
from crewline.workspace.pool import Pool


def count_cut_off_calls(project: Project, view: RunView) -> None:
    """The caller holds the run's lock. A worker's call goes on without a driver, and reports by itself."""
    journal = project.journal
    view.refresh()
    for job in [] if project.is_shared else list(view.jobs.values()):
        if job.prompt and job.given and not (job.finished or job.cut_off):
            call = AgentCall(
                AgentJob.model_validate_json(journal.get(job.given)), Pool(project.repo), journal
            )
            usage = asyncio.run(call.usage_so_far())
            if usage.tokens or usage.cost_usd:
                journal.append(view.id, CutOff(key=job.key, usage=usage))
    view.refresh()
