import json
from contextlib import closing
from http.client import HTTPConnection

import pytest

from crewline.testing import Call, Finish, HttpError, Say, ScriptedModel, Stall

USER = {"role": "user", "content": "the task"}
SECOND_TURNS = {
    "/v1/messages?beta=true": {
        "tools": [{"name": "t"}],
        "messages": [
            USER,
            {"role": "assistant", "content": "…"},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": "out"}]},
        ],
    },
    "/v1/responses": {
        "tools": [{"type": "function", "name": "t"}],
        "input": [USER, {"type": "function_call_output", "call_id": "1", "output": "out"}],
    },
    "/v1/chat/completions": {
        "tools": [{"function": {"name": "t"}}],
        "messages": [USER, {"role": "tool", "content": "out"}],
    },
}


def post(model, path="/v1/responses", body=None):
    connection = HTTPConnection(model.url.removeprefix("http://"))
    connection.request("POST", path, body or json.dumps({"model": "m", **SECOND_TURNS.get(path, {})}))
    return closing(connection.getresponse())


@pytest.mark.parametrize("path", SECOND_TURNS)
@pytest.mark.parametrize("action", [Say("needle"), Finish({"needle": 1}), Call("needle", {})])
def test_every_api_looks_the_same_to_a_script(path, action):
    with ScriptedModel(lambda request: action) as model, post(model, path) as response:
        assert b"needle" in response.read()
    [seen] = model.requests
    assert (seen.prompt, seen.turn, seen.results) == ("the task", 1, ("out",))
    assert (seen.tools, seen.model) == (("t",), "m")


def test_an_error_carries_its_headers():
    error = HttpError(429, "Slow down", {"Retry-After": "7"})
    with ScriptedModel(lambda request: error) as model, post(model) as response:
        assert (response.status, response.headers["retry-after"]) == (429, "7")
        assert json.load(response)["error"]["message"] == "Slow down"


def test_a_stall_blocks_nobody_else_and_ends_with_the_server():
    actions = iter([Stall(), Say("hello")])
    with ScriptedModel(lambda request: next(actions)) as model:
        stalled = post(model)
        with post(model) as response:
            assert b"hello" in response.read()
    with stalled as response:
        assert response.read().count(b"data:") == 1


@pytest.mark.parametrize(("script", "error"), [(lambda _: 1 / 0, ZeroDivisionError), (str, TypeError)])
def test_a_broken_script_fails_the_test(script, error):
    with pytest.raises(error), ScriptedModel(script) as model, post(model) as response:
        status = response.status
    assert status == 400


@pytest.mark.parametrize(("path", "body", "status"), [("/v2/x", "{}", 404), ("/v1/messages", "[", 400)])
def test_a_request_that_makes_no_sense_is_refused(path, body, status):
    with ScriptedModel(Say) as model, post(model, path, body) as response:
        assert (response.status, model.requests) == (status, [])


def test_env_overwrites_no_real_settings(tmp_path):
    config = tmp_path / ".codex" / "config.toml"
    config.parent.mkdir()
    config.write_text("mine")
    with ScriptedModel(Say) as model:
        with pytest.raises(ValueError, match="throwaway"):
            model.env("codex", tmp_path)
        with pytest.raises(ValueError, match="teletype"):
            model.env("teletype", tmp_path)
    assert config.read_text() == "mine"


def test_a_command_that_codex_hands_back_unfinished_is_waited_for():
    def output(call_id, text):
        return {"type": "function_call_output", "call_id": call_id, "output": text}

    items = [USER, output("1", "Process running with session ID 7\nOutput:\nfirst ")]
    with ScriptedModel(lambda request: Say("done")) as model:
        with post(model, body=json.dumps({"model": "m", "input": items})) as response:
            [line] = [line for line in response if b'"write_stdin"' in line]
        items.append(output(json.loads(line.removeprefix(b"data:"))["item"]["call_id"], "second"))
        with post(model, body=json.dumps({"model": "m", "input": items})) as response:
            assert b"done" in response.read()
    [seen] = model.requests
    assert seen.turn == 1
    assert seen.results[0].endswith("first second")
