"""The team's git habits, with a journal and a remote that machines share."""

from harness import Outcome


def test_a_named_branch_is_new_on_the_remote_and_its_tasks_are_known_on_other_machines(shop, site):
    site.worker()
    shop.settings(git={"branch": "feat/{{ slug }}", "trailers": False})
    shop.commit()
    shop.git("push", "-q", "origin", "trunk")
    shop.git("branch", "feat/export", "trunk", cwd=site.origin)
    shop.write({"t.ignored/a.md": "# Export"})
    assert "remote branch" in shop.says("run", "tasks", "t.ignored", "--branch", "feat/export", code=2)
    run = Outcome(shop.unchecked("run", "tasks", "t.ignored", "--json"))
    assert (run.state, run.branch, site.tip("feat/export")) == ("done", "feat/export-2", site.tip("trunk"))
    assert site.tip(run.branch) == shop.git("rev-parse", run.branch)

    shop.git("merge", "-q", "--squash", run.branch)
    shop.commit()
    shop.git("push", "-q", "origin", "trunk", f":{run.branch}")
    assert f"{run.branch} (was" in shop.unchecked("clean", "--merged").stdout
    other = site.machine()
    other.write({"t.ignored/a.md": "# Export"})
    assert other.status(run.branch).run == run.run
    again = Outcome(other.unchecked("run", "tasks", "t.ignored", "--json"))
    assert (again.states, len(shop.calls())) == ({"a": "done"}, 1)
