from datetime import UTC, datetime, timedelta

import pytest

from crewline.backends.failures import provider_failure
from crewline.backends.limits import limit_notice
from crewline.model.calls import FailureKind

NOW = datetime(2026, 3, 27, 12, 0, tzinfo=UTC)  # A Friday, two days before summer time in Berlin.


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Claude AI usage limit reached|1774620000", "2026-03-27T14:00Z"),
        ("You've hit your limit · resets 3pm (Europe/Berlin)", "2026-03-27T14:00Z"),
        ("You've hit your 5-hour limit · resets 8:15am (UTC)", "2026-03-28T08:15Z"),
        ("You've hit your weekly limit · resets Mar 30, 9am (Europe/Berlin)", "2026-03-30T07:00Z"),
        ("Weekly limit reached ∙ resets Mon 12am (UTC+5:30)", "2026-03-29T18:30Z"),
        ("Opus weekly limit reached, resets Jan 2 at 12pm (UTC)", "2027-01-02T12:00Z"),
        ("You're out of extra usage · resets 11:58am (UTC)", "2026-03-27T11:58Z"),
        ("Claude usage limit reached. Your limit will reset at 18:30 UTC.", "2026-03-27T18:30Z"),
        ("You\u2019ve hit your usage limit. Upgrade to Pro, or try again at 3:45 PM.", "2026-03-27T15:45"),
        ("You've hit your usage limit. Try again at Apr 3rd, 2026 1:05 AM.", "2026-04-03T01:05"),
        ("You've hit your usage limit. Try again in 2 hours 5 minutes.", "2026-03-27T14:05Z"),
        ("Usage limit reached. It will reset in 1 day 3 hours.", "2026-03-28T15:00Z"),
        ("Error: rate limit exceeded, retry after 1m30s", "2026-03-27T12:01:30Z"),
        ("Usage limit reached.\nResets at 2026-03-27T15:00:00.5+01:00\n", "2026-03-27T14:00Z"),
        ("You've hit your limit · resets Mar 28, 3pm (No/Where)", "2026-03-28T15:00"),
    ],
)
def test_a_notice_gives_its_reset_time(text, expected):
    failure, moment = limit_notice(text, NOW), datetime.fromisoformat(expected)
    assert failure.kind is FailureKind.USAGE_LIMIT
    if moment.tzinfo or "Mar 28" in text or "Apr" in text:
        assert failure.retry_at == moment.astimezone(UTC)
    else:  # The day depends on this machine's zone.
        assert failure.retry_at.astimezone().time() == moment.time()


@pytest.mark.parametrize(
    "text",
    [
        "",
        'The API now answers "usage limit reached, try again in 5 minutes".',
        "Added the rate limit. It resets in 60 seconds.",
        "Usage limit reached",
        "Usage limit reached, resets 25:99",
        "Rate limit reached, try again in 5 minutes. " + "That is the new message. " * 30,
    ],
)
def test_other_talk_of_limits_is_not_a_notice(text):
    assert limit_notice(text, NOW) is None


@pytest.mark.parametrize(
    ("message", "status", "expected"),
    [
        ("Rate limit reached for tokens. Try again in 1.2s", 429, FailureKind.TRANSIENT),
        ("Rate limit reached for requests per day. Try again in 7h12m", 429, FailureKind.USAGE_LIMIT),
        ("You've hit your usage limit.", None, FailureKind.USAGE_LIMIT),
        ("Your credit balance is too low", 400, FailureKind.CONFIGURATION),
        ("You exceeded your current quota, check your billing details", 429, FailureKind.CONFIGURATION),
        ("unexpected status 403 Forbidden", None, FailureKind.CONFIGURATION),
        ("Not logged in · Please run /login", None, FailureKind.CONFIGURATION),
        ("model: nope", 404, FailureKind.CONFIGURATION),
        ("The authentication service is down", 503, FailureKind.TRANSIENT),
        ("stream disconnected before completion", None, FailureKind.TRANSIENT),
        ("Codex ran out of room in the model's context window.", None, FailureKind.CONTEXT_OVERFLOW),
        ("Something new", None, FailureKind.CRASH),
    ],
)
def test_a_providers_error_is_classified(message, status, expected):
    assert provider_failure(message, "Log in.", status).kind is expected


def test_a_long_wait_is_a_usage_limit_whatever_the_message():
    later = datetime.now(UTC) + timedelta(hours=1)
    failure = provider_failure("Slow down", "Log in.", 429, later)
    assert (failure.kind, failure.retry_at) == (FailureKind.USAGE_LIMIT, later)
