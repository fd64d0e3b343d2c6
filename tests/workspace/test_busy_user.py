"""What the user does to the repository and its folder during a run."""

import re
import shutil

import pytest
from harness import until
from moves import held

from crewline.git import commits
from crewline.git.command import GitError
from crewline.git.repository import Repository

HITL = {"mode": "hitl", "depends_on": ["a"]}


def prune(shop):
    return f"git -C {shop.root} reflog expire --expire=now --all && git -C {shop.root} gc -q --prune=now"


def finish(shop, run):
    """Approves the start and the landing of b."""
    while run.waiting and run.item["kind"] == "approval":
        shop.says("approve", run.run)
        run = shop.resume()
    return run


@pytest.fixture
def between(shop):
    """A run whose task a has landed, and whose task b has not begun."""
    shop.tasks(a=[], b=HITL)
    return shop.run()


def test_work_lands_though_every_job_is_met_by_a_prune(shop):
    shop.settings(gates=[{"name": "check", "run": prune(shop)}], parallel=1)
    shop.script("developer", {"*": [{"sh": f"echo x > $CREWLINE_TASK.txt; {prune(shop)}"}]})
    shop.tasks(a=[], b=[])
    done = shop.unchecked("run", "tasks", "tasks")
    assert (done.returncode, shop.landed(shop.status()), len(shop.calls())) == (0, ["Build a", "Build b"], 2)
    assert not shop.git("fsck", "--no-dangling")
    assert "_held" not in shop.git("for-each-ref")
    shop.git("gc", "--prune=now")
    shop.says("add", shop.status().run, "One more", "--id", "c")
    assert shop.unchecked("resume").returncode == 0


def test_files_that_are_pruned_before_their_commit_is_made_are_read_again(shop):
    """The filter runs while crewline reads the second file, when only its index names the first."""
    once = shop.stage / "once"
    alone = f"unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE; {prune(shop)}"
    shop.git("config", "filter.gc.clean", f"test -e {once} || (touch {once}; {alone}) >&2; cat")
    shop.commit({".gitattributes": "z.txt filter=gc\n"})
    shop.script("developer", a=[{"write": {"a.txt": "first", "z.txt": "second"}}])
    shop.tasks(a=[])
    assert shop.unchecked("run", "tasks", "tasks").returncode == 0 and once.exists()
    assert (shop.read(shop.status().branch, "a.txt"), len(shop.calls())) == ("first", 1)


def test_a_diff_of_a_tree_that_was_pruned_fails_and_does_not_hang(shop):
    repo = Repository.find(shop.root)
    tree = commits.edited(repo, "HEAD", {"new.txt": ("100644", commits.blob(repo, b"new"))})
    repo.objects.tree_of(tree)  # which is then remembered
    shop.git("gc", "--prune=now")
    with pytest.raises(GitError, match="not in this repository"):
        repo.changed("HEAD", tree)


def test_the_branch_is_not_moved_in_the_middle_of_a_rebase(shop, between):
    shop.git("-c", "sequence.editor=echo break >>", "rebase", "-i", "trunk", between.branch)
    run = finish(shop, between)
    assert f"is being rebased or bisected in {shop.root}" in run.item["text"]
    shop.git("rebase", "--abort")
    shop.git("switch", "trunk")
    assert shop.landed(shop.resume()) == ["Build a", "Build b"]


def test_a_reset_is_noticed_before_more_is_built_and_can_be_undone_after_a_prune(shop, between):
    shop.git("branch", "-f", between.branch, "trunk")
    shop.git("reflog", "expire", "--expire=now", "--all")
    shop.git("gc", "--prune=now")
    shop.says("approve", between.run)
    text = shop.resume().item["text"]
    assert "lacks work that had landed: a." in text and not shop.calls(task="b")
    assert shop.resume().item["text"] == text
    shop.git(*re.search(r"git (branch -f .*)", text)[1].split())
    assert shop.landed(finish(shop, shop.resume())) == ["Build a", "Build b"]


