"""Steering a run whose jobs are on a worker, from the driver's machine and from another."""

from pathlib import Path

from harness import until
from moves import ASKS, fail, held


def test_calls_on_a_worker_are_ended_with_their_edits_and_an_ended_run_reopens(shop, site):
    site.worker()
    site.ready()
    shop.settings(parallel=1)
    shop.tasks(a=[], b=[], c=[])
    edits = {name: f"touch half-{name}.txt {shop.stage}/{name}; {held(shop, 'never')}" for name in "ab"}
    shop.script(
        "developer",
        a=[{"sh": f"test -e half-a.txt || {{ {edits['a']}; }}; touch a.txt"}],
        b=[{"sh": edits["b"]}],
        c=[ASKS, {"write": {"c.txt": "c"}}],
    )
    other = site.machine()
    with shop.driving() as driver:
        until((shop.stage / "a").exists, 120)
        run = other.status().run
        other.says("tell", run, "a", "Hurry", "--now")
        until((shop.stage / "b").exists, 120)
        driver.kill()  # the worker goes on with the call
    folder = Path(other.crewline("take", run, "b").stdout.strip())
    assert (folder / "half-b.txt").exists()
    (folder / "b.txt").write_text("Mine")
    other.says("give", run, "b")

    assert fail(shop, shop.resume(), "c").states == {"a": "done", "b": "done", "c": "failed"}
    other.says("retry", run)
    other.says("add", run, "Build d", "--id", "d")
    done = other.resume()
    assert (done.state, other.landed(done)[-4:]) == ("done", [f"Build {id_}" for id_ in "abcd"])
    assert {"half-a.txt", "a.txt", "half-b.txt", "b.txt", "half.txt", "d.txt"} <= set(
        other.files(done.branch)
    )
    assert [call["task"] for call in shop.calls()] == list("aabccd")
    assert "Hurry" in shop.calls()[1]["prompt"]
