"""Records the usage of calls that were cut off when their driver stopped, so that the budget counts it."""

import asyncio

from crewline.jobs.agent_call import AgentCall
from crewline.journal.state import RunView
from crewline.model.events import CutOff
from crewline.model.jobs import AgentJob
from crewline.runs.project import Project
from crewline.workspace.pool import Pool


def count_cut_off_calls(project: Project, view: RunView) -> None:
    """Record what each unfinished call has used. The caller must hold the run's lock.

    A worker's call continues without a driver, and reports its own usage.
    """
    journal = project.journal
    view.refresh()
    for job in [] if project.is_shared else list(view.jobs.values()):
        if job.prompt and job.given and not (job.finished or job.cut_off):
            agent_job = AgentJob.model_validate_json(journal.get(job.given))
            usage = asyncio.run(AgentCall(agent_job, Pool(project.repo), journal).usage_so_far())
            if usage.tokens or usage.cost_usd:
                journal.append(view.id, CutOff(key=job.key, usage=usage))
    view.refresh()
