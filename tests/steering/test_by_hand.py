"""`take` and `give`: a person's work passes the same proof and reviews as an agent's."""

from pathlib import Path

import pytest
from harness import until
from moves import ASKS, BROKEN, FINDING, MEND, counts, fail, held
from own_workflows import workflow

pytestmark = pytest.mark.scripted


def take(shop, run, task):
    done = shop.crewline("take", run, task)
    assert done.returncode == 0, done.stderr
    [folder] = done.stdout.splitlines()
    return Path(folder)


def stuck(shop, **settings):
    shop.settings(review=["code-reviewer"], limits={"fix_rounds": 0}, **settings)
    shop.tasks(a=[], b=["a"])
    shop.script("developer", a=[BROKEN, MEND])
    return shop.run()


@pytest.mark.real_jobs
def test_the_folder_is_set_up_and_its_files_land_with_no_call_of_the_developer(shop):
    run = stuck(shop, setup="touch ready.ignored")
    folder = take(shop, run.run, "a")
    assert {"half.txt", "broken", "ready.ignored"} <= {each.name for each in folder.iterdir()}
    assert (shop.resume().item["kind"], shop.status().states["a"]) == ("taken", "waiting")
    assert "crewline give" in shop.says("reject", run.run, code=2)
    (folder / "broken").unlink()
    assert take(shop, run.run, "a") == folder and not (folder / "broken").exists()
    shop.says("give", run.run, "a", cwd=folder)
    done = shop.resume()
    assert (shop.landed(done), counts(shop, "a")) == (
        ["Build a", "Build b"],
        {"developer": 1, "code-reviewer": 1},
    )
    (folder / "afterthought.txt").write_text("Mine")
    ref = next(word for word in shop.says("clean").split() if word.startswith("refs/crewline/found"))
    assert shop.read(ref, "afterthought.txt") == "Mine" and not folder.exists()


@pytest.mark.parametrize("flaw", ["gate", "review"])
def test_given_work_that_fails_goes_to_the_developer(shop, flaw):
    shop.script("code-reviewer", a=[FINDING, {}] if flaw == "review" else [{}])
    run = stuck(shop)
    folder = take(shop, run.run, "a")
    (folder / "mine.txt").write_text("Mine")
    if flaw == "review":
        (folder / "broken").unlink()
    shop.says("give", run.run, "a")
    shop.says("answer", run.run, shop.resume().item["id"], "Go on")
    assert {"mine.txt", "mended.txt"} <= set(shop.files(shop.resume().branch))


def test_work_that_is_given_after_the_reviews_is_reviewed_and_approved_again(shop):
    shop.settings(review=["code-reviewer"])
    each = [{"id": "code", "agent": "developer", "until": ["reviews"]}, {"id": "ok", "approve": "Good?"}]
    workflow(shop, {"id": "t", "tasks": [{"id": "a"}], "each": each})
    run = shop.run("w")
    (take(shop, run.run, "a") / "mine.txt").write_text("Mine")
    shop.says("give", run.run, "a")
    shop.says("approve", run.run, shop.resume().item["id"])
    while shop.resume().waiting:
        shop.says("approve", run.run)
    assert "+Mine" in shop.calls("code-reviewer")[1]["prompt"]
    assert (shop.status().state, counts(shop)) == ("done", {"developer": 1, "code-reviewer": 2})


def test_a_protected_file_needs_a_waiver_from_a_person_too(shop):
    shop.settings(protect=["secret.txt"], limits={"fix_rounds": 0})
    shop.tasks(a=[])
    shop.script("developer", a=[ASKS])
    run = fail(shop, shop.run(), "a")
    (take(shop, run.run, "a") / "secret.txt").write_text("Mine")
    shop.says("give", run.run, "a")
    assert shop.resume().item["kind"] == "waiver"


@pytest.mark.parametrize("driver_is", ["live", "killed"])
def test_the_folder_has_the_edits_of_a_call_that_was_under_way(shop, driver_is):
    shop.script(
        "developer", fix=[{"write": {"half.txt": "half"}, "sh": f"touch {shop.stage}/edited; {held(shop)}"}]
    )
    with shop.driving("run", "fix", "Build it") as driver:
        until((shop.stage / "edited").exists)
        if driver_is == "killed":
            driver.kill()
            driver.wait()
        folder = take(shop, shop.status().run, "fix")
    assert (folder / "half.txt").read_text() == "half"
    (folder / "half.txt").write_text("whole")
    shop.says("give", shop.status().run, "fix")
    assert (shop.read(shop.resume().branch, "half.txt"), len(shop.calls())) == ("whole", 1)


def test_a_task_that_has_not_started_is_given_from_a_branch(shop):
    run = stuck(shop)
    shop.git("switch", "-qc", "mine")
    shop.commit({"b.txt": "Mine"})
    shop.git("switch", "-q", "trunk")
    assert "nothing" in shop.says("give", run.run, "b", "--from", "nothing", code=2)
    assert "crewline take" in shop.says("give", run.run, "b", code=2)
    shop.says("give", run.run, "b", "--from", "mine")
    shop.says("answer", run.run, "Go on")
    done = shop.resume()
    assert (shop.read(done.branch, "b.txt"), counts(shop, "b")) == ("Mine", {"code-reviewer": 1})


def commit_to_the_branch(shop, run):
    shop.git("switch", "-q", run.branch)
    shop.commit({"mine.txt": "Mine"})
    shop.git("switch", "-q", "trunk")
    shop.settings(review=["code-reviewer"], limits={"fix_rounds": 0})


def test_a_commit_on_the_branch_is_seen_by_the_developer_and_give_is_offered(shop):
    run = stuck(shop)
    commit_to_the_branch(shop, run)
    shop.script("developer", a=[BROKEN, {"sh": "rm broken; cp mine.txt seen.txt"}])
    assert f"crewline give {run.run} a --from {run.branch}" in shop.says("answer", run.run, "I did it")
    assert shop.read(shop.resume().branch, "seen.txt") == "Mine"


def test_a_commit_on_the_branch_lands_as_the_task_once_it_is_given(shop):
    run = stuck(shop)
    commit_to_the_branch(shop, run)
    shop.says("give", run.run, "a", "--from", run.branch)
    done = shop.resume()
    assert (shop.landed(done), counts(shop, "a")) == (
        ["Build a", "Build b"],
        {"developer": 1, "code-reviewer": 1},
    )
    assert "mine.txt" in shop.files(done.branch) and "half.txt" not in shop.files(done.branch)


def test_commits_that_were_taken_off_the_branch_and_never_land_are_a_warning(shop):
    run = stuck(shop)
    commit_to_the_branch(shop, run)
    mine = shop.git("rev-parse", "--short=12", run.branch)
    shop.says("give", run.run, "a", "--from", run.branch)
    shop.says("skip", run.run, "a")
    assert any(mine in warning for warning in shop.resume().warnings)


def test_edits_that_were_never_given_are_pointed_out(shop):
    run = stuck(shop)
    folder = take(shop, run.run, "a")
    (folder / "mine.txt").write_text("Mine")
    assert "only in its folder" in shop.says("skip", run.run, "a")
    assert f"earlier folder: {folder}" in shop.says("take", run.run, "a")
