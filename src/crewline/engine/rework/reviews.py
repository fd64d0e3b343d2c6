"""Reviews of the work by other roles."""

import asyncio
from dataclasses import replace

from crewline.engine.calls.prompts import as_document
from crewline.engine.calls.retrying import call_role
from crewline.engine.context import Brief, Cursor, Result, Reviewed, Work
from crewline.engine.rework.rounds import note_objection
from crewline.engine.signals import GaveUp, Returned, Unheard
from crewline.model.base import digest
from crewline.model.contracts import Contract, Finding, Review
from crewline.model.policy import Policy
from crewline.model.proof import Objection


async def check_reviews(
    at: Cursor, work: Work, names: list[str], asked: Brief, result: Result, since: str | None = None
) -> list[Objection]:
    """The roles review side by side. `asked` is what the author was asked."""
    document = as_document(asked.contract, result)
    if not (document or at.task) and since is None and work.commit == work.base:  # nothing to see
        return []
    roles = [at.run.crew.roles[name] for name in names]
    briefs = [Brief(role, Contract.REVIEW, asked.prompt, True, document, since) for role in roles]
    # Each is awaited to its end, so that one that needs a person does not waste the other's call.
    reviews = await asyncio.gather(*(_by_policy(at, work, brief) for brief in briefs), return_exceptions=True)
    objections, is_unheard = [], False
    for name, findings in zip(names, reviews, strict=True):
        if isinstance(findings, Returned):
            objections.append(Objection.rejection(str(findings)))
        elif isinstance(findings, Unheard):
            is_unheard = True
        elif isinstance(findings, BaseException):
            raise findings
        elif findings:
            work.findings[name] = "\n".join(str(finding)[:4000] for finding in findings[:30])
            objections.append(Objection(source=name, text=f"{name} found {work.findings[name]}"))
    return [*objections, note_objection(work)] if is_unheard else objections


async def serious_findings(at: Cursor, work: Work, brief: Brief) -> list[Finding]:
    """A later attempt does not pay again for a review of the same work."""
    reviews, asked = at.attempt.reviews, (brief.prompt, brief.document, repr(brief.since))
    seen = digest(brief.role.name, work.base, work.commit, *asked)
    if not (at.attempt.number and seen in reviews):
        reviews[seen] = Review.model_validate((await call_role(at, work, brief)).result).serious
    return reviews[seen]


async def _by_policy(at: Cursor, work: Work, brief: Brief) -> list[Finding]:
    """A review under its role's policy. An old review says nothing of this work, so `last_good` fails."""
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
        work.reviewed[role.name] = Reviewed(work.base, work.commit, at.words_said)
        return findings
    stand_in = replace(brief, role=at.run.crew.roles[role.fallback], policy=Policy.ASK)
    return await serious_findings(at, work, stand_in)
