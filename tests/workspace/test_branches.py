"""The branches and tags that a gate can name."""

import pytest


def shows_only_the_runs_changes(*names):
    """A gate that passes if each diff has only the run's file, or nothing, as on the base."""
    checks = [
        f'd=$(git diff --name-only {name}...HEAD) && test "${{d:-fix.txt}}" = fix.txt' for name in names
    ]
    return " && ".join(checks)


@pytest.mark.parametrize("base", ["develop", "work"])
def test_a_gate_knows_the_base_the_default_branch_and_the_tags(shop, base):
    shop.git("tag", "-am", "One", "v1")
    shop.git("branch", "private")
    shop.git("switch", "-qc", base)
    shop.commit({"earlier.txt": ""})
    others = "git describe | grep ^v1-"
    others += " && git diff --name-only trunk...HEAD | grep earlier && git rev-parse origin/trunk origin/HEAD"
    moved = f"if test -e fix.txt; then ! git diff --quiet {base}...HEAD; fi"
    gate = f"{shows_only_the_runs_changes(base, f'origin/{base}')} && {moved} && ! git rev-parse private --"
    shop.settings(gates=[{"name": "base", "run": gate}, {"name": "others", "run": others}])
    run = shop.run("fix", "Greet")
    assert (run.code, len(shop.calls())) == (0, 1), run


def test_a_default_branch_of_any_name_and_a_base_that_is_only_on_the_remote(shop):
    shop.git("branch", "-m", "stable")
    shop.git("switch", "-qc", "next")
    shop.commit({"earlier.txt": ""})
    shop.git("switch", "-q", "stable")
    shop.git("clone", "-q", str(shop.root), str(shop.folder / "clone"))
    shop.root = shop.folder / "clone"
    gate = f"{shows_only_the_runs_changes('next', 'origin/next')} && git rev-parse stable origin/stable --"
    shop.settings(gates=[{"name": "base", "run": gate}])
    run = shop.run("fix", "Greet", "--base", "origin/next")
    assert (run.code, len(shop.calls())) == (0, 1), run
