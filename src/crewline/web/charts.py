"""Lays out the task graph, the timeline and the chart of costs."""

import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from graphlib import TopologicalSorter

from crewline.journal.parts.jobs import JobView, total_cost
from crewline.journal.state import RunView
from crewline.model.states import TaskState

MOST_NODES = 40
MOST_LANES = 30
WIDTH, HEIGHT = 190, 50
_GAP_X, _GAP_Y = 46, 14


@dataclass(frozen=True)
class Graph:
    places: dict[str, tuple[int, int]]
    edges: list[str]
    """The lines between tasks, as SVG paths."""
    width: int
    height: int


def graph(view: RunView) -> Graph | None:
    """The task graph, with a column for each depth of dependency.

    None if there are too many tasks, or none.
    """
    if not 0 < len(view.tasks) <= MOST_NODES:
        return None
    needs = {
        id_: [each for each in task.row.depends_on if each in view.tasks] for id_, task in view.tasks.items()
    }
    depth: dict[str, int] = {}
    for id_ in TopologicalSorter(needs).static_order():
        depth[id_] = 1 + max((depth[each] for each in needs[id_]), default=-1)
    rows, places = Counter[int](), {}
    for id_ in needs:
        places[id_] = (1 + depth[id_] * (WIDTH + _GAP_X), 1 + rows[depth[id_]] * (HEIGHT + _GAP_Y))
        rows[depth[id_]] += 1
    edges = []
    for id_, (x, y) in places.items():
        for left, top in (places[each] for each in needs[id_]):
            start, end, bend = top + HEIGHT // 2, y + HEIGHT // 2, x - _GAP_X // 2
            edges.append(f"M{left + WIDTH} {start} H{x - _GAP_X} C{bend} {start} {bend} {end} {x} {end}")
    return Graph(
        places, edges, len(rows) * (WIDTH + _GAP_X) - _GAP_X + 2, max(rows.values()) * (HEIGHT + _GAP_Y)
    )


def timeline(view: RunView) -> dict[str, list[tuple[JobView, float, float]]]:
    """Each job's start and length in percent. Times when nothing ran are cut out.

    There is a lane for each of the latest tasks, and for every task that failed or is waiting.
    """
    lanes: dict[str, list[JobView]] = defaultdict(list)
    for job in view.jobs.values():
        lanes[job.task or (job.label if job.prompt else "checks")].append(job)
    troubled = {
        id_
        for id_, (state, _) in view.task_states().items()
        if state in (TaskState.FAILED, TaskState.WAITING)
    }
    latest = sorted(lanes, key=lambda name: lanes[name][-1].started)[-MOST_LANES:]
    shown = {name: jobs for name, jobs in lanes.items() if name in troubled or name in latest}
    spans, idle, reached, now = {}, 0.0, 0.0, time.time()
    for job in sorted((job for jobs in shown.values() for job in jobs), key=lambda job: job.started):
        idle += max(0, job.started - reached)
        reached = max(reached, job.ended or now)
        spans[job.key] = (job.started - idle, (job.ended or now) - job.started)
    scale = 100 / max(reached - idle, 0.001)
    return {
        name: [(job, spans[job.key][0] * scale, max(spans[job.key][1] * scale, 0.4)) for job in jobs]
        for name, jobs in lanes.items()
        if name in shown
    }


def full_date(at: float) -> str:
    """A date with its year and time zone, for a report that is read elsewhere or later."""
    return f"{datetime.fromtimestamp(at).astimezone():%d %b %Y, %H:%M %Z}"


def costs(view: RunView) -> list[tuple[str, int, float | None]]:
    """Each role with its calls and its cost, the most expensive first."""
    rows = [(role, len(jobs), total_cost(jobs)) for role, jobs in view.calls_by_role().items()]
    return sorted(rows, key=lambda row: (-(row[2] or 0), -row[1]))
