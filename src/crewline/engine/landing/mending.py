"""What a task's mend must pass. It is new code, so: all the checks that the work had passed before."""

from dataclasses import replace

from crewline.engine.context import Assignment, Brief, Cursor, Work
from crewline.model.checks import AgentCheck, ApproveCheck, Check, RunCheck


def without_last_proof(at: Cursor, checks: list[Check]) -> list[Check]:
    """The checks less a last `proof`, which the queue would only repeat. A person must see it before."""
    real = [check for check in checks if check != "reviews" or at.run.settings.review]
    return real[:-1] if real[-1:] == ["proof"] and not at.needs_person else checks


def mend_assignment(at: Cursor, work: Work, mender: str) -> Assignment:
    general: list[tuple[Check, Cursor]] = []
    narrow: list[tuple[Check, Cursor]] = []
    prompt = ""
    for passed in work.passed.assignments:
        role = passed.brief.role
        prompt = passed.brief.prompt if role.name == mender else prompt
        for check, origin in passed.checks:
            # The tests no longer fail, and a person is asked again just before the landing.
            if check == "red" or isinstance(check, ApproveCheck):
                continue
            if role.name == mender or role.writes is None:
                general.append((check, replace(at, frame=origin.frame)))
            else:  # keyed under its own step, since stored runs count the landing's keys without these
                narrow.append((check, replace(at, frame=origin.frame, path=origin.path, step=origin.step)))
    general = _distinct(general)
    kept = without_last_proof(at, [check for check, _ in general])
    checks = [each for each in general if each[0] in kept] + _distinct(general + narrow)[len(general) :]
    return Assignment(Brief.for_author(at.run.crew.roles[mender], prompt), checks)


def _distinct(checks: list[tuple[Check, Cursor]]) -> list[tuple[Check, Cursor]]:
    """Each check once. One with templates is another check where it reads other names."""
    found: dict[str, tuple[Check, Cursor]] = {}
    for check, at in checks:
        has_templates = isinstance(check, RunCheck) or (isinstance(check, AgentCheck) and check.since)
        found.setdefault(repr((check, at.frame if has_templates else None)), (check, at))
    return list(found.values())
