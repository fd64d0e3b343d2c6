"""A branch whose name a team chose, on a forge where others push too."""

import json

import fake_github
import pytest
from harness import Outcome

pytestmark = pytest.mark.scripted


@pytest.fixture
def hub(shop):
    own = shop.home / ".config" / "crewline"
    own.mkdir(parents=True)
    habits = {"branch": "feat/{{ slug }}", "subject": "feat: {{ task.title }}", "trailers": False}
    (own / "crewline.yaml").write_text(json.dumps({"git": habits}))
    with fake_github.running(shop.folder) as hub:
        hub.connect(shop)
        yield hub


def run(shop, *args):
    return Outcome(shop.unchecked(*args, "--json"))


def test_a_name_on_the_forge_is_taken_and_pull_requests_follow_the_habits(shop, hub):
    steps = [{"id": "build", "tasks": [{"id": "a", "title": "Export"}], "land": "pull_request"}]
    shop.write({".ai/workflows/w.yaml": json.dumps({"steps": steps})})
    hub.git("branch", "feat/it", "trunk")
    assert "on the forge" in shop.says("run", "w", "--pr", "--branch", "feat/it", code=2)
    done = run(shop, "run", "w", "It", "--pr")
    assert (done.code, done.branch, hub.tip("feat/it")) == (0, "feat/it-2", hub.tip("trunk")), done
    assert hub.git("log", "-1", "--format=%B", done.branch).strip() == "feat: Export (#1)\n\nDid a."
    assert [hub.issues[number]["title"] for number in hub.pulls] == ["feat: Export"] * 2


@pytest.mark.parametrize("pushed", ["a stranger's branch", "the run's own"])
def test_a_branch_that_appears_on_the_forge_meanwhile_is_used_only_if_it_is_the_run_s(shop, hub, pushed):
    steps = [{"id": "note", "write": "n.md", "text": "x"}, {"id": "wait", "approve": "Go on?"}]
    shop.write({".ai/workflows/w.yaml": json.dumps({"steps": steps})})
    waiting = run(shop, "run", "w", "It", "--pr")
    parent = waiting.branch if pushed == "the run's own" else "trunk"
    theirs = shop.git("commit-tree", "-p", parent, "-m", "Theirs", f"{parent}^{{tree}}")
    shop.git("push", "-q", str(hub.bare), f"{theirs}:refs/heads/feat/it")
    shop.says("approve", waiting.run)
    ended = run(shop, "resume")
    if pushed == "a stranger's branch":
        assert "not this run's" in ended.item["text"] and (hub.tip("feat/it"), hub.pulls) == (theirs, {})
        hub.git("branch", "-m", "feat/it", "feat/theirs")
        ended = run(shop, "resume")
    assert (ended.state, hub.tip("feat/it")) == ("done", shop.git("rev-parse", "feat/it")), ended
