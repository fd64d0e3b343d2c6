"""A run as the JSON that `--json` prints. Scripts rely on it: add fields, and never change one."""

from pydantic import JsonValue

from crewline.reports.view import RunView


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
            }
        )
    return {
        "schema_version": 1,
        "run": view.id,
        "workflow": view.started.workflow,
        "state": view.state,
        "reason": view.stopped.reason if view.stopped else None,
        "branch": view.started.branch,
        "cost_usd": view.cost_usd,
        "warnings": [*view.warnings],
        "degraded": [],
        "paused_until": paused.isoformat(timespec="seconds") if paused else None,
        "waiting": [{"id": i.id, "kind": i.kind, "task": i.task, "text": i.text} for i in view.waiting],
        "tasks": tasks,
    }
