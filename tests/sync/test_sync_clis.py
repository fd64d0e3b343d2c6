"""The real CLIs load what sync wrote."""

import json
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import clis
import pytest

from crewline.testing import Say, ScriptedModel

pytestmark = pytest.mark.slow

ROLE, RULE, COMMAND = "You count every heron twice.", "Money is never a float.", "Tally the marsh"


def run_synced_role(shop, kind, model, *args, at=None):
    """Runs the CLI on a synced project. Returns the model request that contains the role's prompt."""
    shop.write(
        {
            ".ai/agents/auditor.md": f"---\ndescription: Audits: birds\ntools: Read, Grep\n---\n{ROLE}\n",
            ".ai/rules/money.md": RULE,
            ".ai/commands/tally.md": f"---\ndescription: Tallies\n---\n{COMMAND}: $ARGUMENTS\n",
        }
    )
    # With Codex among them, OpenCode has to find the commands in its skills.
    shop.unchecked("sync", "--to", "claude,codex,opencode").check_returncode()
    with model:
        env = shop.env | model.env(kind, shop.home) | {"PATH": clis.search_path(), "PWD": str(shop.root)}
        if kind == "codex":
            with (shop.home / ".codex/config.toml").open("a") as config:
                config.write(f'[projects.{json.dumps(str(shop.root))}]\ntrust_level = "trusted"\n')
        command = [clis.bin_folder() / kind, *args]
        done = subprocess.run(
            command, cwd=shop.root, env=env, input="", capture_output=True, text=True, timeout=120
        )
    assert done.returncode == 0, done.stdout + done.stderr
    requests = (at or model).requests
    everything = str([each.body for each in requests])
    assert [text for text in (ROLE, RULE, COMMAND) if text not in everything] == []
    return next(each for each in requests if ROLE in str(each.body))


@pytest.fixture
def model():
    return ScriptedModel(lambda request: Say("Done."))


@pytest.mark.end_to_end
def test_claude(shop, model):
    request = run_synced_role(shop, "claude", model, "-p", "--agent", "auditor", "/tally east")
    assert {"Read", "Grep", "Glob", "Edit", "Write", "Bash"}.intersection(request.tools) == {"Read", "Grep"}
    assert f"{COMMAND}: east" in str(request.body)


def test_opencode(shop, model):
    request = run_synced_role(
        shop, "opencode", model, "run", "--agent", "auditor", "--title", "t", "--command", "tally", "east"
    )
    assert set(request.tools) == {"read", "grep"}
    assert "east" in str(request.body)


class Delegating(BaseHTTPRequestHandler):
    """Codex takes a role only in a subagent, whose tools are in a namespace that `Call` can't name."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        results = [each["output"] for each in body["input"] if each.get("type") == "function_call_output"]
        self.server.requests.append(SimpleNamespace(body=body))
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
        if ROLE not in str(body) and len(results) < 2:
            name, arguments = "spawn_agent", {"agent_type": "auditor", "message": "Go."}
            if results:
                name, arguments = "wait_agent", {"targets": [json.loads(results[0])["agent_id"]]}
            item = {"type": "function_call", "call_id": name, "namespace": "multi_agent_v1", "name": name}
            item["arguments"] = json.dumps(arguments)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in (
            {"type": "response.output_item.done", "output_index": 0, "item": item},
            {"type": "response.completed", "response": {"id": "resp"}},
        ):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())


def test_codex(shop, model):
    with ThreadingHTTPServer(("127.0.0.1", 0), Delegating) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        address = f'model_providers.scripted.base_url="http://127.0.0.1:{server.server_port}/v1"'
        try:
            run_synced_role(shop, "codex", model, "exec", "-c", address, "$tally east", at=server)
        finally:
            server.shutdown()
