"""Where workspaces are, what jobs leave in them, and a checkout that lacks `.ai/`.

Root ignores file permissions, so the tests of permissions show most when an ordinary user runs them.
"""

import pytest
from harness import GREEN_UNLESS_BROKEN, until
from moves import BROKEN, MEND, held

MESSES = {
    "a read-only ignored folder": "mkdir -p x.ignored/y; touch x.ignored/y/z; chmod -R a-w x.ignored",
    "a closed folder and a pipe": "mkdir x.ignored; touch x.ignored/z; chmod 0 x.ignored; mkfifo y.ignored",
    "all read-only": "chmod -R a-w .",
    "all closed": 'chmod 0 README.md tasks .git "${CREWLINE_JUNIT%/*}" .',
}


@pytest.mark.parametrize("mess", MESSES.values(), ids=MESSES)
def test_a_workspace_is_reset_whatever_a_gate_leaves(shop, mess):
    clean = "test ! -e x.ignored -a ! -e y.ignored && touch README.md tasks/new && echo >> README.md"
    gates = [
        {"name": "clean", "run": clean},
        {"name": "test", "run": mess},
        {"name": "last", "run": "ls tasks"},
    ]
    shop.settings(gates=gates)
    shop.tasks(a=[])
    run = shop.run()
    assert (run.code, len(shop.calls())) == (0, 1), run
    shop.says("clean")
    assert not list(shop.home.glob(".local/state/crewline/*/workspaces/*/work"))


def test_files_that_an_agent_made_unreadable_still_land(shop):
    close = "chmod 0 new/inside.txt new README.md; chmod a-w tasks ."
    shop.script("developer", a=[{"write": {"new/inside.txt": "in", "README.md": "New"}, "sh": close}])
    shop.tasks(a=[], b=["a"])
    run = shop.run()
    assert (run.code, len(shop.calls())) == (0, 2), run
    assert (shop.read(run.branch, "new/inside.txt"), shop.read(run.branch, "README.md")) == ("in", "New")


def test_an_agent_that_locks_the_folder_of_its_result_does_not_stop_the_run(shop):
    script = 'echo a > a.txt; echo \'{"status": "done"}\' > $CREWLINE_RESULT; chmod 0 ${CREWLINE_RESULT%/*}'
    shop.settings(backends={"shell": {"kind": "command", "run": ["sh", "-c", script]}})
    shop.tasks(a=[])
    run = shop.run()
    assert (run.code, shop.landed(run)) == (0, ["Build a"]), run


def test_no_path_of_a_job_has_a_space(shop):
    shop.env["XDG_STATE_HOME"] = str(shop.home / "Application Support")
    shop.root = shop.root.rename(shop.root.with_name("my shop"))
    shop.settings(gates=[{"name": "check", "run": "ls $PWD/README.md && ls -d $(dirname $CREWLINE_JUNIT)"}])
    shop.tasks(a=[])
    assert shop.run().code == 0


def test_what_an_earlier_release_left_on_a_path_with_a_space_is_adopted(shop):
    shop.env["XDG_STATE_HOME"] = str(shop.home / "Application Support")
    shop.root = shop.root.rename(shop.root.with_name("my shop"))
    shop.script("developer", a=[{"sh": f"test -e half.txt || {{ touch half.txt; {held(shop)}; }}"}])
    shop.tasks(a=[])
    with shop.driving() as driver:
        [half] = until(lambda: list(shop.home.glob(".local/state/crewline/*/workspaces/*/work/*/half.txt")))
        driver.kill()
    until(lambda: not shop.processes())
    state, earlier = half.parents[4], shop.home / "Application Support" / "crewline" / half.parents[4].name
    lease = half.parents[2] / "lease.json"
    lease.write_text(lease.read_text().replace(str(state), str(earlier)))
    half.parent.rename(half.parent.with_name("my shop"))
    earlier.parent.mkdir(parents=True, exist_ok=True)
    state.rename(earlier)
    (shop.root / ".git" / "crewline" / "state.json").unlink()
    (shop.stage / "go").touch()
    shop.script("developer", a=[{"write": {"a.txt": "a"}}])
    run = shop.resume()
    assert {"README.md", "half.txt", "a.txt"} <= set(shop.files(run.branch)), run
    shop.run()
    assert state.exists()
    shop.says("clean")
    assert not list(earlier.glob("workspaces/*/work"))


@pytest.mark.parametrize("option", ["--no-sparse-index", "--sparse-index"])
def test_the_crew_that_a_sparse_checkout_leaves_out_is_used(shop, option):
    shop.settings(gates=[GREEN_UNLESS_BROKEN])
    shop.script("developer", a=[BROKEN, MEND])
    shop.write({".ai/rules/api/style.md": "Committed rule", ".ai/rules/tone.md": "Old tone"})
    shop.tasks(a=[])
    shop.git("sparse-checkout", "set", option, "tasks")
    assert "already exists" in shop.says("init")
    assert not (shop.root / ".ai").exists()
    shop.write({".ai/rules/tone.md": "New tone"})
    run = shop.run()
    first, second = (call["prompt"] for call in shop.calls())
    assert run.code == 0 and "it is broken" in second
    assert "Committed rule" in first and "New tone" in first and "Old tone" not in first
