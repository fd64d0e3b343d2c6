"""The `api` backend: its real agent against the scripted model, and its tools on real files."""

import json
import os
import subprocess
import sys

import pytest
from harness import need

from crewline.backends.api import ApiBackend
from crewline.backends.api_input import ApiAgentInput
from crewline.engine.calls.job import commands_to_run
from crewline.model.calls import Access, FailureKind
from crewline.model.errors import BadInput
from crewline.model.settings import BackendSettings, Gate, Limits
from crewline.testing import Call, Finish, HttpError, Read, ScriptedModel, Shell, Write

pytestmark = pytest.mark.slow

KEY = "scripted-dummy-key"
DONE = {"status": "done", "summary": "Grüße"}


@pytest.fixture
def workspace(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path / "work"], env={"PATH": os.environ["PATH"]}, check=True)
    (tmp_path / "work" / "old.txt").write_bytes(b"one\r\ntwo\r\none\r\n")
    return tmp_path / "work"


@pytest.fixture
def call(workspace, make_job):
    def run(script, model, **fields):
        backend, job = ApiBackend(), make_job("api", model=model, **fields)
        with ScriptedModel(script) as server:
            env = {"OPENAI_BASE_URL": f"{server.url}/v1", "ANTHROPIC_BASE_URL": server.url}
            env |= {"OPENAI_API_KEY": KEY, "ANTHROPIC_API_KEY": KEY, "PATH": os.environ["PATH"]}
            launch = backend.launch(job, "Do it.", workspace, workspace.parent, env)
            done = subprocess.run(launch.command, cwd=workspace, env=env, capture_output=True, text=True)
        assert "Traceback" not in done.stderr
        stream = backend.stream(job, workspace.parent)
        for line in done.stdout.splitlines():
            stream.feed(line)
        return stream.reply(done.returncode, ""), server.requests

    return run


@pytest.fixture
def tools(workspace, make_job):
    from crewline.backends.api_tools import Tools  # Too slow an import for every collection.

    def make(timeout_s=60, **fields):
        job = make_job("api", **fields).model_copy(update={"limits": Limits(gate_timeout_s=timeout_s)})
        ApiBackend().launch(job, "", workspace, workspace.parent, {})
        return Tools(
            ApiAgentInput.model_validate_json((workspace.parent / "input.json").read_bytes()), workspace
        )

    return make


@pytest.mark.end_to_end
def test_it_lands_a_task_in_the_sandbox(shop):
    need("bwrap")
    actions = [
        Read("missing.txt"),
        Write("price.txt", "cheap\n"),
        Call("edit", {"filePath": "price.txt", "oldString": "cheap", "newString": "dear"}),
        Shell(f"env; touch {shop.home}/escaped; cat {shop.root}/README.md"),
        Finish(DONE),
    ]
    shop.tasks(a={})
    shop.commit({"AGENTS.md": "Indent with tabs.", "pydantic_ai.py": "raise SystemExit(9)"})
    with ScriptedModel(lambda request: actions[request.turn]) as model:
        env = {"OPENAI_BASE_URL": f"{model.url}/v1", "OPENAI_API_KEY": KEY}
        shop.settings(
            backends={"local": {"kind": "api", "model": "openai:scripted", "env": env}},
            gates=[{"name": "check", "run": "grep dear price.txt"}],
            sandbox="require",
        )
        run = shop.run()
    assert (run.code, run.states, run.cost_usd) == (0, {"a": "done"}, None), run
    assert shop.read(run.branch, "price.txt") == "dear"
    missing, *_, shell = model.requests[-1].results
    assert "No such file" in missing
    assert "CREWLINE_ROLE=developer" in shell
    assert KEY not in shell
    assert "A shop" not in shell
    assert not (shop.home / "escaped").exists()
    assert "Indent with tabs." in json.dumps(model.requests[0].body)


def test_a_priced_model_stops_at_the_cost_limit(call):
    read = Call("read", {"filePath": "old.txt"})
    reply, requests = call(lambda _: read, "anthropic:claude-sonnet-4-5", max_cost_usd=0.005)
    assert (reply.failure.kind, len(requests)) == (FailureKind.COST_LIMIT, 2), reply
    assert (reply.usage.input_tokens, reply.usage.output_tokens) == (2000, 200)
    assert reply.usage.cost_usd == pytest.approx(0.009)