def test_a_person_may_let_the_run_go_on_without_what_they_took_off(shop, between):
    shop.git("branch", "-f", between.branch, "trunk")
    shop.says("approve", between.run)
    shop.resume()
    shop.says("answer", between.run, "I don't want a")
    run = finish(shop, shop.resume())
    assert (run.code, shop.landed(run)) == (0, ["Build b"])
    assert "lacks the work of a" in " ".join(run.warnings)


def test_a_reset_during_the_last_gates_is_no_done_run(shop):
    branch = "crewline/$CREWLINE_RUN"
    reset = f'test -n "$CREWLINE_TASK" -o ! -e a.txt || git -C {shop.root} branch -f {branch} trunk'
    shop.settings(gates=[{"name": "check", "run": reset}])
    shop.tasks(a=[])
    assert "lacks work that had landed: a." in shop.run().item["text"]


def test_a_commit_during_the_last_gates_is_gated_too(shop):
    theirs, once = shop.folder / "theirs", shop.stage / "once"
    commit = (
        f"touch {once}; git -C {shop.root} worktree add -q {theirs} crewline/$CREWLINE_RUN; cd {theirs}; "
        f"touch bad; git add bad; git commit -qm Bad; git -C {shop.root} worktree remove {theirs}"
    )
    check = f'test -n "$CREWLINE_TASK" -o ! -e a.txt -o -e {once} || ({commit}); test ! -e bad'
    shop.settings(gates=[{"name": "check", "run": check}])
    shop.tasks(a=[])
    assert shop.unchecked("run", "tasks", "tasks").returncode == 3
    assert "check failed with exit code 1 on the branch's head" in shop.status().item["text"]


def test_work_that_is_amended_away_is_named_though_more_has_landed_since(shop, between):
    shop.git("switch", between.branch)
    shop.git("rm", "a.txt")
    shop.git("commit", "--amend", "--no-edit")
    shop.git("switch", "trunk")
    run = finish(shop, between)
    assert run.code == 0 and "it lacks the commit that a landed as" in " ".join(run.warnings)


@pytest.mark.parametrize("how", ["rebased and amended", "squashed"])
def test_a_branch_that_was_rewritten_with_all_its_work_is_built_on(shop, between, how):
    shop.commit({"mine.txt": "mine"})
    shop.git("rebase", "trunk", between.branch)
    if how == "squashed":
        shop.git("reset", "--soft", "trunk")
        shop.git("commit", "-m", "All in one")
    else:
        shop.write({"a.txt": "better"})
        shop.git("commit", "-a", "--amend", "--no-edit")
    shop.git("switch", "trunk")
    run = finish(shop, between)
    assert run.code == 0 and {"a.txt", "b.txt", "mine.txt"} <= set(shop.files(run.branch))


def test_a_call_that_was_under_way_when_the_folder_was_renamed_is_not_made_again(shop):
    shop.script("developer", a=[{"write": {"a.txt": "a"}, "sh": held(shop)}])
    shop.tasks(a=[])
    driver, old = shop.start(("run", "tasks", "tasks"), shop.env, shop.folder / "log"), shop.root
    try:
        until(shop.calls)
        shop.root = old.rename(old.with_name("my store"))
    finally:
        (shop.stage / "go").touch()
        code = driver.wait(60)
    assert code and f"no longer at {old}." in shop.status().item["text"] and not old.exists()
    run = shop.status()
    for ref in (f"heads/{run.branch}", f"crewline/{run.run}/_held"):  # as when it meets the writing of a ref
        (shop.root / ".git" / "refs" / f"{ref}.lock").touch()
    run = shop.resume()
    assert (run.code, shop.read(run.branch, "a.txt"), len(shop.calls())) == (0, "a", 1)
    assert "README.md" in shop.files(run.branch)


def test_a_copy_of_the_repository_gets_workspaces_of_its_own(shop):
    shop.script("developer", a=[{"sh": f"pwd >> {shop.stage}/places; touch a.txt"}])
    shop.tasks(a=[])
    shop.run()
    shop.root = shutil.copytree(shop.root, shop.folder / "copy" / "shop")
    shop.run()
    assert len(set((shop.stage / "places").read_text().splitlines())) == 2
