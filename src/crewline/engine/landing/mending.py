"""What a task's mend must pass. It is new code, so: all the checks that the work had passed before."""

from dataclasses import replace

from crewline.engine.context import Assignment, Brief, Cursor, Work
from crewline.model.checks import AgentCheck, ApproveCheck, Check, RunCheck
from crewline.model.contracts import Contract
from crewline.model.syntax.templates import names


def without_last_proof(at: Cursor, checks: list[Check]) -> list[Check]:
    """The checks less a last `proof`, which the queue would only repeat. A person must see it before."""
    real = [number for number, check in enumerate(checks) if check != "reviews" or at.run.settings.review]
    if at.needs_person or not real or checks[real[-1]] != "proof":
        return checks
    return checks[: real[-1]] + checks[real[-1] + 1 :]  # `reviews` stays, for a crew that gains reviewers


def developer_of(at: Cursor, work: Work, mender: str) -> str:
    """The role that must have seen a person's notes before the task lands."""
    authors = [each.brief.role.name for each in work.passed.assignments]
    return mender if at.history.calls[mender] or not authors else authors[-1]


def mend_assignment(at: Cursor, work: Work, mender: str) -> Assignment:
    """The checks of roles with no `writes` come first, under the landing's keys, as stored runs have them."""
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
    """The tests no longer fail; and a person is asked again just before the landing."""
    if isinstance(check, RunCheck) and brief.contract != Contract.WORK and "result" in names(check.stdin):
        return False  # a mend has no result of that kind
    return check != "red" and not isinstance(check, ApproveCheck)


def _distinct(checks: list[tuple[Check, Cursor]]) -> list[tuple[Check, Cursor]]:
    """Each check once. One with templates is another check where it reads other names."""
    found: dict[str, tuple[Check, Cursor]] = {}
    for check, at in checks:
        has_templates = isinstance(check, RunCheck) or (isinstance(check, AgentCheck) and check.since)
        found.setdefault(repr((check, at.frame if has_templates else None)), (check, at))
    return list(found.values())
