"""Commands that come just before one of the driver's writes, so that the driver has not seen them."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from moves import ASKS

from crewline.journal.journal import Journal
from crewline.model.events import Asked, Claimed, DriveStarted, JobStarted
from crewline.runs.project import Project
from crewline.runs.steering.by_hand import take
from crewline.runs.steering.commands import pause
from crewline.runs.steering.record import Helm

pytestmark = pytest.mark.scripted


@pytest.fixture
def just_before(shop, monkeypatch):
    """Has a command given once, as the driver is about to write an event of some kind."""

    def arrange(kind, command, key=""):
        append, due = Journal.append, [command]

        def late_append(journal, run, *events):
            if due and isinstance(events[0], kind) and getattr(events[0], "key", "").endswith(key):
                project = Project.at(shop.root)
                with ThreadPoolExecutor() as elsewhere:  # outside the driver's event loop
                    elsewhere.submit(due.pop(), Helm(project, project.view(run))).result()
            return append(journal, run, *events)

        monkeypatch.setattr(Journal, "append", late_append)

    return arrange


def test_a_pause_holds_though_the_driver_was_just_starting(shop, just_before):
    shop.tasks(a=[])
    just_before(DriveStarted, pause)
    assert (shop.run().state, shop.calls()) == ("interrupted", [])
    assert shop.resume().state == "done"


def test_a_taken_task_does_not_show_what_it_was_just_about_to_ask(shop, just_before):
    shop.tasks(a=[])
    shop.script("developer", a=[ASKS])
    just_before(Asked, lambda helm: take(helm, "a"))
    assert [item["kind"] for item in shop.run().waiting] == ["taken"]


@pytest.mark.parametrize("kind, key", [(JobStarted, "developer#1"), (Claimed, "land#1")])
def test_gates_that_a_pause_held_back_are_those_of_the_new_crew(shop, just_before, kind, key):
    def settings(name):
        shop.settings(review=["code-reviewer"], gates=[{"name": name, "run": f"touch {shop.stage}/{name}"}])

    settings("old")
    shop.tasks(a=[])
    just_before(kind, pause, key)
    assert shop.run().state == "interrupted"
    (shop.stage / "old").unlink()
    settings("new")
    assert shop.resume("--current-crew").state == "done"
    assert not (shop.stage / "old").exists()
