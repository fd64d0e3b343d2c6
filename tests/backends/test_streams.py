import json
from datetime import UTC, datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from crewline.backends.claude import ClaudeStream
from crewline.backends.codex import CodexStream
from crewline.backends.opencode import OpencodeStream
from crewline.backends.results import last_object
from crewline.model.calls import FailureKind

NOTICE = "You've hit your usage limit. Try again in 2 hours."
ENDINGS = {
    ClaudeStream: lambda text: [{"type": "result", "is_error": False, "result": text}],
    CodexStream: lambda text: [
        {"type": "item.completed", "item": {"id": "1", "type": "agent_message", "text": text}},
        {"type": "turn.completed"},
    ],
    OpencodeStream: lambda text: [
        {"type": "text", "part": {"text": text}},
        {"type": "step_finish", "part": {"reason": "stop"}},
    ],
}
every_stream = pytest.mark.parametrize("new", ENDINGS)


def fed(stream, *events):
    for event in events:
        stream.feed(json.dumps(event))
    return stream


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('Like {"a": 1}, so:\n```json\n{"b": {"c": "}"}}\n```\nIt returns {} for {x}.', {"b": {"c": "}"}}),
        ('d = {"a": x}\n{"b": "two\nlines"}', {"b": "two\nlines"}),
        ('{"verdict": "approve"} was a draft. {"verdict": "revise", "findings": [{"a": 1}', None),
        ('{"a":' * 100_000, None),
        ('{"' * 500_000, None),
        ("[1]", None),
    ],
    ids=["prose", "after code", "cut off", "deep", "rubbish", "array"],
)
def test_the_result_is_the_last_object(text, expected):
    assert last_object(text) == expected


@every_stream
def test_noise_and_cut_lines_are_passed_over(new):
    stream = new()
    for line in ("", "a warning", '{"type": "user", "cut', "[]", '{"a":' * 100_000):
        stream.feed(line)
    assert not stream.complete
    assert fed(stream, *ENDINGS[new]('{"a": 1}')).complete
    assert stream.reply(None, "").result == {"a": 1}


@every_stream
@pytest.mark.parametrize("exit_code", [0, 1])
def test_a_bare_notice_is_a_usage_limit(new, exit_code):
    failure = fed(new(), *ENDINGS[new](NOTICE)).reply(exit_code, "").failure
    assert failure.kind is FailureKind.USAGE_LIMIT
    assert failure.retry_at > datetime.now(UTC)


@every_stream
def test_a_result_may_quote_a_notice(new):
    reply = fed(new(), *ENDINGS[new](f'{NOTICE} {{"a": 1}}')).reply(0, "")
    assert (reply.result, reply.failure) == ({"a": 1}, None)


@every_stream
@pytest.mark.parametrize("exit_code", [None, 0, 1, -9])
def test_tool_output_never_classifies_a_failure(new, exit_code):
    stream = fed(
        new(),
        {"type": "user", "message": {"content": [{"type": "tool_result", "content": NOTICE}]}},
        {"type": "item.completed", "item": {"type": "command_execution", "aggregated_output": NOTICE}},
        {"type": "tool_use", "part": {"tool": "bash", "state": {"status": "error", "error": NOTICE}}},
    )
    assert stream.fatal is None
    assert stream.reply(exit_code, "status 401").failure.kind is FailureKind.CRASH


@every_stream
def test_a_cli_that_rejects_our_flags_is_misconfigured(new):
    failure = new().reply(1, "error: unknown option '--json'").failure
    assert failure.kind is FailureKind.CONFIGURATION
    assert "up to date" in failure.message


TYPES = "system assistant user result rate_limit_event error item.completed turn.failed step_finish text"
KEYS = "message content usage error data item part tokens cost result is_error rate_limit_info resetsAt"
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=3)
    ),
    max_leaves=6,
)


@every_stream
@settings(deadline=None, suppress_health_check=[HealthCheck.too_slow], derandomize=True)
@given(st.sampled_from(TYPES.split()), st.dictionaries(st.sampled_from(KEYS.split()), values, max_size=4))
def test_a_misshapen_event_gives_no_result(new, kind, fields):
    assert fed(new(), {"type": kind, **fields}).reply(0, "").failure is not None


def test_claude_under_a_subscription_gives_an_estimate_and_the_exact_reset():
    reply = fed(
        ClaudeStream(),
        {"type": "system", "subtype": "init", "apiKeySource": "none"},
        {"type": "rate_limit_event", "rate_limit_info": {"status": "rejected", "resetsAt": 4_000_000_000}},
        {"type": "result", "subtype": "success", "is_error": True, "result": "No", "total_cost_usd": 0.5},
    ).reply(1, "")
    assert (reply.failure.kind, reply.failure.retry_at.timestamp()) == (FailureKind.USAGE_LIMIT, 4e9)
    assert (reply.usage.cost_usd, reply.usage.estimated) == (0.5, True)


def test_claude_is_in_a_tool_until_every_call_has_a_result():
    calls = {"type": "assistant", "message": {"content": [{"type": "tool_use"}, {"type": "tool_use"}]}}
    result = {"type": "user", "message": {"content": [{"type": "tool_result"}]}}
    assert fed(ClaudeStream(), calls, result).tool_open
    assert not fed(ClaudeStream(), calls, result, result).tool_open
    next_reply = {"type": "stream_event", "event": {"type": "message_start"}}
    assert not fed(ClaudeStream(), calls, next_reply).tool_open


def test_opencode_is_stopped_when_it_loops_on_broken_replies():
    broken = {"type": "step_finish", "part": {"reason": "unknown"}}
    assert fed(OpencodeStream(), broken).fatal is None
    assert fed(OpencodeStream(), *[broken] * 5).fatal.kind is FailureKind.TRANSIENT


@pytest.mark.parametrize("wait", ["7200", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_opencode_reads_retry_after(wait):
    data = {"message": "Slow down", "statusCode": 429, "responseHeaders": {"retry-after": wait}}
    stream = fed(OpencodeStream(), {"type": "error", "error": {"name": "APIError", "data": data}})
    assert stream.reply(1, "").failure.kind is FailureKind.USAGE_LIMIT
