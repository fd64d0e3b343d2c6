"""How a run's branch compares with the branch that it started from."""

import pytest

from crewline.runs.project import Project
from crewline.runs.standing import home_branch, standing_of

pytestmark = pytest.mark.scripted


def standing(shop):
    before, project = shop.checkout(), Project.at(shop.root)
    found = standing_of(project, project.view(None))
    assert shop.checkout() == before
    return found


def home(shop):
    project = Project.at(shop.root)
    return home_branch(project, project.view(None))


def built(shop, *options):
    shop.tasks(a={}, b=["a"])
    return shop.run("tasks", "tasks", *options).branch


def test_it_is_ahead_then_behind_then_conflicting(shop):
    branch = built(shop)
    found = standing(shop)
    assert (found.relation, found.branch, found.home) == ("ahead", branch, "trunk")
    shop.commit({"other.txt": ""})
    assert (standing(shop).relation, standing(shop).behind) == ("behind", 1)
    shop.commit({"a.txt": "mine\n"})
    assert (standing(shop).relation, standing(shop).conflicts) == ("conflicting", ("a.txt",))


@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
def test_it_is_merged_even_after_later_edits_and_the_branchs_deletion(shop, how):
    branch = built(shop)
    shop.commit({"other.txt": ""})
    if how == "rebase":
        shop.git("cherry-pick", f"{branch}~")
        assert standing(shop).relation != "merged"
        shop.git("cherry-pick", branch)
    else:
        shop.git("merge", "--no-commit", "--squash" if how == "squash" else "--no-ff", branch)
        shop.commit()
    assert standing(shop).relation == "merged"
    shop.commit({"a.txt": "later\n", "b.txt": None})
    assert standing(shop).relation == "merged"
    shop.git("branch", "-D", branch)
    assert (standing(shop).relation, standing(shop).branch) == ("merged", None)


def test_a_commit_by_hand_after_a_squash_is_not_merged(shop):
    branch = built(shop)
    shop.git("merge", "--squash", branch)
    shop.commit()
    shop.git("switch", branch)
    shop.commit({"more.txt": ""})
    assert (standing(shop).relation, len(standing(shop).hand_commits)) == ("behind", 1)


def test_a_merge_that_was_only_fetched_counts(shop):
    branch = built(shop)
    shop.git("remote", "add", "origin", str(shop.folder / "remote"))
    shop.git("update-ref", "refs/remotes/origin/trunk", branch)
    shop.git("branch", "--set-upstream-to", "origin/trunk")
    assert (standing(shop).relation, standing(shop).home) == ("merged", "origin/trunk")


def test_a_run_that_landed_nothing_is_empty(shop):
    shop.tasks(a={"mode": "hitl"})
    shop.run()
    shop.commit({"other.txt": ""})
    assert standing(shop).relation == "empty"


def test_a_renamed_branch_is_followed_and_a_collected_one_is_unknown(shop):
    shop.git("branch", "-m", built(shop), "first")
    shop.git("branch", "-m", "first", "feat/tea")
    assert (standing(shop).relation, standing(shop).branch) == ("ahead", "feat/tea")
    shop.git("branch", "-D", "feat/tea")
    shop.git("gc", "-q", "--prune=now")
    assert (standing(shop).relation, standing(shop).tip) == ("unknown", None)


def test_home_is_the_branch_that_it_started_from_or_else_one_that_holds_the_base(shop):
    shop.tasks(a={})
    shop.git("branch", "release")
    shop.run("tasks", "tasks", "--base", "release")
    assert home(shop) == "release"
    shop.git("branch", "-D", "release")
    assert home(shop) == "trunk"
    shop.git("switch", "-q", "--detach")
    shop.commit({"loose.txt": ""})
    shop.run()
    assert (home(shop), standing(shop).relation) == (None, "unknown")
    shop.git("branch", "topic")
    assert home(shop) == "topic"
