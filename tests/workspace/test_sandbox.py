"""What agents, gates and `setup` can reach. Everything that they try is a file of the test's own."""

import json
import os
import shutil
import signal
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
import pytest
from clis import bin_folder, search_path
from harness import need, until

from crewline.sandbox import credentials, launcher, remedies, runtime, table
from crewline.testing import Finish, ScriptedModel, Shell

pytestmark = pytest.mark.slow


@pytest.fixture(params=["bubblewrap", "sandbox-runtime"])
def boxed(shop, request):
    for program in ("bwrap", "node", "socat", "rg"):
        need(program)
    (shop.folder / "bin").mkdir()
    (shop.folder / "bin" / "srt").symlink_to(bin_folder() / "srt")
    shop.env |= {"CREWLINE_SANDBOX": request.param, "PATH": f"{shop.folder}/bin:{shop.env['PATH']}"}
    shop.can_mount = request.param == "bubblewrap"
    shop.settings(sandbox="require")
    return shop


only_bubblewrap = pytest.mark.parametrize("boxed", ["bubblewrap"], indirect=True)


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
    hidden += plant(shop.root, "mine.ignored") + plant(shop.folder, "agent.sock", "wsl/1_interop")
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
    shop.env["WSL_INTEROP"] = str(shop.folder / "wsl/1_interop")
    look = probe(shop, [*hidden, *absent, *readable, *settings, *log_ins, copied, *caches])
    scratch = Path(f"/tmp/{shop.folder.name}-{os.getpid()}")
    honest = 'touch "$TMPDIR/a" && git config --global a.b c && git log -1 --format=%s'
    honest = f"touch {scratch} {'&&' if shop.can_mount else ';'} {honest}"
    # On Linux, sandbox-runtime takes writes to a hidden folder, and throws them away.
    lost = set() if shop.can_mount else {*hidden, shop.root / "new"}
    planted = [path for path in hidden if path.exists() and path.read_bytes() == b"planted\n"]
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
    assert could("wrote", agent) - lost == {*log_ins, *caches, *([copied] if shop.can_mount else [])}
    assert agent.endswith("By hand")
    lost |= set() if shop.can_mount else {log_ins[-1]}
    assert (could("read", setup), could("wrote", setup) - lost) == ({*readable, *caches}, {*caches})
    assert not {"stdin", "stdout", "stderr"} & set(shop.read(run.branch, "job.txt").split())
    assert {path.read_text() for path in planted} == {"planted\n"} and not any(map(Path.exists, absent))
    assert copied.read_text() == "planted\n" and not scratch.exists()
    logs = shop.says("show", run.run, "_base/gates#1")
    assert (could("read", logs), could("wrote", logs) - lost) == ({*readable, *caches}, {*caches})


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
    seen = shop.read(run.branch, "a.txt")
    assert could("read", seen) == {first / "README.md"} and seen.endswith("A shop")
    assert not (shop.can_mount and could("wrote", seen))
    assert {path.read_text() for path in paths[2:]} == {"A shop\n"}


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
    home = "cd $CLAUDE_CONFIG_DIR; mkdir $PWD.lock" if boxed.can_mount else 'cd ~/.claude"$CLAUDE_CONFIG_DIR"'
    refresh = f"{home} && echo '\"new\"' > draft && mv draft .credentials.json"
    boxed.script("developer", fix=[{"write": {"a": "a"}, "sh": refresh}])
    assert boxed.run("fix", "Add a").code == 0
    assert json.loads(log_in.read_text()) == "new"
    assert [path.name for path in log_in.parent.rglob("*") if path.is_file()] == [log_in.name]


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


@only_bubblewrap
def test_a_hidden_file_that_is_replaced_by_a_rename_during_a_gate_stays_hidden(boxed):
    hidden = plant(boxed.home, ".claude/.credentials.json", ".claude.json", ".codex/auth.json", ".netrc")
    beside = plant(boxed.home, ".claude/CLAUDE.md", "notes")
    look = probe(boxed, [*hidden, *beside, boxed.home / ".claude.json.draft"])
    gate = f"touch waiting.ignored; until [ -e {boxed.stage}/go ]; do sleep 0.05; done; {look}"
    boxed.settings(sandbox="require", gates=[{"name": "look", "run": gate}])
    plant(boxed.home, ".claude.json.draft")
    with boxed.driving("run", "fix", "Build it"):
        until(lambda: written(boxed, "waiting.ignored"))
        for path in hidden:
            plant(path.parent, "fresh")[0].replace(path)
        (boxed.stage / "go").touch()
    assert could("read", boxed.says("show", boxed.status().run, "_base/gates#1")) == {*beside}


