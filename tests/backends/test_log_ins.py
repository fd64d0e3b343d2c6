"""All sandboxed calls and the user share one valid log-in."""

import base64
import json
import os
import re
import threading
import time
from contextlib import contextmanager

import clis
import pytest
from harness import need, until
from loopback import serving
from subscription import subscribed

from crewline.backends.log_ins import LogIns
from crewline.model.settings import BackendSettings
from crewline.testing import Finish, ScriptedModel, Shell

DONE = Finish({"status": "done", "summary": "Did it."})


def one_file(request):
    return [Shell("touch $CREWLINE_TASK.txt"), DONE][request.turn]


@contextmanager
def subscriber(shop, script, seconds_left):
    """The real claude, whose every request goes to a server of the test's."""
    need("bwrap")
    shop.settings(backends={}, backend="claude", sandbox="require", parallel=4)
    file = shop.home / ".claude" / ".credentials.json"
    with ScriptedModel(script) as model, subscribed(file, model.url, shop.stage) as subscription:
        shop.env |= model.env("claude", shop.home) | subscription.env | {"PATH": clis.search_path()}
        for name in ("ANTHROPIC_API_KEY", "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_MAX_RETRIES"):
            del shop.env[name]
        subscription.save(seconds_left)
        yield subscription


@pytest.mark.end_to_end
@pytest.mark.parametrize("sandbox", ["bubblewrap", "sandbox-runtime"])
def test_four_parallel_calls_on_an_expired_log_in_leave_it_valid(shop, sandbox):
    shop.env["CREWLINE_SANDBOX"] = sandbox
    together = threading.Barrier(4, timeout=60)

    def script(request):
        if request.turn == 0:
            together.wait()
        return one_file(request)

    with subscriber(shop, script, -60) as subscription:
        shop.tasks(a={}, b={}, c={}, d={})
        run = shop.run()
    assert (run.code, run.states) == (0, dict.fromkeys("abcd", "done")), run
    assert (subscription.is_valid, subscription.renewals, subscription.refused) == (True, 1, 0)


def test_a_log_in_that_runs_out_during_a_call_is_renewed_and_the_folder_stays_closed(shop):
    shop.commit({"look.sh": "touch ~/.claude/CLAUDE.md 2> a.txt\n"})

    def script(request):
        if request.turn == 0:
            subscription.save(10)
            until(lambda: subscription.renewals and subscription.is_valid)
        return [Shell("sh look.sh"), DONE][request.turn]

    with subscriber(shop, script, 3600) as subscription:
        run = shop.run("fix", "Add a")
    assert run.code == 0, run
    assert (subscription.is_valid, subscription.renewals, subscription.refused) == (True, 1, 0)
    assert "Read-only file system" in shop.read(run.branch, "a.txt")


def test_a_program_of_the_workspace_has_its_log_in_renewed_by_the_cli_on_path(shop):
    shop.commit({"agent.sh": 'exec claude "$@"\n'})
    with subscriber(shop, one_file, -60) as subscription:
        shop.settings(backends={"own": {"kind": "claude", "run": ["sh", "agent.sh"]}}, sandbox="require")
        run = shop.run("fix", "Add a")
    assert run.code == 0, run
    assert (subscription.is_valid, subscription.renewals, subscription.refused) == (True, 1, 0)


def test_a_kill_in_the_middle_of_a_slow_renewal_loses_nothing(shop):
    with subscriber(shop, one_file, -60) as subscription:
        subscription.may_answer.clear()
        with shop.driving("run", "fix", "Add a") as driver:
            until(lambda: subscription.renewals)
            os.killpg(driver.pid, 9)
        time.sleep(3)  # the provider is slower than most of claude's commands will wait for
        subscription.may_answer.set()
        until(lambda: subscription.is_valid)
        assert shop.resume().state == "done"
    assert (subscription.renewals, subscription.refused) == (1, 0)


def test_a_renewal_that_fails_is_tried_again_and_a_revoked_log_in_asks_for_a_new_one(shop):
    with subscriber(shop, one_file, -60) as subscription:
        subscription.outages = 1
        assert shop.run("fix", "Add a").code == 0
        assert (subscription.is_valid, subscription.outages) == (True, 0)

        subscription.save(-60)
        subscription.renewals += 1
        run = shop.run("fix", "Add b")
    assert run.code != 0
    assert "Log in with `claude auth login`" in json.dumps(run.document) + run.log


