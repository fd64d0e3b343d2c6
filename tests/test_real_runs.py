"""Whole commands through the real claude. Only the model is scripted."""

import contextlib
import json
import re
import tomllib
from importlib.resources import files
from pathlib import Path

import clis
import pytest
from harness import need

from crewline.crew.load import load_crew
from crewline.testing import Finish, HttpError, ScriptedModel, Shell, Stall, Write

pytestmark = pytest.mark.slow

DONE = Finish({"status": "done", "summary": "Did it."})
APPROVE = Finish({"verdict": "approve", "findings": []})
GREETING = Write("hello.txt", "Hello\n")


@contextlib.contextmanager
def claude(shop, script, **settings):
    """The model's variables are the user's own here, as a real key would be."""
    need("bwrap")
    with ScriptedModel(script) as model:
        shop.env |= model.env("claude", shop.home) | {"PATH": clis.search_path()}
        shop.settings(backend="claude", backends={}, sandbox="require", **settings)
        shop.commit()
        yield model


def reviewing(request):
    return '"verdict"' in request.prompt


def test_doctor_calls_the_model_only_when_live_and_only_once(shop):
    with claude(shop, lambda request: DONE) as model:
        assert "claude is installed" in shop.says("doctor")
        assert model.requests == []
        assert "live call: the agent answered, using 1100 tokens $" in shop.says("doctor", "--live")
    assert [sorted(request.tools) for request in model.requests] == [["Glob", "Grep", "Read"]]


def test_doctor_says_how_to_mend_a_refused_key(shop):
    with claude(shop, lambda request: HttpError(401, "invalid x-api-key")):
        assert "claude auth login" in shop.says("doctor", "--live", code=1)


def test_the_demo_runs_with_a_real_cli(shop):
    moves = tomllib.loads(files("crewline.builtin").joinpath("demo", "script.toml").read_text())
    crew = load_crew(None, "feature").roles

    def script(request):
        if reviewing(request):
            return APPROVE
        role = next(name for name in moves if name in crew and crew[name].prompt[:80] in request.prompt)
        task = re.search(r"# Task (\w+):", request.prompt)
        again = "Why it was sent back" in request.prompt or "A: Down" in request.prompt
        move = moves[role][task[1] if task else ""][-1 if again else 0]
        writes = [Write(*file) for file in move.get("files", {}).items()]
        return [*writes, Finish(move["result"])][request.turn]

    with claude(shop, script) as model:
        said = shop.says("demo", "--backend", "claude")
    assert "your own claude" in said and "The crew is scripted" not in said
    assert "discount: not accepted" in said and "Of 3: 3 proven." in said
    assert sum(map(reviewing, model.requests)) == 5  # the spec, each task, the branch


def test_a_reviewer_cannot_write(shop):
    def script(request):
        if reviewing(request):
            return [Write("hello.txt", "Mine\n"), Shell("touch sneaked.txt"), APPROVE][request.turn]
        return [GREETING, DONE][request.turn]

    with claude(shop, script, review=["code-reviewer"]) as model:
        run = shop.run("fix", "Greet")
    assert run.code == 0, run
    assert ["No such tool" in result for result in model.requests[-1].results] == [True, True]
    assert shop.git("diff", "--name-only", "HEAD", run.branch) == "hello.txt"
    assert shop.read(run.branch, "hello.txt") == "Hello"


def test_the_idle_limit_ends_a_stalled_agent_and_its_work_is_kept(shop):
    # The limit has to outlast claude's start on a busy machine.
    with claude(
        shop, lambda request: [GREETING, Stall()][request.turn], limits={"idle_s": 10, "fix_rounds": 0}
    ):
        run = shop.run("fix", "Greet")
        assert shop.processes() == []
    assert (run.code, run.item["kind"], shop.landed(run)) == (3, "stuck", []), run
    assert "printing nothing for 10 s, the limit idle_s" in run.item["text"]
    assert "+Hello" in shop.says("diff", run.run, "fix")


def test_a_key_that_overrides_a_subscription_is_named_before_the_first_call(shop):
    with claude(shop, lambda request: [GREETING, DONE][request.turn]):
        assert "will bill" not in shop.says("doctor")
        # The account alone: given a token too, claude might ask the real service about it.
        state = Path(shop.env["CLAUDE_CONFIG_DIR"], ".claude.json")
        state.parent.mkdir(exist_ok=True)
        state.write_text(json.dumps({"oauthAccount": {"emailAddress": "ada@example.com"}}))
        run = shop.run("fix", "Greet")
    assert run.code == 0, run
    before, _, after = run.log.partition("developer started")
    [warning] = [line for line in before.splitlines() if "will bill ANTHROPIC_API_KEY" in line]
    assert "developer says done" in after

    advice = re.search(r"`(.+)`", warning)[1]
    shop.write({".ai/crewline.yaml": f"backend: claude\n{advice}\n"})
    assert "will bill" not in shop.says("doctor")
