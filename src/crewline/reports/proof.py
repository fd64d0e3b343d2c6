"""What `prove` prints."""

from collections.abc import Iterator
from textwrap import indent

from pydantic import JsonValue

from crewline.model.criteria import Criterion, about_each
from crewline.model.proof import Hold, Objection, Proof
from crewline.model.text import fenced, last_lines, plain, some
from crewline.reports.criteria import LEGEND, result_cell
from crewline.reports.markup import code, escaped, listed, table

_PERMISSION_HINT = "If these tests are meant to change, name their files with --edits-tests GLOB."


def proof_lines(ref: str, proof: Proof, criteria: list[Criterion]) -> Iterator[str]:
    yield plain(f"{ref}, on top of {proof.base[:8]}, {_verdict(proof)}.")
    for each in proof.objections:
        first, log = _parts(each)
        yield f"\nBlocked by {each.source}: {first}"
        if log:
            yield indent(log, "    ")
    if _may_need_permission(proof):
        yield f"\n{_PERMISSION_HINT}"
    if not proof.objections:
        yield from (f"  {plain(fact)}" for fact in [*proof.facts, *about_each(criteria)])
    yield from (f"permitted: {plain(each)}" for each in _permitted(proof))
    yield from (f"not tested: {plain(each)}" for each in proof.not_tested)
    yield from (f"warning: {plain(each)}" for each in [*proof.warnings, *proof.reservations])


def proof_markdown(ref: str, proof: Proof, criteria: list[Criterion]) -> str:
    """The proof as a comment for a pull request. Objections and warnings come first."""
    blocks = [
        f"# Proof: {code(ref)} {_verdict(proof)}",
        f"Tested on a clean copy, merged with {proof.base[:8]}.",
    ]
    for each in proof.objections:
        first, log = _parts(each)
        blocks += [
            f"**Blocked by {escaped(each.source)}:** {escaped(first)}",
            *([fenced(log)] if log else []),
        ]
    blocks += [escaped(_PERMISSION_HINT)] if _may_need_permission(proof) else []
    blocks += listed("Warnings", [*proof.warnings, *proof.reservations])
    blocks += listed("Permitted", _permitted(proof))
    blocks += listed("Not tested", proof.not_tested)
    if criteria and not proof.objections:
        rows = ([escaped(each.text), result_cell(each), escaped(some(each.tests, 5))] for each in criteria)
        blocks += ["## Criteria", LEGEND, table(("criterion", "result", "tests"), rows)]
    blocks += listed("What was checked", [] if proof.objections else proof.facts)
    return "\n\n".join(blocks)


def proof_document(proof: Proof, criteria: list[Criterion]) -> dict[str, JsonValue]:
    """The JSON of `prove --json`. Scripts rely on it: add fields, and never change one."""
    return {
        "schema_version": 1,
        "passed": not proof.objections,
        "evidence": None if proof.objections else proof.evidence,
        "base": proof.base,
        "tree": proof.tree,
        "findings": [
            {"check": each.source, "text": each.text, "waivable": bool(each.hold), "about": [*each.about]}
            for each in proof.objections
        ],
        "facts": [] if proof.objections else [*proof.facts],
        "warnings": [*proof.warnings, *proof.reservations, *about_each(criteria, only_problems=True)],
        "not_tested": [*proof.not_tested],
        "criteria": [each.as_json() for each in criteria],
    }


def _verdict(proof: Proof) -> str:
    return "is blocked" if proof.objections else f"passes, with evidence: {proof.evidence}"


def _permitted(proof: Proof) -> list[str]:
    return [f"The change edits existing tests, in {some(proof.edited_tests)}."] if proof.edited_tests else []


def _parts(objection: Objection) -> tuple[str, str]:
    """The objection's first line, and its log. The rest of a waivable objection is meant for an agent."""
    first, _, rest = plain(objection.text).partition("\n")
    return first, "" if objection.hold else last_lines(rest, 30)


def _may_need_permission(proof: Proof) -> bool:
    return any(each.hold is Hold.TESTS for each in proof.objections)
