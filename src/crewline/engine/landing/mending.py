"""Decides which checks a mend must pass. A mend is new code, so it repeats those that the work had passed."""

from dataclasses import replace

from crewline.engine.context import Assignment, Brief, Cursor, Work
from crewline.model.checks import AgentCheck, ApproveCheck, Check, RunCheck
from crewline.model.contracts import Contract
from crewline.model.syntax.templates import names


def without_last_proof(at: Cursor, checks: list[Check]) -> list[Check]:
    """The checks without a final `proof`, which the merge queue would only repeat.

    A task that needs a person keeps the check, since the person should approve proven work.
    """
    active = [index for index, check in enumerate(checks) if check != "reviews" or at.run.settings.review]
    if at.needs_person or not active or checks[active[-1]] != "proof":
        return checks
    # An inactive `reviews` stays in the list, since the crew may gain reviewers later.
    return checks[: active[-1]] + checks[active[-1] + 1 :]


def developer_of(at: Cursor, work: Work, mender: str) -> str:
    """The role that must have seen a person's notes before the task lands."""
    authors = [each.brief.role.name for each in work.passed.assignments]
    return mender if at.history.calls[mender] or not authors else authors[-1]


def mend_assignment(at: Cursor, work: Work, mender: str) -> Assignment:
    """The assignment for a mend, with each check that the work had passed.

    The checks of the mender and of roles with no `writes` come first, and use the landing step's keys. Stored
    runs depend on that order and on those keys.
    """
    first: list[tuple[Check, Cursor]] = []
    rest, prompt = [*work.passed.commands], ""
    for passed in work.passed.assignments:
        role = passed.brief.role
        prompt = passed.brief.prompt if role.name == mender else prompt
        checks = [(check, origin) for check, origin in passed.checks if _is_repeated(check, passed.brief)]
        if role.name == mender or role.writes is None:
            first += [(check, replace(at, frame=origin.frame)) for check, origin in checks]
        else:
            rest += checks
    first = _distinct(first)
    rest = [(check, replace(at, frame=own.frame, path=own.path, step=own.step)) for check, own in rest]
    kept = without_last_proof(at, [check for check, _ in first])
    checks = [each for each in first if each[0] in kept] + _distinct(first + rest)[len(first) :]
    return Assignment(Brief.for_author(at.run.crew.roles[mender], prompt), checks)


def _is_repeated(check: Check, brief: Brief) -> bool:
    """Whether a mend repeats this check.

    `red` is not repeated, since the tests pass by now. Nor is an approval, which is asked for just before the
    landing.
    """
    if isinstance(check, RunCheck) and brief.contract != Contract.WORK and "result" in names(check.stdin):
        return False  # the check reads a result that a mend does not give
    return check != "red" and not isinstance(check, ApproveCheck)


def _distinct(checks: list[tuple[Check, Cursor]]) -> list[tuple[Check, Cursor]]:
    """The checks without duplicates. A check with templates counts once for each frame that it reads."""
    found: dict[str, tuple[Check, Cursor]] = {}
    for check, at in checks:
        has_templates = isinstance(check, RunCheck) or (isinstance(check, AgentCheck) and check.since)
        found.setdefault(repr((check, at.frame if has_templates else None)), (check, at))
    return list(found.values())