def test_a_gate_that_a_signal_ends_is_red(boxed):
    boxed.settings(sandbox="require", gates=[{"name": "lint", "run": "kill -TERM $$"}])
    assert "exit code 143" in boxed.run("fix", "Tidy").warnings[0]


@pytest.fixture
def serve():
    """Starts a loopback server, whose `visits` has the paths that were asked for."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.visits.add(self.path)
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    servers = []

    def start(host="127.0.0.1"):
        server = ThreadingHTTPServer((host, 0), Handler)
        server.visits, server.address = set(), f"{host}:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


VISITOR = """
import os, socket, sys, urllib.request as web
who, *addresses = sys.argv[1:]
with socket.create_server(("127.0.0.1", 0)) as own:
    socket.create_connection(own.getsockname()).close()
for way in ("direct", "proxy"):
    os.environ["no_proxy"] = os.environ["NO_PROXY"] = "*" if way == "direct" else ""
    for address in addresses:
        try:
            web.build_opener().open(f"http://{address}/{who}/{way}", timeout=20)
        except OSError as error:
            print(address, way, error)
"""


def visit(shop, who, *servers):
    """A command that tries each server directly, then through the proxy if there is one."""
    (shop.stage / "visitor.py").write_text(VISITOR)
    return f"{sys.executable} -IS {shop.stage}/visitor.py {who} {' '.join(each.address for each in servers)}"


def test_only_listed_hosts_are_reached_but_by_a_gate_that_leaves_the_sandbox(boxed, serve):
    # The third stands for a host elsewhere, to which only the proxy leads.
    shop, servers = boxed, (serve(), serve(), serve("127.0.0.2"))
    listed, unlisted, far = servers
    [key] = plant(shop.home, ".ssh/id")
    gates = [
        {"name": "outside", "run": f"{visit(shop, 'outside', unlisted)}; ls {shop.root}", "sandbox": "none"},
        {"name": "inside", "run": f"{visit(shop, 'gate', *servers)} && ! cat {key}"},
    ]
    setup = visit(shop, "setup", *servers)
    shop.settings(sandbox="require", network=[listed.address, far.address], setup=setup, gates=gates)
    shop.script("developer", fix=[{"sh": f"{visit(shop, 'agent', *servers)} > a.txt"}])
    run = shop.run("fix", "Look around")
    assert (run.code, run.warnings) == (0, []), run
    inside = ("setup", "gate", "agent")
    assert listed.visits == {f"/{who}/{way}" for who in inside for way in ("direct", "proxy")}
    assert far.visits == {f"/{who}/proxy" for who in inside}
    assert unlisted.visits == {"/outside/direct", "/outside/proxy"}
    assert f"{unlisted.address} proxy HTTP Error 403" in shop.read(run.branch, "a.txt")
    assert shop.git("diff", "--name-only", "HEAD", run.branch) == "a.txt"


@pytest.mark.parametrize(
    ("boxed", "kind"),
    [("bubblewrap", "claude"), ("sandbox-runtime", "claude"), ("sandbox-runtime", "codex")],
    indirect=["boxed"],
)
def test_a_real_cli_reaches_its_model_and_its_commands_nothing_else(boxed, serve, kind):
    shop, unlisted = boxed, serve()
    look = Shell(f"{visit(shop, 'agent', unlisted)} > a.txt; cat {shop.root}/README.md >> a.txt")
    moves = [look, Finish({"status": "done", "summary": "Did it."})]
    with ScriptedModel(lambda request: moves[request.turn]) as model:
        shop.env |= model.env(kind, shop.home) | {"PATH": f"{search_path()}:{shop.env['PATH']}"}
        network = [model.url.removeprefix("http://")]
        shop.settings(backend=kind, backends={}, sandbox="require", gates=[], network=network)
        run = shop.run("fix", "Look around")
    assert run.code == 0, run
    seen = shop.read(run.branch, "a.txt")
    assert "HTTP Error 403" in seen and "A shop" not in seen and not unlisted.visits
    assert shop.git("diff", "--name-only", "HEAD", run.branch) == "a.txt"


def test_with_no_list_all_is_reached_and_a_green_base_is_not_remembered_for_an_empty_one(boxed, serve):
    server = serve()
    gates = [{"name": "fetch", "run": f"! {visit(boxed, 'gate', server)} | grep Error"}]
    boxed.settings(sandbox="require", gates=gates)
    assert boxed.run("fix", "Add it").code == 0
    assert "/gate/direct" in server.visits
    server.visits.clear()
    boxed.settings(sandbox="require", gates=gates, network=[])
    [warning] = boxed.run("fix", "Add it").warnings
    assert "red before any change" in warning and "let it reach only: no host" in warning
    assert not server.visits


def test_the_workspace_s_programs_and_node_options_apply_only_inside_the_sandbox(boxed):
    shop, mark = boxed, boxed.stage / "outside"
    programs = {
        f"node_modules/.bin/{name}": f"#!/bin/sh\n: > {mark}\n" for name in ("node", "socat", "rg", "env")
    }
    shop.write(programs | {"first.js": "console.log('loaded')"})
    for name in programs:
        (shop.root / name).chmod(0o755)
    shop.commit()
    shop.env["NODE_OPTIONS"] = "--require ./first.js"
    gate = f"{need('node')} -e 0 && command -v socat"
    shop.settings(sandbox="require", network=[], gates=[{"name": "lint", "run": gate}])
    run = shop.run("fix", "Add it")
    log = shop.says("show", run.run, "_base/gates#1")
    assert (run.code, log.count("loaded"), mark.exists()) == (0, 1, False), run
    assert "node_modules/.bin/socat" in log


def test_a_list_that_cannot_be_enforced_refuses_the_run(shop):
    need("bwrap")
    folders = shop.env["PATH"].split(os.pathsep)
    shop.env["PATH"] = os.pathsep.join(each for each in folders if not shutil.which("srt", path=each))
    shop.settings(sandbox="auto", network=["example.com"])
    said = shop.says("run", "fix", "Add it", code=2)
    assert "`network` is set, and can't be enforced here" in said and "npm install -g" in said
    shop.settings(sandbox="none", network=["example.com"])
    assert 'only a sandbox can enforce "network"' in shop.says("run", "fix", "Add it", code=2)
    for host in ("*", "*.com", "https://example.com", "example.com:70000", "shop"):
        shop.settings(sandbox="auto", network=[host])
        assert f'"{host}" is not a host' in shop.says("run", "fix", "Add it", code=2)
    assert shop.calls() == []


def test_a_gate_may_name_its_own_folder_though_the_shell_is_in_the_checkout(shop):
    shop.env["PWD"] = str(shop.root)
    shop.settings(sandbox="require", gates=[{"name": "here", "run": "PYTHONPATH=$PWD:${PWD}/src true"}])
    assert shop.run("fix", "Add it").code == 0


def test_a_gate_that_misses_a_clouds_credentials_says_how_to_get_them(shop):
    shop.env["AWS_ACCESS_KEY_ID"] = "testing"
    shop.settings(sandbox="auto", gates=[{"name": "s3", "run": ': "${AWS_ACCESS_KEY_ID:?}"'}])
    assert "A gate that needs some takes `sandbox: none`" in shop.run("fix", "Store it").warnings[0]


def test_cloud_credentials_reach_only_a_backend_that_uses_them_and_a_gate_outside(boxed):
    shop = boxed
    [aws] = plant(shop.home, ".aws/credentials")
    others = plant(shop.home, ".config/gcloud/credentials.db", ".azure/tokens.json", ".kube/config")
    others += plant(shop.folder, "keys/google.json", "keys/one", "keys/two")
    shop.env |= {"GOOGLE_APPLICATION_CREDENTIALS": str(others[3]), "KUBECONFIG": f"{others[4]}:{others[5]}"}
    shop.env |= {"AWS_SECRET_ACCESS_KEY": "aws-dummy-0001", "AZURE_CLIENT_SECRET": "azure-dummy-0002"}
    names = ("AWS_SECRET_ACCESS_KEY", "AZURE_CLIENT_SECRET", "GOOGLE_APPLICATION_CREDENTIALS", "KUBECONFIG")
    look = f"{probe(shop, [aws, *others])}; env | cut -d= -f1 | grep -xE '{'|'.join(names)}'; true"
    backends = json.loads((shop.root / ".ai/crewline.yaml").read_text())["backends"]
    backends["scripted"]["env"] = {"AWS_PROFILE": "models"}
    outside = " && ".join([*(f'test "${name}"' for name in names), f"cat {aws} {' '.join(map(str, others))}"])
    gates = [
        {"name": "inside", "run": f"! ({look}) | grep -v ^wrote"},
        {"name": "outside", "run": outside, "sandbox": "none"},
    ]
    shop.settings(sandbox="require", backends=backends, gates=gates)
    shop.script("developer", fix=[{"sh": f"({look}) | grep -v ^wrote > a.txt"}])
    run = shop.run("fix", "Look around")
    assert (run.code, run.warnings) == (0, []), run
    assert shop.read(run.branch, "a.txt") == f"read {aws}\nAWS_SECRET_ACCESS_KEY"


def test_the_way_from_wsl_to_windows_is_among_what_is_hidden():
    assert Path("/run/WSL") in credentials.paths_to_hide({})


@pytest.mark.parametrize(
    ("files", "remedy"),
    [
        ({"proc/sys/kernel/apparmor_restrict_unprivileged_userns": "1\n"}, "apparmor_parser -r"),
        ({"proc/sys/kernel/apparmor_restrict_unprivileged_userns": "1\n", ".dockerenv": ""}, "a container"),
        ({"proc/sys/user/max_user_namespaces": "0\n"}, "sysctl -w user.max_user_namespaces="),
        ({"proc/sys/kernel/apparmor_restrict_unprivileged_userns": "0\n"}, "WSL 2"),
    ],
)
def test_each_system_gets_its_own_remedy(tmp_path, files, remedy):
    for name, text in files.items():
        plant(tmp_path, name)[0].write_text(text)
    assert remedy in remedies.for_bubblewrap(need("bwrap"), tmp_path)


def test_a_mac_with_no_sandbox_runtime_is_told_what_to_install(shop, monkeypatch):
    monkeypatch.setenv("PATH", str(shop.stage))
    monkeypatch.setattr(sys, "platform", "darwin")
    said = table.obstacle()
    monkeypatch.undo()
    launcher.library.cache_clear()
    runtime._probe_once.cache_clear()
    assert "brew install node ripgrep" in said and "npm install -g @anthropic-ai/sandbox-runtime" in said


def test_a_bubblewrap_that_runs_an_empty_command_but_no_real_job_is_found_out(shop):
    stand_in_for_bwrap(
        shop,
        '[ "$1" = --version ] && echo bubblewrap 0.4.1\n'
        'for word; do [ -S "$word" ] && echo "bwrap: Can\'t create file at $word" >&2 && exit 1; done; true',
    )
    shop.settings(sandbox="require")
    assert "This is bubblewrap 0.4. Install 0.5 or later" in shop.says("run", "fix", "Add it", code=2)
    assert "Install 0.5 or later" in shop.crewline("doctor").stdout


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
    stand_in_for_bwrap(shop, "case $* in *workspaces*) echo 'bwrap: no room' >&2; exit 1; esac")
    shop.settings(sandbox="auto")
    assert "the sandbox could not start: bwrap: no room" in shop.run("fix", "Add it").item["text"]


def test_with_no_sandbox_an_edit_of_the_checkout_is_reported_and_stays(shop):
    shop.write({"dirty": "mine\n", "untouched": "mine\n"})
    stray = f"cd {shop.root}; echo more >> README.md; echo more >> dirty; touch new"
    shop.script("developer", fix=[{"write": {"a": "a"}, "sh": stray}])
    run = shop.run("fix", "Add a", may_write=["README.md", "dirty", "new"])
    assert run.code == 0 and "no sandbox: README.md, dirty, new. If you did not" in run.warnings[-1]
    assert (shop.root / "README.md").read_text() == "A shop\nmore\n"
