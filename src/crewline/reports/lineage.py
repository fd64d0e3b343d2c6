"""Where a step's result came from: its exact input, prompt, output and versions."""

import json
from typing import Any

from crewline.journal.state import RunView
from crewline.model import events, keys
from crewline.model.base import digest
from crewline.reports.own_events import own_events


def lineage(view: RunView, name: str | None) -> list[dict[str, Any]]:
    """The record of each job that `name` picks: a job's key, a task or a step. None picks all jobs.

    For a job that a replay copied, the record is that of the run which really ran it.
    """
    journal = view.journal
    whole = journal.read(view.id)
    logged = [each.event for each in whole]
    roles = json.loads(journal.get(view.started.frozen))["crew"]["roles"]
    jobs = {event.key: event for event in logged if isinstance(event, events.JobStarted)}
    own_keys = {each.event.key for each in own_events(whole) if isinstance(each.event, events.JobStarted)}
    source = view.started.replays
    copied = {each["key"]: each for each in lineage(_view(view, source), name)} if source else {}
    found = []
    for key, job in jobs.items():
        if not (name is None or name == job.task or keys.is_in(key, name)):
            continue
        if key not in own_keys and key in copied:
            found.append(copied[key])
            continue
        job_input = json.loads(journal.get(job.job)) if job.job else {}
        role = roles.get(job.label) if job.prompt else None
        versions = {
            "crewline": view.started.version or None,
            "format": events.FORMAT_VERSION,
            "backend": job.backend,
            "model": job.model,
            "role_prompt": digest(role["prompt"]) if role else None,
            "commit": job_input.get("commit"),
        }
        prompt = journal.get(job.prompt) if job.prompt else None
        about = {"run": view.id, "key": key, "task": job.task, "versions": versions}
        found.append(about | {"input": job_input, "prompt": prompt, "output": view.checkpoints.get(key)})
    return found


def records(view: RunView, step: str) -> dict[str, Any]:
    """What a step with no job recorded, such as an approval or a written file, by checkpoint key."""
    found: dict[str, Any] = {}
    for logged in view.journal.read(view.id):
        match event := logged.event:
            case events.StepFinished() if keys.is_in(event.key, step):
                found[event.key] = event.value
            case events.Effected() if keys.is_in(event.key, step):
                found[event.key] = event.model_dump(mode="json", include={"state", "effect"})
            case events.Asked() if keys.is_in(event.key, step):
                decided = view.decided.get(event.item.id)
                decision = decided.decision.model_dump(mode="json") if decided else None
                found[event.key] = {"item": event.item.model_dump(mode="json"), "decision": decision}
    return found


def _view(view: RunView, run: str) -> RunView:
    other = RunView(view.journal, run)
    other.refresh()
    return other