def test_a_reader_that_keeps_trying_to_write_fails(call, workspace):
    reply, requests = call(lambda _: Write("new.txt", "x"), "openai:scripted", access=Access.READ)
    assert reply.failure.kind is FailureKind.INVALID_RESULT, reply
    assert set(requests[0].tools) == {"read", "glob", "grep"}
    assert not (workspace / "new.txt").exists()


def test_a_long_wait_is_a_usage_limit(call):
    reply, _ = call(lambda _: HttpError(429, "Slow down", {"retry-after": "7200"}), "openai:scripted")
    assert reply.failure.kind is FailureKind.USAGE_LIMIT, reply


def test_bad_settings_are_refused_before_any_call(monkeypatch):
    with pytest.raises(BadInput, match='"openai:llama"'):
        ApiBackend().check(BackendSettings(kind="api", model="llama"), {})
    monkeypatch.setitem(sys.modules, "pydantic_ai", None)
    with pytest.raises(BadInput, match=r"crewline\[api\]"):
        ApiBackend().check(BackendSettings(kind="api", model="openai:llama"), {})


def test_files_are_searched_and_edited(tools, workspace):
    box = tools()
    box.write("src/é.py", "two = 2\n")
    assert box.glob("**/*.py").splitlines()[0] == "src/é.py"
    assert box.grep("tw(o|ice)", "src").splitlines()[0] == "src/é.py:1:two = 2"
    with pytest.raises(ValueError, match="2 times"):
        box.edit("old.txt", "one", "1")
    box.edit("old.txt", "one\ntwo", "1\n2")
    assert (workspace / "old.txt").read_bytes() == b"1\r\n2\r\none\r\n"


def test_paths_stay_in_the_workspace(tools, workspace, tmp_path):
    box = tools()
    (tmp_path / "private").write_text("marmalade")
    (workspace / "link").symlink_to(tmp_path)
    for name in ("../private", str(tmp_path / "private"), "link/private"):
        for use in (box.read, lambda name: box.write(name, ""), lambda name: box.grep("m", name)):
            with pytest.raises(ValueError, match="outside the workspace"):
                use(name)
    assert "marmalade" not in box.grep("m")
    assert "private" not in box.glob("link/*")
    with pytest.raises(ValueError, match="belongs to git"):
        box.write(".git/config", "")


def test_edit_access_runs_only_the_gates(tools, workspace):
    box = tools(access=Access.EDIT, commands=["echo a && echo b", "WORD=w printenv"])
    assert box.bash("echo a && echo b").startswith("a\nb\n")
    assert box.bash("echo a 'x; y'").startswith("a x; y\n")
    assert box.bash("WORD=w printenv WORD").startswith("w\n")
    for tail in ("; touch x", " && touch x", " > x", " $(touch x)", ' "`touch x`"', " \ntouch x", "b"):
        with pytest.raises(ValueError, match="Only these"):
            box.bash(f"echo a{tail}")
    assert not (workspace / "x").exists()


def test_edit_access_runs_a_gate_in_its_folder_as_the_prompt_shows_it(tools, workspace):
    (workspace / "api").mkdir()
    (workspace / "api/own.txt").touch()
    gate = Gate(name="lint", run="ls", fix="rm own.txt", dir="api")
    box = tools(access=Access.EDIT, commands=commands_to_run([gate]))
    assert box.bash(gate.command_from_top).startswith("own.txt\n")
    with pytest.raises(ValueError, match="Only these"):
        box.bash("(cd api && touch x)")
    box.bash("cd api && rm own.txt")
    assert not list((workspace / "api").iterdir())


def test_output_and_time_are_bounded(tools):
    box = tools()
    output = box.bash("seq 100000 | tee long.txt; exit 3")
    assert len(output) < 31_000
    assert output.endswith("100000\n\n[exit code 3]")
    *_, last, note = box.read("long.txt").splitlines()
    assert note == f"[cut; next offset: {int(last) + 1}]"
    assert box.read("long.txt", 100000) == "100000\n"
    assert tools(timeout_s=0.1).bash("sleep 60") == "[stopped after 0.1 s]"
