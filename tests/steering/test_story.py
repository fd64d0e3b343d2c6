"""One run on cachetools meets every kind of steering, and its driver is killed after each command."""

import sys
from collections import Counter
from pathlib import Path

import pytest
import real_project
from harness import until
from moves import held
from real_project import FUNCTIONS, files_of, only, suite_in_a_clone

pytestmark = pytest.mark.timeout(600)

GATE = f'PYTHONPATH=src {sys.executable} -m pytest {only("lru", *FUNCTIONS)} --junitxml="$CREWLINE_JUNIT"'
NOTE = "Mention it in the changelog"
OURS, THEIRS = "- Add room().", "- Fix a typo."


def builds(name, **more):
    return {"write": files_of(name), **more}


def script(shop):
    def stalls(name):
        return f"touch {shop.stage}/{name}; {held(shop, f'after-{name}')}"

    wrong = {path: text.replace("1 - ", "2 - ") for path, text in files_of("used").items()}
    asks = {"status": "blocked", "question": "Round it?"}
    logged = f"grep -q 'Add room' CHANGELOG.rst || sed -i '1i {OURS}' CHANGELOG.rst"
    shop.script(
        "developer",
        room=[builds("room", sh=f"{stalls('room')}; {logged}")],
        legacy=[{"write": {"legacy.txt": "half"}, "sh": stalls("legacy")}],
        used=[{"write": wrong, "sh": stalls("used")}],
        percent=[{"result": asks}, builds("percent", sh=stalls("percent"))],
        gauge=[builds("gauge", sh=stalls("gauge"))],
        **{"": [{"sh": f"{stalls('update')}; sed -i -E '/^(<{{7}} |={{7}}$|>{{7}} )/d' CHANGELOG.rst"}]},
    )
    shop.script("code-reviewer", used=[{"sh": stalls("review")}])


def killed(shop, at, *command, start=("resume",)):
    """Drives until an agent stalls at this point, gives the command, and kills the driver."""
    with shop.driving(*start) as driver:
        until(lambda: (shop.stage / at).exists() or driver.poll() is not None, 200)
        assert driver.poll() is None, shop.says("log")
        said = command and shop.crewline(command[0], shop.status().run, *command[1:])
        driver.kill()
    assert not said or said.returncode == 0, said.stderr
    until(lambda: not shop.processes(), 15)
    (shop.stage / f"after-{at}").touch()
    return said


def test_the_branch_ends_green_and_merges_cleanly_with_one_commit_per_task(shop):
    real_project.unpack(shop)
    shop.settings(gates=[{"name": "test", "run": GATE}], review=["code-reviewer"], parallel=1)
    shop.tasks(room=[], legacy=["room"], used=["room"], percent=["used"])
    script(shop)

    killed(shop, "room", "tell", "room", NOTE, start=("run", "tasks", "tasks"))
    run = shop.status().run
    killed(shop, "legacy", "skip", "legacy")
    folder = Path(killed(shop, "used", "take", "used").stdout.strip())
    code = folder / real_project.PACKAGE / "used.py"
    code.write_text(code.read_text().replace("2 - ", "1 - "))
    shop.says("give", run, "used")
    killed(shop, "review")

    shop.says("reject", run, shop.resume().item["id"])
    assert shop.resume().state == "failed"
    shop.says("retry", run, "percent")
    killed(shop, "percent")
    assert shop.resume().state == "done"
    shop.says("add", run, "Draw a gauge", "--id", "gauge")
    killed(shop, "gauge")
    assert shop.resume().state == "done"

    shop.commit({"CHANGELOG.rst": f"{THEIRS}\n{(shop.root / 'CHANGELOG.rst').read_text()}"})
    assert f"crewline update {run}" in shop.says("status")
    shop.says("update", run)
    killed(shop, "update")
    done = shop.resume()

    assert (done.code, done.task("legacy")["state"]) == (0, "skipped")
    landed = [task for task in done.tasks if task["state"] == "done"]
    assert [(task["id"], task["evidence"]) for task in landed] == [
        (id_, "proven") for id_ in ("percent", "room", "used", "gauge")
    ]
    assert set(shop.git("rev-list", f"HEAD..{done.branch}").split()) == {task["commit"] for task in landed}
    shop.git("merge-base", "--is-ancestor", "HEAD", done.branch)
    assert set(shop.read(done.branch, "CHANGELOG.rst").splitlines()[:2]) == {OURS, THEIRS}
    passed = suite_in_a_clone(shop, done.branch)
    assert {"test_room", "test_used", "test_percent", "test_gauge"} <= set(passed) and len(passed) > 200

    assert all(NOTE in call["prompt"] for call in shop.calls(task="room")[1:])
    assert len(shop.calls("developer", "used")) == 1
    finished = Counter((call["role"], call["task"], call["attempt"]) for call in shop.calls(log="finished"))
    assert max(finished.values()) == 1
    log, report = shop.says("log"), shop.says("report")
    for words in (
        NOTE,
        "skipped by a person",
        "taken over",
        "handed back",
        "retry",
        "added by",
        "update onto",
    ):
        assert words in log and words in report
