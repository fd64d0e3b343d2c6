"""The warning about tasks that a list sets aside."""

import json
from pathlib import Path

import pytest

from crewline.model.workflow import TasksStep, Workflow
from crewline.runs.project import Project
from crewline.runs.task_sources import set_aside, tasks_at

WORKFLOW = Workflow(steps=[TasksStep(id="build", tasks="{{ input }}")])
STATUSES = enumerate(("pending", "deferred", "cancelled", "done"), start=1)


@pytest.mark.parametrize(
    ("name", "text", "named"),
    [
        ("TODO.md", "- [ ] T1 One\n- [~] T2 Two\n", ["T2"]),
        ("tasks.json", json.dumps({"tasks": [{"id": n, "status": word} for n, word in STATUSES]}), ["2, 3"]),
        ("TODO.md", "- [ ] 2. A heading\n- [ ] 2.1 Its work\n", []),
        ("a.md", "# A", []),
    ],
    ids=["checklist", "Task Master", "heading", "own format"],
)
def test_tasks_that_are_set_aside_are_named(shop, monkeypatch, name, text, named):
    shop.commit({name: text})
    monkeypatch.chdir(shop.root)
    project = Project.at()
    taken = {"build": tasks_at(project, project.repo.resolve("HEAD"), Path(name))}
    assert [each.partition("this run: ")[2] for each in set_aside(WORKFLOW, {"input": name}, taken)] == named
