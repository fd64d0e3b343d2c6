"""Task lists in the checkout: those that are missing, and the warning about tasks that a list sets aside."""

import json
from pathlib import Path

import pytest

from crewline.model.workflow import TasksStep, Workflow
from crewline.runs.project import Project
from crewline.runs.set_aside import set_aside
from crewline.runs.task_sources import tasks_at

WORKFLOW = Workflow(steps=[TasksStep(id="build", tasks="{{ input }}")])
STATUSES = enumerate(("pending", "deferred", "cancelled", "done"), start=1)


@pytest.mark.scripted
@pytest.mark.parametrize("path", ["tasks", "tasks/a.md"])
def test_tasks_that_a_sparse_checkout_leaves_out_get_the_command_that_adds_them(shop, path):
    shop.tasks(a=[])
    shop.git("sparse-checkout", "set", ".ai")
    assert "git sparse-checkout add tasks" in shop.says("run", "tasks", path, code=2)
    assert "sparse" not in shop.says("run", "tasks", "task", code=2)
    shop.git("sparse-checkout", "add", "tasks")
    assert shop.run("tasks", path).state == "done"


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
