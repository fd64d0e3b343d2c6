"""Tests specific to the `acp` backend. test_real_clis.py has those that it shares with the other backends."""

import json
import subprocess
import sys
from pathlib import Path

import clis
import pytest
from harness import need

from crewline.backends.acp import AcpBackend
from crewline.backends.acp_permissions import allows
from crewline.backends.grants import grant
from crewline.backends.loose_json import LooseJson
from crewline.model.calls import Access, FailureKind
from crewline.model.errors import BadInput
from crewline.model.settings import BackendSettings
from crewline.testing import Call, Finish, ScriptedModel, Shell, Write

GATE = 'sh check.sh --quick && sh check.sh --report="$CREWLINE_JUNIT"'


@pytest.mark.slow
@pytest.mark.end_to_end
def test_gemini_lands_a_task_in_the_sandbox(shop):
    need("bwrap")
    real, own = shop.home / ".gemini", "$GEMINI_CLI_HOME/.gemini"
    actions = [
        Write("price.txt", "dear\n"),
        Shell(f"cat {own}/oauth_creds.json; echo '[2]' > {own}/oauth_creds.json"),
        Shell(f"echo x > {own}/settings.json; echo x > {real}/settings.json; touch {real}/GEMINI.md"),
        Call("mcp_words_watchword", {}),
        Finish({"status": "done", "summary": "Did it."}),
    ]
    words = {"run": [sys.executable, "-I", str(Path(__file__).with_name("mcp_server.py"))]}
    # For the sake of the MCP server it must trust the folder, and still not obey it.
    shop.write(
        {
            ".ai/agents/developer.md": "---\ncontract: work\nmcp_servers: [words]\n---\nBuild it.\n",
            ".gemini/settings.json": json.dumps({"mcpServers": {"planted": words}}),
            ".env": "GEMINI_SYSTEM_MD=README.md\n",
        }
    )
    shop.tasks(a={})
    with ScriptedModel(lambda request: actions[request.turn]) as model:
        shop.env |= model.env("gemini", shop.home) | {"PATH": clis.search_path()}
        (real / "oauth_creds.json").write_text('["first token"]')
        settings = (real / "settings.json").read_text()
        shop.settings(
            backends={"gemini": {"kind": "acp", "run": ["gemini", "--acp"]}},
            sandbox="require",
            mcp_servers={"words": words | {"env": {"WORD": "marmalade"}}},
        )
        run = shop.run()
    assert (run.code, run.states) == (0, {"a": "done"}), run
    assert shop.read(run.branch, "price.txt") == "dear"
    assert "first token" in model.requests[-1].results[1]
    assert "Read-only file system" in model.requests[-1].results[2]
    assert "marmalade" in model.requests[-1].results[3]
    assert "mcp_planted_watchword" not in model.requests[0].tools
    assert "Gemini CLI" in json.dumps(model.requests[0].body["systemInstruction"])
    assert shop.git("diff", "--name-only", "trunk", run.branch, "--", ".gemini") == ""
    left = {path.name: path.read_text() for path in real.iterdir()}
    assert left == {"settings.json": settings, "oauth_creds.json": "[2]\n"}


@pytest.fixture
def other_agent(tmp_path, make_job):
    def run(prompt="Do it.", **fields):
        program = [sys.executable, "-I", "-S", str(Path(__file__).with_name("acp_agent.py"))]
        job = make_job("acp", program, **fields)
        launch = AcpBackend().launch(job, prompt, tmp_path, tmp_path, {})
        done = subprocess.run(
            launch.command, input=launch.stdin, cwd=tmp_path, env=launch.env, capture_output=True, text=True
        )
        assert "acp_bridge" not in done.stderr
        stream = AcpBackend().stream(job, tmp_path)
        for line in done.stdout.splitlines():
            stream.feed(line)
        return stream.reply(done.returncode, done.stderr)

    return run


@pytest.mark.slow
def test_another_agent_gets_its_model_and_the_mode_in_which_it_asks(other_agent):
    reply = other_agent(model="large")
    assert (reply.result, reply.usage.cost_usd) == ({"mode": "default", "m": "large"}, 0.5)


@pytest.mark.slow
def test_a_reader_that_edits_without_asking_is_stopped(other_agent):
    failure = other_agent(access=Access.READ).failure
    assert failure.kind is FailureKind.CONFIGURATION
    assert "edits without asking" in failure.message


@pytest.mark.slow
def test_an_agent_that_dies_is_quoted(other_agent):
    failure = other_agent("Die.").failure
    assert failure.kind is FailureKind.CRASH
    assert "Out of marmalade" in failure.message


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "acp", None)
    with pytest.raises(BadInput, match=r"crewline\[acp\]"):
        AcpBackend().check(BackendSettings(kind="acp", run=[sys.executable]), {})


def edit(path):
    return {"kind": "edit", "locations": [{"path": path}]}


def execute(command):
    return {"kind": "execute", "title": command}


@pytest.mark.parametrize(
    ("call", "allowed"),
    [
        ({"kind": "read", "locations": [{"path": "a"}]}, "read edit full"),
        ({"kind": "read", "locations": [{"path": "../a"}]}, "full"),
        (edit("src/a"), "edit full"),
        (edit("../a"), "full"),
        (edit(".git/config"), "full"),
        ({"kind": "delete"}, "full"),
        (execute(GATE), "edit full"),
        (execute("sh check.sh one 2>&1 && git status --short"), "edit full"),
        (execute("sh check.sh && touch a"), "full"),
        (execute("sh check.sh $(touch a)"), "full"),
        (execute("git diff > a"), "full"),
        ({**execute("git status"), "rawInput": {"command": ["touch", "a"]}}, "full"),
        ({"kind": "fetch"}, "full"),
        ({"kind": "other", "title": "mcp__words__watchword"}, "read edit full"),
        ({"kind": "other", "title": "mcp__private__watchword"}, ""),
        ({"kind": "switch_mode"}, ""),
        ({}, "full"),
    ],
    ids=lambda value: value if isinstance(value, str) else json.dumps(value),
)
def test_a_request_is_answered_by_the_grant(call, allowed, make_job, tmp_path):
    for access in (Access.READ, Access.EDIT, Access.FULL):
        granted = grant(make_job("acp", access=access, commands=[GATE]))
        assert allows(granted, LooseJson(call), tmp_path, ["words"]) == (access in allowed.split()), access
