"""A run as the JSON that `--json` prints. `model/run_json.py` describes each field."""

from datetime import UTC, datetime

from pydantic import JsonValue

from crewline.journal.state import RunView
from crewline.model.decisions import Item
from crewline.reports.advice import branch_of
from crewline.reports.criteria import own_criteria


def item_document(item: Item) -> dict[str, JsonValue]:
    """A waiting item as JSON. Optional fields that are empty are left out."""
    until = item.expires_at and datetime.fromtimestamp(item.expires_at, UTC).isoformat(timespec="seconds")
    optional: dict[str, JsonValue] = {
        "recommendation": item.recommendation,
        "base": item.base,
        "commit": item.commit,
        "sources": [*item.sources],
        "warnings": [*item.warnings],
        "expires_at": until,
    }
    given = {name: value for name, value in optional.items() if value}
    return {"id": item.id, "kind": item.kind, "task": item.task, "text": item.text, **given}


def run_document(view: RunView) -> dict[str, JsonValue]:
    paused = view.paused_until
    tasks: list[JsonValue] = []
    for id_, (state, reason) in view.task_states().items():
        task = view.tasks[id_]
        tasks.append(
            {
                "id": id_,
                "title": task.row.title,
                "state": state,
                "evidence": task.end.evidence if task.end else None,
                "commit": task.end.commit if task.end else None,
                "reason": reason,
                "criteria": [each.as_json() for each in own_criteria(task)],
            }
        )
    return {
        "schema_version": 1,
        "run": view.id,
        "workflow": view.started.workflow,
        "state": view.state,
        "reason": view.stopped.reason if view.stopped else None,
        "branch": branch_of(view),
        "pull_request": view.pulls.get(None),
        "cost_usd": view.cost_usd,
        "tokens": view.spent_tokens or None,
        "warnings": [*view.warnings],
        "degraded": [*view.degraded],
        "effects": [
            {"step": each.step, "key": each.effect.key, "state": each.state} for each in view.effects
        ],
        "paused_until": paused.isoformat(timespec="seconds") if paused else None,
        "waiting": [item_document(item) for item in view.waiting],
        "tasks": tasks,
    }
