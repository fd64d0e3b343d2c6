"""Effects happen once, are undone in reverse, and obey the workflow's autonomy."""

import pytest
from harness import until
from own_workflows import workflow

pytestmark = pytest.mark.slow
HOSTILE = """it's "$(touch hacked)" `touch hacked` {{ 7 * 7 }} ; -rf"""


@pytest.fixture
def world(shop):
    """`$W/log` is the outside world."""
    shop.env["W"], log = str(shop.stage), shop.stage / "log"
    log.touch()
    shop.log = lambda: log.read_text().splitlines()
    return shop


def effect(id_, then="", **more):
    return {"id": id_, "effect": f"echo {id_} >> $W/log; {then}", **more}


@pytest.mark.end_to_end
def test_text_stays_text_and_an_irreversible_effect_waits_even_with_yes(world):
    world.write({".ai/agents/writer.md": "---\ncontract: document\n---\nWrite."})
    world.script("writer", {"": [{"result": {"text": HOSTILE}}]})
    send = ["sh", "-c", '{ echo "$1"; cat; } >> $W/log', "sh", "{{ input }}"]
    workflow(
        world,
        {"id": "draft", "agent": "writer", "prompt": "{{ input }}"},
        {"id": "echo", "run": ["printf", "%s", "{{ steps.draft.text }}"]},
        {"id": "send", "effect": send, "stdin": "{{ steps.echo.output }}"},
    )
    waiting = world.run("w", HOSTILE, "--yes")
    assert (waiting.item["kind"], world.log()) == ("effect", [])
    world.says("approve", waiting.run)
    assert (world.resume().state, world.log()) == ("done", [HOSTILE, HOSTILE])
    assert HOSTILE in world.calls()[0]["prompt"]


def test_undo_runs_in_reverse_and_a_failed_one_is_loud(world):
    workflow(
        world,
        effect("a", undo="echo undo a >> $W/log"),
        effect("b", undo="echo undo b >> $W/log; echo no such post; false"),
        effect("c", "exit 1", undo="echo undo c >> $W/log"),
    )
    failed = world.run("w")
    assert world.log() == ["a", "b", "c", "undo b", "undo a"]
    assert failed.code == 1 and failed.reason.startswith("UNDO FAILED: b")
    assert "no such post" in failed.degraded[0]


@pytest.mark.parametrize(
    ("then", "more", "tries", "state"),
    [
        ("exit 75", {"retries": 1}, 2, "failed"),
        ("exit 75", {"check": "true"}, 1, "done"),
        ("sleep 9", {"check": "grep a $W/log", "timeout_s": 0.5}, 1, "done"),
        ("sleep 9", {"check": "no-such-program", "timeout_s": 0.5}, 1, "waiting"),
    ],
)
def test_only_transient_faults_are_retried_and_only_after_a_look(world, then, more, tries, state):
    workflow(world, effect("a", f"echo $CREWLINE_KEY >> $W/keys; {then}", reversible=True, **more))
    assert (world.run("w").state, len(world.log())) == (state, tries)
    assert len(set((world.stage / "keys").read_text().split())) == 1


@pytest.mark.parametrize(("decision", "times"), [(("approve",), 2), (("answer", "It did"), 1)])
def test_an_unknown_outcome_asks_a_person(world, decision, times):
    workflow(world, effect("a", "test -e $W/go || sleep 60", reversible=True))
    with world.driving("run", "w") as driver:
        until(world.log)
        driver.kill()
    waiting = world.resume()
    assert "Nobody knows" in waiting.item["text"]
    (world.stage / "go").touch()
    world.says(decision[0], waiting.run, *decision[1:])
    assert (world.resume().state, len(world.log())) == ("done", times)


@pytest.mark.parametrize(
    ("autonomy", "happened", "waits"),
    [
        ("manual", [], "approval"),
        ("shadow", [], None),
        ("draft", [], "effect"),
        ("reversible", ["a"], None),
        ("full", ["a"], "effect"),
    ],
)
def test_autonomy(world, autonomy, happened, waits):
    workflow(world, {"id": "look", "run": "true"}, effect("a", undo="true"), effect("b"), autonomy=autonomy)
    run = world.run("w", "--yes")
    assert (world.log(), run.item["kind"] if run.waiting else None) == (happened, waits)
    assert waits or run.effects[-1]["state"] == "recorded"


@pytest.mark.real_jobs
def test_stale_input_and_a_passed_deadline_stop_an_effect(world):
    first, slow = {"id": "news", "run": "echo news"}, {"id": "slow", "run": "sleep 1"}
    workflow(
        world,
        first,
        slow,
        effect("a", stdin="{{ steps.news.output }}", require={"fresh_s": 0.5}, undo="true"),
    )
    assert "stale" in world.run("w").reason
    workflow(world, slow | {"run": "sleep 60", "on_failure": "skip"}, effect("a", undo="true"), deadline_s=1)
    assert "deadline" in world.run("w").reason
    assert not world.log()