def claude(token, stamp):
    other = {"mcpOAuth": {"x": {"refreshToken": "other", "expiresAt": 9}}}
    return {"claudeAiOauth": {"accessToken": token, "refreshToken": token, "expiresAt": stamp}} | other


def codex(token, stamp):
    tokens = {"access_token": token, "refresh_token": token}
    return {"auth_mode": "chatgpt", "tokens": tokens, "last_refresh": f"2026-01-0{stamp}T00:00:00.123456789Z"}


def gemini(token, stamp):
    return {"access_token": token, "refresh_token": token, "token_type": "Bearer", "expiry_date": stamp}


@pytest.mark.parametrize(
    ("shape", "ours", "theirs"),
    [
        (claude, "claude/home/.credentials.json", ".claude/.credentials.json"),
        (codex, "codex/home/auth.json", ".codex/auth.json"),
        (gemini, "gemini/home/.gemini/oauth_creds.json", ".gemini/oauth_creds.json"),
    ],
)
def test_only_a_newer_log_in_is_copied_back(tmp_path, shape, ours, theirs):
    new, old = tmp_path / "job" / ours, tmp_path / theirs
    log_ins = LogIns(BackendSettings(kind="claude"), {"HOME": str(tmp_path)}, tmp_path / "job")

    def after(users, calls):
        for file, content in ((old, users), (new, calls)):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(content if isinstance(content, str) else json.dumps(content))
        log_ins.copy_back()
        return json.loads(old.read_text())

    valid = shape("valid", 2)
    for worse in (shape("", 3), shape("older", 1), {}, "", '{"cut', "null", {"note": "x"}):
        assert after(valid, worse) == valid
    for worse in (shape("older", 1), shape("", 3), ""):
        assert after(worse, valid) == valid
    assert (old.stat().st_mode & 0o777, [*old.parent.iterdir()]) == (0o600, [old])
    old.unlink()
    log_ins.copy_back()
    assert not old.exists()


def test_parallel_codex_calls_spend_each_token_once_at_the_start_and_midway(shop):
    need("bwrap")
    shop.settings(backends={}, backend="codex", sandbox="require", parallel=3)
    shop.tasks(a={}, b={}, c={})
    file, spent = shop.home / ".codex" / "auth.json", []

    def token(seconds_left):
        who = {"https://api.openai.com/auth": {"chatgpt_user_id": "ada", "chatgpt_account_id": "dummy"}}
        claims = json.dumps(who | {"exp": int(time.time()) + seconds_left, "n": len(spent)}).encode()
        return f"e30.{base64.urlsafe_b64encode(claims).decode().rstrip('=')}.c2ln"

    def tokens():
        return json.loads(file.read_text())["tokens"]

    def expire():
        saved = codex(f"refresh-{len(spent)}", 1)
        saved["tokens"] |= {"id_token": token(0), "access_token": token(-60), "account_id": "dummy"}
        (draft := file.with_name("draft")).write_text(json.dumps(saved))
        draft.replace(file)

    def provider(request):
        if request.path == "/token":
            spent.append(request.body["refresh_token"])
            return 200, {"access_token": token(86400), "refresh_token": f"refresh-{len(spent)}"}, {}
        if request.path == "/v1/models":  # which it then keeps in a cache
            return 200, {"models": []}, {}
        if request.headers["Authorization"] != f"Bearer {tokens()['access_token']}":
            return 401, {}, {}
        return 307, {}, {"Location": f"{model.url}{request.path}"}

    together = threading.Barrier(3, action=expire, timeout=60)

    def script(request):
        if request.turn == 0 and len(spent) < 2:
            together.wait()
            until(lambda: tokens()["refresh_token"] == "refresh-2", 20)
        return one_file(request)

    with ScriptedModel(script) as model, serving(provider) as url:
        shop.env |= model.env("codex", shop.home) | {"PATH": clis.search_path()}
        shop.env |= dict.fromkeys(("HTTPS_PROXY", "HTTP_PROXY"), url)
        shop.env["CODEX_REFRESH_TOKEN_URL_OVERRIDE"] = f"{url}/token"
        config = file.with_name("config.toml")
        settings = config.read_text().replace(model.url, url)
        config.write_text(re.sub("env_key = .*", "requires_openai_auth = true", settings))
        expire()
        run = shop.run()
    assert (run.code, spent) == (0, ["refresh-0", "refresh-1"]), run
    assert len(model.requests) == 6
