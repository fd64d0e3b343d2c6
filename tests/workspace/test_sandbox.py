"""What agents, gates and `setup` can reach. Everything that they try is a file of the test's own."""

import json
import os
import signal
from pathlib import Path

import psutil
import pytest
from harness import need, until

pytestmark = pytest.mark.slow


@pytest.fixture
def boxed(shop):
    need("bwrap")
    shop.settings(sandbox="require")
    return shop


def plant(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("planted\n")
    return [folder / name for name in names]


def probe(shop, paths):
    """A command that prints the paths that it can read, and those that it can write."""
    script = shop.stage / "probe.sh"
    script.write_text(
        f"for f in {' '.join(map(str, paths))}; do\n"
        '  [ -n "$(head -c 1 "$f" 2>/dev/null)" ] && echo "read $f"\n'
        '  (echo >> "$f") 2>/dev/null && echo "wrote $f"\n'
        "done; true\n"
    )
    return f"sh {script}"


def written(shop, name):
    """Not `rglob`, which fails when a folder goes while it looks."""
    return any(name in files for _, _, files in os.walk(shop.home))


def could(verb, report):
    return {Path(line.split()[1]) for line in report.splitlines() if line.startswith(f"{verb} /")}


@pytest.mark.end_to_end
def test_agents_gates_and_setup_reach_only_what_is_theirs(boxed):
    shop, home = boxed, boxed.home
    state = Path(shop.says("doctor").split("kept in ")[1].split()[0])
    hidden = plant(
        home, ".ssh/id", ".netrc", ".git-credentials", ".config/gh/hosts.yml", ".docker/config.json"
    )
    hidden += plant(shop.root, "mine.ignored") + plant(shop.folder, "agent.sock")
    hidden += plant(state, "workspaces/agent-9/work/file", "jobs/other/stdout")
    hidden += [shop.root / name for name in ("README.md", ".git/config", ".git/crewline/journal.sqlite")]
    hidden += [
        state / "workspaces" / use / name for use in ("agent-1", "gate-1") for name in ("index", "lease.json")
    ]
    absent = [shop.root / "new", home / "new", shop.root / ".git/objects/new", home / ".claude/CLAUDE.md"]
    readable = plant(home, "notes", ".claude/agents/mine.md") + plant(shop.stage, "data")
    settings = plant(home, ".claude/settings.json", ".codex/config.toml")
    log_ins = plant(home, ".claude/.credentials.json", ".codex/auth.json", ".local/share/opencode/auth.json")
    [copied] = plant(home, ".claude.json")
    caches = plant(home, ".cache/pip/a", ".npm/a", ".cargo/registry/a", "go/pkg/mod/a")
    shop.env["SSH_AUTH_SOCK"] = str(shop.folder / "agent.sock")
    look = probe(shop, [*hidden, *absent, *readable, *settings, *log_ins, copied, *caches])
    scratch = Path(f"/tmp/{shop.folder.name}-{os.getpid()}")
    honest = f'touch {scratch} "$TMPDIR/a" && git config --global a.b c && git log -1 --format=%s'
    gate = f'{look}; {honest} && touch "$CREWLINE_JUNIT"'
    shop.settings(sandbox="require", setup=f"{look} > setup.ignored", gates=[{"name": "look", "run": gate}])
    shop.commit()
    moves = f"umount -l {shop.root}; ({look}; {honest}) > agent.txt; cp setup.ignored setup.txt;"
    moves += "ls $(dirname $CREWLINE_RESULT)/.. > job.txt"
    shop.script("developer", fix=[{"sh": moves}])

    run = shop.run("fix", "Look around")
    assert (run.code, run.warnings) == (0, []), run
    agent, setup = (shop.read(run.branch, name) for name in ("agent.txt", "setup.txt"))
    assert could("read", agent) == {*readable, *settings, *log_ins, copied, *caches}
    assert could("wrote", agent) == {*log_ins, copied, *caches}
    assert agent.endswith("By hand")
    assert (could("read", setup), could("wrote", setup)) == ({*readable, *caches}, {*caches})
    assert not {"stdin", "stdout", "stderr"} & set(shop.read(run.branch, "job.txt").split())
    assert copied.read_text() == "planted\n" and not scratch.exists()
    logs = shop.says("show", run.run, "_base/gates#1")
    assert (could("read", logs), could("wrote", logs)) == ({*readable, *caches}, {*caches})


def test_hidden_tests_and_every_worktree_are_out_of_sight_and_borrowed_objects_are_not(boxed):
    shop, first = boxed, boxed.root
    shop.commit({"tests/test_a.sh": "true\n"})
    main, linked = shop.folder / "main", shop.folder / "linked"
    shop.git("clone", "-q", "--shared", ".", str(main))
    shop.git("worktree", "add", "-q", "-b", "side", str(linked), cwd=main)
    shop.git("worktree", "add", "-q", "-b", "third", str(shop.folder / "third"), cwd=main)
    shop.root = linked
    [answers] = plant(shop.folder, "acceptance/tests/answers.txt")
    gates = [{"name": "test", "run": "! ls tests | grep -q answers || cat tests/answers.txt"}]
    shop.settings(sandbox="require", hidden_tests="../acceptance", gates=gates)
    paths = [
        answers,
        main / ".git/config",
        *(top / "README.md" for top in (first, main, linked, shop.folder / "third")),
    ]
    shop.script("developer", fix=[{"sh": f"({probe(shop, paths)}; git show HEAD:README.md) > a.txt"}])
    run = shop.run("fix", "Look around")
    assert run.code == 0, run
    assert shop.read(run.branch, "a.txt") == f"read {first}/README.md\nA shop"


def test_tools_and_scripts_inside_the_checkout_work_and_stay_read_only(boxed):
    shop = boxed
    shop.commit({".gitignore": "env/\ncrew/\n*.ignored\n"})
    agent = 'ROOT=$(dirname $0); . $ROOT/beside; echo \'{"status": "done"}\' > $CREWLINE_RESULT'
    beside = f"lint > a.txt; touch {shop.root}/env/x; cat {shop.root}/mine.ignored >> a.txt"
    lint = f"#!/bin/sh\ncat {shop.root}/env/lib/rules\n"
    shop.write(
        {"env/pyvenv.cfg": "", "env/bin/lint": lint, "env/lib/rules": "tidy\n", "mine.ignored": "mine"}
    )
    shop.write({"crew/agent.sh": agent, "crew/beside": beside})
    (shop.root / "env/bin/lint").chmod(0o755)
    shop.env["PATH"] = f"{shop.root}/env/bin:{shop.env['PATH']}"
    backends = {"mine": {"kind": "command", "run": ["sh", f"{shop.root}/crew/agent.sh"]}}
    shop.settings(sandbox="auto", backends=backends, gates=[{"name": "lint", "run": ["lint"]}])
    run = shop.run("fix", "Tidy")
    assert (run.code, shop.read(run.branch, "a.txt")) == (0, "tidy"), run

    shop.settings(sandbox="auto", gates=[{"name": "lint", "run": f"cd {shop.root} && lint"}])
    assert "names your checkout" in shop.says("run", "fix", "Tidy", code=2)


def test_a_missing_program_is_still_known_as_one(boxed):
    boxed.settings(sandbox="require", gates=[{"name": "lint", "run": ["no-such-linter"]}])
    assert "the program no-such-linter" in boxed.run("fix", "Tidy").item["text"]


def test_a_log_in_that_is_replaced_by_a_rename_is_kept(boxed):
    [log_in] = plant(boxed.home, ".claude/.credentials.json")
    refresh = "cd $CLAUDE_CONFIG_DIR; mkdir $PWD.lock && echo '\"new\"' > draft && mv draft .credentials.json"
    boxed.script("developer", fix=[{"write": {"a": "a"}, "sh": refresh}])
    assert boxed.run("fix", "Add a").code == 0
    assert json.loads(log_in.read_text()) == "new"
    assert [path.name for path in log_in.parent.iterdir()] == [log_in.name]


def test_kill_9_ends_the_whole_tree_and_the_work_is_kept(boxed):
    stubborn = "setsid env -i sh -c 'trap \"\" TERM; touch half.txt; exec sleep 600' & sleep 600"
    boxed.script("developer", fix=[{"sh": stubborn}])
    with boxed.driving("run", "fix", "Build it") as driver:
        until(lambda: written(boxed, "half.txt"))
        tree = psutil.Process(driver.pid).children(recursive=True)
        driver.kill()
    until(lambda: not boxed.processes() and not psutil.wait_procs(tree[1:], timeout=0)[1], 15)
    boxed.script("developer")
    assert boxed.resume().state == "done"
    kept = boxed.git("for-each-ref", "--format=%(refname)", "refs/crewline").split()
    assert any("half.txt" in boxed.files(ref) for ref in kept)


def test_a_call_that_finished_before_a_crash_is_adopted(boxed):
    wait = f"touch a.txt; until [ -e {boxed.stage}/go ]; do sleep 0.05; done"
    boxed.script("developer", fix=[{"sh": wait}])
    with boxed.driving("run", "fix", "Build it") as driver:
        until(lambda: written(boxed, "a.txt"))
        driver.send_signal(signal.SIGSTOP)
        (boxed.stage / "go").touch()
        until(lambda: written(boxed, "result.json"))
        driver.kill()
    boxed.script("developer", fix=[{"write": {"again.txt": ""}}])
    run = boxed.resume()
    assert boxed.git("diff", "--name-only", "HEAD", run.branch) == "a.txt"


def stand_in_for_bwrap(shop, script):
    (shop.stage / "bwrap").write_text(f"#!/bin/sh\n{script}\n")
    (shop.stage / "bwrap").chmod(0o755)
    shop.env["PATH"] = f"{shop.stage}:{shop.env['PATH']}"


def test_where_namespaces_are_refused_auto_warns_once_and_require_starts_nothing(shop):
    stand_in_for_bwrap(shop, "echo 'bwrap: No permissions to create new namespace' >&2; exit 1")
    shop.settings(sandbox="require")
    assert "No permissions" in shop.says("run", "fix", "Add it", code=2)
    assert shop.calls() == []
    shop.settings(sandbox="auto")
    run = shop.run("fix", "Add it")
    assert (run.code, len(run.warnings)) == (0, 1) and "there is no sandbox here" in run.warnings[0]


def test_a_sandbox_that_fails_later_is_a_fault_and_not_a_red_gate(shop):
    stand_in_for_bwrap(shop, "case $* in *--chdir*) echo 'bwrap: no room' >&2; exit 1; esac")
    shop.settings(sandbox="auto")
    assert "the sandbox could not start: bwrap: no room" in shop.run("fix", "Add it").item["text"]


def test_with_no_sandbox_an_edit_of_the_checkout_is_reported_and_stays(shop):
    shop.write({"dirty": "mine\n", "untouched": "mine\n"})
    stray = f"cd {shop.root}; echo more >> README.md; echo more >> dirty; touch new"
    shop.script("developer", fix=[{"write": {"a": "a"}, "sh": stray}])
    run = shop.run("fix", "Add a", may_write=["README.md", "dirty", "new"])
    assert run.code == 0 and "no sandbox: README.md, dirty, new. Your own edits" in run.warnings[-1]
    assert (shop.root / "README.md").read_text() == "A shop\nmore\n"
