"""GitHub Actions for the stand-in: which workflows an event starts, and how their jobs show themselves."""

import itertools
import re
from dataclasses import dataclass, field

from github_description import example
from ruamel.yaml import YAML

STARTER = """\
name: CI
on:
  push:
    branches: [ "trunk" ]
  pull_request:
    branches: [ "trunk" ]
jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - run: echo Hello
"""
"""The triggers of GitHub's starter workflow, whose default branch is `trunk` here."""

_WILDCARDS = {"**": ".*", "*": "[^/]*", "?": "?", "+": "+", "[": "[", "]": "]", "-": "-"}
_ids = itertools.count(8000)


@dataclass
class Run:
    commit: str
    name: str = "CI"
    event: str = "pull_request"
    conclusion: str | None = None
    """None until it has ended."""
    attempt: int = 1
    id: int = field(default_factory=lambda: next(_ids))
    jobs: list = field(default_factory=list)
    """Each is an id, a name and a conclusion."""
    to_come: list = field(default_factory=list)
    """For each later look, the jobs that it finds newly ended."""

    @property
    def suite(self):
        return self.id + 100_000

    def add(self, name, conclusion):
        self.jobs.append((next(_ids), name, conclusion))
        return self

    def advance(self):
        if self.to_come:
            for job in self.to_come.pop(0):
                self.add(*job)
            if not self.to_come:
                self.conclusion = "failure" if any(job[2] == "failure" for job in self.jobs) else "success"

    def shown(self):
        made = {"id": self.id, "name": self.name, "event": self.event, "head_sha": self.commit}
        made |= {"workflow_id": int.from_bytes(self.name.encode()), "run_attempt": self.attempt}
        made |= {"check_suite_id": self.suite, **_state(self.conclusion)}
        return example("workflow-run-paginated")["workflow_runs"][0] | made

    def shown_suite(self):
        model = example("check-suite-paginated")["check_suites"][0]
        app = model["app"] | {"slug": "github-actions"}
        return model | {"id": self.suite, "app": app, **_state(self.conclusion)}

    def shown_jobs(self):
        model = example("job-paginated")["jobs"][0] | {
            "run_id": self.id,
            "created_at": "2030-01-02T03:04:05Z",
        }
        return [model | {"id": id_, "name": name, **_state(end)} for id_, name, end in self.jobs]


class Actions:
    """Once a test sets `is_on`, the workflow files of a pull request's head decide which runs it gets."""

    def __init__(self, git):
        self.git, self.is_on, self.runs = git, False, []
        self.outcome = lambda commit, job: "success"
        self.gap = 4
        """For how many looks a job with `needs` stays unlisted after the others have ended."""
        self._seen = set()

    def add(self, commit, **more):
        self.runs.append(Run(commit, **more))
        return self.runs[-1]

    def of(self, commit):
        return [run for run in self.runs if run.commit == commit]

    def notice(self, commit, branch, base, events, needs_approval=False):
        """A pull request was opened with this head, or has moved to it."""
        if not self.is_on or (commit, base) in self._seen:
            return
        self._seen.add((commit, base))
        changed = self.git("diff", "--name-only", f"{base}...{commit}").splitlines()
        for path in self.git("ls-tree", "--name-only", commit, ".github/workflows/").splitlines():
            workflow = YAML(typ="safe").load(self.git("show", f"{commit}:{path}"))
            for event in events:
                if _starts(workflow["on"], event, branch if event == "push" else base, changed):
                    run = self.add(commit, name=workflow.get("name", path), event=event)
                    if needs_approval:
                        run.conclusion = "action_required"
                    else:
                        run.to_come = self._looks(commit, workflow["jobs"])

    def _looks(self, commit, jobs):
        first, later = [], []
        for key, job in jobs.items():
            name = job.get("name", key)
            (later if "needs" in job else first).append((name, self.outcome(commit, name)))
        if any(conclusion == "failure" for _, conclusion in first):
            later = [(name, "skipped") for name, _ in later]
        return [first, *[[]] * self.gap, later] if later else [first]


def _state(conclusion):
    return {"status": "completed" if conclusion else "in_progress", "conclusion": conclusion}


def _starts(on, event, branch, changed):
    if event not in ([on] if isinstance(on, str) else on):
        return False
    filters = (on[event] if isinstance(on, dict) else None) or {}
    if filters.keys() & {"tags", "tags-ignore"} and not filters.keys() & {"branches", "branches-ignore"}:
        return False
    return all(
        any(_matches(name, filters[key]) != key.endswith("-ignore") for name in names)
        for kind, names in (("branches", [branch]), ("paths", changed))
        for key in filters.keys() & {kind, f"{kind}-ignore"}
    )


def _matches(name, patterns):
    """The last pattern that matches decides, and one that starts with `!` excludes."""
    is_in = False
    for pattern in [patterns] if isinstance(patterns, str) else patterns:
        parts = re.findall(r"\*\*|.", pattern.removeprefix("!"))
        if re.fullmatch("".join(_WILDCARDS.get(part) or re.escape(part) for part in parts), name):
            is_in = not pattern.startswith("!")
    return is_in
