"""Runs that an earlier release wrote have a review too."""

from pathlib import Path

import pytest
from stored.fixture import restored

from crewline.runs.project import Project
from crewline.web.routes.review import ROUTES
from crewline.web.site import Site

STORED = Path(__file__).parents[1] / "stored" / "14b3cb8"


@pytest.mark.parametrize("name", ["feature-killed-in-the-review-of-the-branch", "tasks-waiting-for-a-waiver"])
def test_each_task_of_a_stored_run_shows_its_rounds_and_its_diff(shop, name):
    with restored(shop, STORED / name):
        project = Project.at(shop.root)
        view = project.view(None)
        worked_on = [id_ for id_ in view.tasks if id_ in view.work]
        assert worked_on
        for task in worked_on:
            page = ROUTES.pages["/review"](Site(project, "token"), {"run": view.id, "task": task})
            assert 'class="rv-rounds"' in page and 'data-side="new"' in page
