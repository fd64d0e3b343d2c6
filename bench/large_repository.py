"""How long a task waits for its workspace in a repository of very many files."""

import contextlib
import json
import sqlite3
import statistics
from itertools import pairwise

from figures import Figures, Options, Ratio
from project import Project, independent

CHAIN = 5
STAMP = 'date +%s.%N > "$CREWLINE_TASK.started"'


def first_times(project: Project, kind: str, **fields: str) -> dict[str, float]:
    """When each task first had such an event."""
    with contextlib.closing(sqlite3.connect(project.root / ".git/crewline/journal.sqlite")) as journal:
        rows = journal.execute("SELECT at, data FROM events WHERE type = ? ORDER BY seq DESC", [kind])
        events = [(at, json.loads(data)) for at, data in rows]
    return {event["task"]: at for at, event in events if fields.items() <= event.items()}


def workspace(options: Options) -> Figures:
    files, ids = options.count(50_000), list(independent(CHAIN))
    chain = {ids[0]: []} | {id_: [before] for before, id_ in pairwise(ids)}
    project = Project(options.folder, chain, STAMP)
    project.commit({f"src/{n // 100}/{n}.txt": f"This is file {n}.\n" * 20 for n in range(files)})
    project.git("gc", "-q")
    whole = project.run()
    branch = project.outcome["branch"]
    began = {id_: float(project.git("show", f"{branch}:{id_}.started")) for id_ in ids}
    jobs, landed = first_times(project, "job_started", label="developer"), first_times(project, "task_ended")
    ready = [began[id_] - jobs[id_] for id_ in ids[1:]]
    gap = statistics.median(began[id_] - landed[before] for before, id_ in pairwise(ids))
    # Each is kept, since removing so many files would keep the disk busy during the next.
    copies = (str(project.home / f"copy-{number}") for number in range(options.rounds))
    [fresh] = options.medians(lambda: project.seconds("git", "worktree", "add", "-qd", next(copies), branch))
    yield f"a chain of {CHAIN} tasks in {files} files took {whole:.1f} s"
    yield Ratio("the first workspace / a fresh checkout", began[ids[0]] - jobs[ids[0]], fresh)
    yield Ratio("a later one, the median / a fresh checkout", statistics.median(ready), fresh, 0.25, True)
    yield Ratio("a later one, the slowest / a fresh checkout", max(ready), fresh)
    yield Ratio("a landing to the next agent / a fresh checkout", gap, fresh)
