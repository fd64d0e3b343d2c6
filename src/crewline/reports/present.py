"""The present state in words: what a live run is doing, and what has become of a run's branch."""

import time
from datetime import datetime

from crewline.journal.parts.jobs import JobView
from crewline.journal.state import RunView
from crewline.model import keys
from crewline.model.standing import Relation, Standing
from crewline.model.states import RunState
from crewline.reports.wording import counted, duration, moment, step_label


def activities(view: RunView) -> list[str]:
    """What the run is doing, a line for each job or wait. Empty unless a process is driving the run."""
    if view.state is not RunState.RUNNING:
        return []
    found = []
    if view.is_cancelled:
        found.append("cancelling.")
    elif view.steering.is_paused:
        found.append(
            "pausing: the running calls finish, and no new ones start. To continue afterwards: "
            f"crewline resume {view.id}"
        )
    if pause := view.backend_pause:
        found.append(
            f"{pause.backend} is paused until {moment(pause.until)} ({pause.reason}). "
            "The run then continues by itself."
        )
    busy = [job for job in view.jobs.values() if not job.ended]
    found += map(_job_text, busy)
    found += [f"{id_} is landing." for id_ in view.steering.claims]
    idle = view.open_tasks - {job.task for job in busy} - {item.task for item in view.waiting}
    found += [f"{id_} waits for its pull request: {url}" for id_, url in view.pulls.items() if id_ in idle]
    return found or [f"between steps, since {_since(view.last_at)}"]


def _job_text(job: JobView) -> str:
    what = f"{job.label} is working" if job.prompt else f"running {job.label}"
    return f"{what} on {job.task or _place(job.key)}, since {_since(job.started)}"


def _place(key: str) -> str:
    if keys.is_baseline(key):
        return "the base"
    return (
        "the branch's head" if keys.is_in(key, keys.HEAD) else f"the step {step_label(keys.step_name(key))}"
    )


def _since(at: float) -> str:
    return f"{datetime.fromtimestamp(at):%H:%M:%S} ({duration(max(time.time() - at, 0))})"


def standing_text(view: RunView, standing: Standing) -> str:
    """Whether the branch was merged, renamed or deleted, or its base branch has moved. May be empty.

    A conflict needs a person, so `needs_of` reports it.
    """
    sentences = []
    if standing.relation is Relation.MERGED:
        sentences.append(
            f"{'The branch' if view.state.ended else 'What has landed'} is merged into {standing.home}."
        )
    elif standing.relation is Relation.BEHIND:
        moved = counted(standing.behind, "commit")
        sentences.append(
            f"{standing.home} has moved by {moved}, and the run's branch still merges with it cleanly."
        )
    if standing.branch and standing.branch != view.started.branch:
        sentences.append(f"{view.started.branch} was renamed to {standing.branch}.")
    elif standing.is_gone:
        sentences.append("The run's branch is not in this repository.")
    return " ".join(sentences)
