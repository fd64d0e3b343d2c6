"""Recognises a usage-limit notice, and reads from it when the limit resets."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from crewline.model.calls import Failure, FailureKind

_MAX_LENGTH = 500

# These patterns are compiled at first use, since that is slow and most runs meet no limit. A notice must
# start the text, so that an agent's summary of work on rate limits is not mistaken for one.
_NOTICE = r"""(?ix)\W*(?:(?:api\ )?error\W+(?:429\W+)?)?(?:
        you(?:\Wve|\ have)?\ (?:hit|reached|exceeded)\ (?:your|the)\ [\w\ '\u2019.-]{0,40}(?:limit|quota)
      | you(?:\Wre|\ are)\ out\ of\ [\w\ ]{0,20}(?:usage|credits)
      | (?:(?:claude|ai|codex|opus|sonnet|the|your|usage|rate|session|daily|weekly|monthly|\d+.hour)\ ){0,5}
        (?:limit|quota)\ (?:has\ been\ |was\ |is\ )?(?:reached|exceeded|hit)\b
    )"""
_CUE = r"(?:resets?|again|retry|until|available)"
_EPOCH = rf"(?i)(?:\||{_CUE}[ _]?at\W{{1,3}})(\d{{10}})(?:\d{{3}})?\b"
_ISO = (
    rf"(?i){_CUE}\D{{1,12}}(\d{{4}}-\d\d-\d\d)(?:T| at | )(\d\d:\d\d(?::\d\d)?)"
    r"(?:\.\d+)? ?(Z|UTC|[+-]\d\d:?\d\d)?"
)
_SPAN = r"(\d{1,9}(?:\.\d+)?) ?(ms|d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z])"
_WAIT = rf"(?i){_CUE} (?:in|after) (?:about )?(?:{_SPAN}(?:,| |and)*)+"
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
_CLOCK = rf"""(?ix){_CUE}\ (?:at\ |on\ |after\ )?
    (?:(?P<weekday>{"|".join(_WEEKDAYS)})[a-z]*,?\ |(?P<tomorrow>tomorrow)\ |today\ )?
    (?:(?P<month>{"|".join(_MONTHS)})[a-z]*\ (?P<day>\d\d?)(?:st|nd|rd|th)?,?\ (?:(?P<year>\d{{4}}),?\ )?)?
    (?:at\ )?(?=\d\d?(?::\d\d|\ ?[ap]m))(?P<hour>\d\d?)(?::(?P<minute>\d\d))?\ ?(?P<half>[ap]m)?
    (?:\ ?\(?(?P<zone>[a-z]+(?:/[\w+-]+)+|(?:UTC|GMT)(?:[+-]\d\d?(?::\d\d)?)?))?"""
# "Resets 3pm", read at 3:01, means now and not tomorrow.
_JUST_PAST = timedelta(minutes=10)


def from_now(seconds: float) -> datetime:
    """The end of a wait that a provider asked for, at most a year away."""
    return datetime.now(UTC) + timedelta(seconds=min(seconds, 365 * 86400))


def limit_notice(text: str, now: datetime | None = None) -> Failure | None:
    """A failure if `text` is nothing but a short notice of a usage limit, with a reset time."""
    if len(text) > _MAX_LENGTH or not re.match(_NOTICE, text := " ".join(text.split())):
        return None
    retry_at = reset_time(text, now)
    return Failure(kind=FailureKind.USAGE_LIMIT, message=text, retry_at=retry_at) if retry_at else None


def reads_like_notice(text: str) -> bool:
    return re.match(_NOTICE, text) is not None


def reset_time(text: str, now: datetime | None = None) -> datetime | None:
    """When `text` says to come back, in UTC. A time with no zone is local, as the CLIs print it."""
    now = now or datetime.now(UTC)
    try:
        if epoch := re.search(_EPOCH, text):
            return datetime.fromtimestamp(int(epoch[1]), UTC)
        if iso := re.search(_ISO, text):
            offset = (iso[3] or "").upper().replace("UTC", "Z")
            return datetime.fromisoformat(f"{iso[1]}T{iso[2]}{offset}").astimezone(UTC)
        if wait := re.search(_WAIT, text):
            spans = re.findall(_SPAN, wait[0].lower())
            seconds = sum(float(count) * _SECONDS.get(unit, _SECONDS[unit[0]]) for count, unit in spans)
            return now + timedelta(seconds=seconds)
        if clock := re.search(_CLOCK, text):
            return _next_time(clock, now).astimezone(UTC)
    except (ValueError, OverflowError):  # Such as 25:00, or February 30.
        pass
    return None


def _next_time(clock: re.Match[str], now: datetime) -> datetime:
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"].lower() == "pm" else 0)
    # Naive local time, unlike a fixed offset, follows a change to or from summer time.
    zone = _zone(clock["zone"])
    today = now.astimezone(zone).replace(tzinfo=zone)
    moment = today.replace(hour=hour, minute=int(clock["minute"] or 0), second=0, microsecond=0)
    if clock["month"]:
        month, day = _MONTHS.index(clock["month"].lower()) + 1, int(clock["day"])
        year = int(clock["year"] or today.year + (month < today.month - 1))
        return moment.replace(year=year, month=month, day=day)
    if clock["tomorrow"]:
        return moment + timedelta(days=1)
    period = 1
    if clock["weekday"]:
        period = 7
        moment += timedelta(days=(_WEEKDAYS.index(clock["weekday"].lower()) - today.weekday()) % 7)
    return moment + timedelta(days=period) if moment < today - _JUST_PAST else moment


def _zone(name: str | None) -> tzinfo | None:
    if not name:
        return None
    if fixed := re.fullmatch(r"(?:UTC|GMT)(?:([+-])(\d+):?(\d*))?", name, re.IGNORECASE):
        offset = timedelta(hours=int(fixed[2] or 0), minutes=int(fixed[3] or 0))
        return timezone(-offset if fixed[1] == "-" else offset)
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):  # Windows has no zone database. The CLIs name the local zone.
        return None
