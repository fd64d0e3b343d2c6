"""Providers' messages, and a CLI that can't work on this machine."""

import json

import clis
import pytest
from harness import need

from crewline.backends.failures import provider_failure, start_failure
from crewline.backends.opencode import OpencodeStream
from crewline.model.calls import FailureKind
from crewline.testing import Finish, HttpError, ScriptedModel, Shell

GOOGLE = (
    "You exceeded your current quota, please check your plan and billing details. Quota exceeded for metric: "
    "requests, quotaId: GenerateRequestsPerDayPerProjectPerModel-FreeTier. Please retry in 25.1s."
)
REFRESHING = (
    "Failed to refresh OAuth token: another Claude Code process is refreshing it or exited mid-refresh. "
    "This is usually transient; retry in a minute, and if it persists close other Claude Code processes "
    "or sign in again"
)


@pytest.mark.parametrize("status", [None, 429])
@pytest.mark.parametrize(
    ("message", "kind"),
    [
        ("API Error: Server is temporarily limiting requests (not your usage limit)", FailureKind.TRANSIENT),
        (REFRESHING, FailureKind.TRANSIENT),
        ("Lock acquisition failed after 5 attempts: another process is refreshing", FailureKind.TRANSIENT),
        ("Rate limit reached: 30000 tokens per min. Try again in 2s.", FailureKind.TRANSIENT),
        ("You have exhausted your daily quota on this model.", FailureKind.USAGE_LIMIT),
        ("Quota exceeded for quota metric 'Requests' and limit 'Requests per day'", FailureKind.USAGE_LIMIT),
        (GOOGLE, FailureKind.USAGE_LIMIT),
        ("Free usage exceeded, subscribe to Go", FailureKind.USAGE_LIMIT),
    ],
)
def test_a_providers_message_is_classified(message, kind, status):
    failure = provider_failure(message, "Log in.", status)
    assert failure.kind is start_failure(message, "Log in.").kind is kind
    assert kind is FailureKind.TRANSIENT or failure.retry_at is None  # a day's quota is not back in 25 s


@pytest.mark.parametrize(
    ("small", "message", "kind"),
    [
        ("false", 'Monthly usage limit reached. To "go" on, pay.', FailureKind.USAGE_LIMIT),
        ("false", "Insufficient balance", FailureKind.CONFIGURATION),
        ("true", "Monthly usage limit reached.", None),
        ("false", "Usage limit reached. Try again in 20 seconds.", None),
        ("false", "Overloaded", None),
    ],
)
def test_opencode_is_stopped_only_for_a_lasting_refusal_in_its_log(small, message, kind):
    stream, error = OpencodeStream(), json.dumps(f"AI_APICallError: {message}")
    stream.read_log(
        f'timestamp=1 level=ERROR run=2 message="stream error" a=b small={small} error.error={error}'
    )
    assert (stream.fatal and stream.fatal.kind) is kind


def test_opencode_that_logs_a_spent_quota_and_hangs_has_met_a_usage_limit(shop):
    spent = HttpError(429, "Monthly usage limit reached. Resets in 6 days.", {"retry-after": "7200"})
    shop.settings(backends={}, backend="opencode", limits={"idle_s": 90})
    shop.write({".ai/agents/developer.md": "---\ncontract: work\non_failure: fail\n---\nBuild it.\n"})
    with ScriptedModel(lambda _: spent) as model:
        shop.env |= model.env("opencode", shop.home) | {"PATH": clis.search_path()}
        run = shop.run("fix", "Add a")
    assert "Monthly usage limit reached" in run.log
    assert len(model.requests) == 1


def codex_reviews(shop, sandbox):
    """By a codex that can make no namespace, as on Ubuntu 24.04."""
    forbid = [
        need("bwrap"),
        "--dev-bind",
        "/",
        "/",
        "--unshare-user",
        "--disable-userns",
        "--cap-drop",
        "ALL",
    ]
    scripted = {"kind": "command", "run": """touch a; echo '{"status": "done"}' > $CREWLINE_RESULT"""}
    backends = {"scripted": scripted, "codex": {"kind": "codex", "run": [*forbid, "codex"]}}
    if sandbox == "require":  # in which root may not make that namespace
        del backends["codex"]
    shop.settings(backends=backends, backend="scripted", sandbox=sandbox, review=["reader"])
    shop.write({".ai/agents/reader.md": "---\ncontract: review\nbackend: codex\n---\nRead it.\n"})
    look = "cat README.md; touch README.md new .git/new; tr '\\0' ' ' < /proc/$PPID/cmdline"
    actions = [Shell(look), Finish({"verdict": "approve", "findings": []})]
    with ScriptedModel(lambda request: actions[request.turn]) as model:
        shop.env |= model.env("codex", shop.home) | {"PATH": clis.search_path()}
        return shop.crewline("run", "fix", "Add a"), model.requests


@pytest.mark.parametrize("sandbox", ["bubblewrap", "sandbox-runtime"])
def test_our_sandbox_alone_keeps_a_codex_reviewer_read_only(shop, sandbox):
    shop.env["CREWLINE_SANDBOX"] = sandbox
    done, requests = codex_reviews(shop, "require")
    assert done.returncode == 0, done.stderr
    [seen] = requests[-1].results
    assert "A shop" in seen
    assert seen.count("Read-only file system") == 3
    assert "--sandbox danger-full-access" in seen


def test_while_codex_tries_its_sandbox_other_calls_go_on(shop):
    """Each probe waits for the other's, so both pass only if they run side by side."""
    approve = {"type": "agent_message", "text": '{"verdict": "approve"}'}
    events = [json.dumps({"type": "item.completed", "item": approve}), '{"type": "turn.completed"}']
    (shop.stage / "events").write_text("\n".join([*events, ""]))
    (shop.stage / "codex.sh").write_text(
        f'cd {shop.stage}; [ "$1" = sandbox ] || exec cat events\n'
        "touch probe.$$\n"
        "for _ in $(seq 200); do [ $(ls probe.* | wc -l) = 2 ] && exit; sleep 0.1; done\n"
        "echo 'bwrap: the other probe never started' >&2; exit 1\n"
    )
    scripted = {"kind": "command", "run": """touch a; echo '{"status": "done"}' > $CREWLINE_RESULT"""}
    backends = {"scripted": scripted, "codex": {"kind": "codex", "run": ["sh", f"{shop.stage}/codex.sh"]}}
    shop.settings(backends=backends, backend="scripted", sandbox="none", review=["one", "two"], parallel=2)
    for name in ("one", "two"):
        shop.write({f".ai/agents/{name}.md": "---\ncontract: review\nbackend: codex\n---\nRead it.\n"})
    run = shop.run("fix", "Add a")
    assert (run.code, len(list(shop.stage.glob("probe.*")))) == (0, 2), run


def test_a_codex_reviewer_whose_own_sandbox_cannot_start_is_never_asked(shop):
    done, requests = codex_reviews(shop, "none")
    assert done.returncode != 0
    assert "codex's own sandbox can't start here" in done.stdout + done.stderr
    assert requests == []
