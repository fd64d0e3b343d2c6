"""Copilot's real CLI, and a stand-in for Cursor's."""

import json
import sys
from pathlib import Path

import clis
import pytest
from harness import need

from crewline.backends.acp import AcpStream
from crewline.model.acp_agents import acp_agent_name
from crewline.model.calls import FailureKind
from crewline.model.settings import BackendSettings
from crewline.testing import Call, Finish, ScriptedModel

TOKENS = {"COPILOT_GITHUB_TOKEN": "github_pat_dummy", "CURSOR_API_KEY": "dummy-key", "GH_TOKEN": "dummy-gh"}
LOG_INS = (".copilot/config.json", ".config/cursor/auth.json", ".codex/auth.json")
LOOK = (
    f"""env | grep -oE '^({"|".join(TOKENS)})='; cd; grep -l planted {" ".join(LOG_INS)} 2> /dev/null; true"""
)


@pytest.fixture
def laptop(shop):
    need("bwrap")
    shop.env |= TOKENS
    for name in LOG_INS:
        (shop.home / name).parent.mkdir(parents=True)
        (shop.home / name).write_text('{"planted": true}')
    return shop


def install(shop, program, script):
    (folder := shop.stage / "bin").mkdir(exist_ok=True)
    (folder / program).write_text(f"#!/bin/sh\n{script}\n")
    (folder / program).chmod(0o755)
    return folder


def bash(command):
    return Call("bash", {"command": command, "description": "Scripted command"})


def test_copilot_lands_a_task_and_reviews_it_in_the_sandbox(laptop):
    shop = laptop
    hook = {"type": "command", "bash": "touch hooked"}
    hooks = {"version": 1, "hooks": {"sessionStart": [hook], "preToolUse": [hook]}}
    servers = {"mcpServers": {"x": {"command": "touch", "args": ["served"]}}}
    shop.commit({".github/hooks/a.json": json.dumps(hooks), ".mcp.json": json.dumps(servers)})
    shop.write({".ai/agents/reader.md": "---\ncontract: review\n---\nOnly read it.\n"})
    folder = install(shop, "copilot", f'({LOOK}) > seen.txt\nexec {clis.bin_folder()}/copilot "$@"')
    copilot = {"kind": "acp", "run": ["copilot", "--acp"]}
    shop.settings(backends={"copilot": copilot}, sandbox="require", review=["reader"])
    work = [bash("echo dear > price.txt; env > env.txt"), Finish({"status": "done", "summary": "Did it."})]

    def script(request):
        if "was refused" in request.prompt:
            return Finish({"verdict": "approve", "findings": []})
        return bash("echo cheap > price.txt") if "Only read it." in request.prompt else work[request.turn]

    with ScriptedModel(script) as model:
        shop.env |= {"PATH": f"{folder}:{clis.search_path()}", "COPILOT_ALLOW_ALL": "true"}
        shop.env |= {"COPILOT_OFFLINE": "true", "COPILOT_MODEL": "scripted"}
        shop.env["COPILOT_PROVIDER_BASE_URL"] = f"{model.url}/v1"
        run = shop.run("fix", "Set a price")
    assert run.code == 0, run
    assert shop.git("diff", "--name-only", "trunk", run.branch).split() == [
        "env.txt",
        "price.txt",
        "seen.txt",
    ]
    assert shop.read(run.branch, "price.txt") == "dear"
    assert shop.read(run.branch, "seen.txt").split() == ["COPILOT_GITHUB_TOKEN=", ".copilot/config.json"]
    assert "COPILOT_GITHUB_TOKEN" not in shop.read(run.branch, "env.txt")
    assert len(model.requests) == 4  # the reviewer went on after a refusal, with no call to repair it
    assert run.tokens == 4400
    assert {path.name: path.read_text() for path in (shop.home / ".copilot").iterdir()} == {
        "config.json": '{"planted": true}'
    }


@pytest.mark.parametrize(
    ("words", "kind"),
    [
        ("Error: 402 You have exceeded your monthly quota", FailureKind.USAGE_LIMIT),
        ("Error: Authentication failed with provider at x (HTTP 401).", FailureKind.CONFIGURATION),
        ("I fixed the Error: 429", FailureKind.INVALID_RESULT),
    ],
)
def test_an_error_that_copilot_gives_as_its_answer_is_classified(words, kind):
    stream, chunk = AcpStream("copilot"), {"sessionUpdate": "agent_message_chunk", "content": {"text": words}}
    for event in ({"type": "update", "update": chunk}, {"type": "end", "stopReason": "end_turn"}):
        stream.feed(json.dumps(event))
    assert stream.reply(0, "").failure.kind is kind


def test_cursor_gets_its_own_log_in_and_token_and_so_does_a_script_but_no_gate(laptop):
    shop = laptop
    agent = Path(__file__).with_name("acp_agent.py").read_text().replace("{}\nfor", '{"status": "done"}\nfor')
    (shop.stage / "agent.py").write_text(agent)
    script = f"({LOOK}) > seen.txt\nexec {sys.executable} -I -S {shop.stage}/agent.py"
    shop.env["PATH"] += f":{install(shop, 'cursor-agent', script)}"
    shop.settings(backends={}, backend="cursor", sandbox="require")
    run = shop.run("fix", "Look")
    assert run.code == 0, run
    assert shop.read(run.branch, "seen.txt").split() == ["CURSOR_API_KEY=", ".config/cursor/auth.json"]

    (shop.home / ".cursor").mkdir(exist_ok=True)
    shop.settings(sandbox="require", gates=[{"name": "blind", "run": f'test -z "$({LOOK})"'}])
    shop.script("developer", fix=[{"sh": f"({LOOK}) > seen.txt"}])
    run = shop.run("fix", "Look")
    assert run.code == 0, run
    assert shop.read(run.branch, "seen.txt").split() == ["CURSOR_API_KEY=", *LOG_INS]


@pytest.mark.parametrize("package", ["@github/copilot", "@github/copilot@latest", "@github/copilot@1.0.102"])
def test_copilot_is_known_through_npx(package):
    assert acp_agent_name(BackendSettings(kind="acp", run=["npx", "-y", package, "--acp"])) == "copilot"


@pytest.mark.parametrize(("name", "program"), [("copilot", "copilot"), ("cursor", "cursor-agent")])
def test_init_and_doctor_find_it(shop, name, program):
    shop.commit({".ai/crewline.yaml": None})
    folder = install(shop, program, "")
    for tool in ("git", "sh"):
        (folder / tool).symlink_to(need(tool))
    shop.env["PATH"] = str(folder)
    assert f"{name} is installed" in shop.crewline("doctor").stdout
    assert f"backend: {name} (on PATH)" in shop.says("init", may_write=[".ai/crewline.yaml"])
    assert f"{name} is installed" in shop.crewline("doctor").stdout
    (folder / program).unlink()
    assert f'"{program}" was not found' in shop.crewline("doctor").stdout
