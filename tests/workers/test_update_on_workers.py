"""`update` for a run whose branch is on the remote that machines share."""

from harness import until
from moves import held


def test_a_commit_that_only_one_clone_has_is_merged_by_a_driver_on_another(shop, site):
    site.worker()
    shop.commit({"list.txt": "old\n"})
    shop.git("push", "-q", "origin", "trunk")
    other = site.machine()
    other.commit({"list.txt": "theirs\n"})
    shop.tasks(a=[], b=["a"])
    moves = {"a": [{"write": {"list.txt": "ours\n"}}], "b": [{"write": {"b.txt": "b"}, "sh": held(shop)}]}
    shop.script("developer", moves | {"": [{"write": {"list.txt": "both\n"}}]})
    with shop.driving():
        run = until(lambda: shop.calls(task="b"), 120)[0]["run"]
        assert "conflict in list.txt" in other.says("update", run)
        (shop.stage / "go").touch()
    done = shop.status()
    assert (done.state, len(shop.calls()), shop.read(done.branch, "list.txt")) == ("done", 3, "both")
    assert site.tip(done.branch) == shop.git("rev-parse", done.branch)
    # The driver polls for commands, so b may land just before it sees this one.
    ours, theirs = shop.git("log", "--merges", "--format=%P", done.branch).split()
    assert ours in (done.task("a")["commit"], done.task("b")["commit"])
    assert theirs == other.git("rev-parse", "trunk")

    other.commit({"later.txt": "later\n"})
    other.says("update", run)
    assert other.resume().state == "done" and "later.txt" in other.files(done.branch)
    assert "later" not in site.machine().says("diff", run)
