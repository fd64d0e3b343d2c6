"""Reviews of the work by other roles."""

import asyncio
from dataclasses import replace

from crewline.engine.calls.prompts import as_document
from crewline.engine.calls.retrying import call_role
from crewline.engine.context import Brief, Cursor, Result, Reviewed, Work
from crewline.engine.rework.rounds import note_objection
from crewline.engine.signals import GaveUp, MissedNote, Returned
from crewline.model.base import digest
from crewline.model.contracts import Contract, Finding, Review
from crewline.model.policy import Policy
from crewline.model.proof import Objection


async def check_reviews(
    at: Cursor, work: Work, names: list[str], asked: Brief, result: Result, since: str | None = None
) -> list[Objection]:
    """Have the named roles review the work side by side. `asked` is the author's brief."""
    document = as_document(asked.contract, result)
    if not (document or at.task) and since is None and work.commit == work.base:  # nothing to see
        return []
    roles = [at.run.crew.roles[name] for name in names]
    briefs = [
        Brief(role, Contract.REVIEW, asked.prompt, reviewing=True, document=document, since=since)
        for role in roles
    ]
    # Every review runs to its end, so that one that needs a person does not waste the others' calls.
    reviews = await asyncio.gather(
        *(_review_with_policy(at, work, brief) for brief in briefs), return_exceptions=True
    )
    objections, has_missed_note = [], False
    for name, findings in zip(names, reviews, strict=True):
        if isinstance(findings, Returned):
            objections.append(Objection.rejection(str(findings)))
        elif isinstance(findings, MissedNote):
            has_missed_note = True
        elif isinstance(findings, BaseException):
            raise findings
        elif findings:
            work.findings[name] = "\n".join(str(finding)[:4000] for finding in findings[:30])
            objections.append(Objection(source=name, text=f"{name} found {work.findings[name]}"))
    return [*objections, note_objection(work)] if has_missed_note else objections


async def serious_findings(at: Cursor, work: Work, brief: Brief) -> list[Finding]:
    """One reviewer's serious findings. A later attempt reuses an earlier review of the same work."""
    reviews, asked = at.attempt.reviews, (brief.prompt, brief.document, repr(brief.since))
    seen = digest(brief.role.name, work.base, work.commit, *asked)
    if not (at.attempt.number and seen in reviews):
        reviews[seen] = Review.model_validate((await call_role(at, work, brief)).result).serious
    return reviews[seen]


async def _review_with_policy(at: Cursor, work: Work, brief: Brief) -> list[Finding]:
    """Review under the role's failure policy. `last_good` fails, since an old review is of other work."""
    role = brief.role
    try:
        findings = await serious_findings(at, work, brief)
    except GaveUp as gave_up:
        if role.policy is Policy.SKIP:
            at.degrade(role.policy, f"the review by {role.name} was skipped", str(gave_up), role.name)
            return []
        if not role.fallback:
            raise
        at.degrade(role.policy, f"{role.fallback} reviewed in place of {role.name}", str(gave_up), role.name)
    else:
        work.reviewed[role.name] = Reviewed(work.base, work.commit, at.feedback_count)
        return findings
    stand_in = replace(brief, role=at.run.crew.roles[role.fallback], policy=Policy.ASK)
    return await serious_findings(at, work, stand_in)
