"""What `prove` prints."""

from collections.abc import Iterator
from textwrap import indent

from pydantic import JsonValue

from crewline.model.proof import Hold, Proof
from crewline.model.text import last_lines, plain


def proof_lines(ref: str, proof: Proof) -> Iterator[str]:
    verdict = "is held" if proof.objections else f"passes, with evidence: {proof.evidence}"
    yield plain(f"{ref}, on {proof.base[:8]}, {verdict}.")
    for each in proof.objections:
        first, _, rest = plain(each.text).partition("\n")
        yield f"\nHeld by {each.source}: {first}"
        if rest and not each.hold:  # the rest of a waivable one speaks to an agent in a run
            yield indent(last_lines(rest, 30), "    ")
    if any(each.hold is Hold.TESTS for each in proof.objections):
        yield "\nIf these tests are meant to change, name their files with --edits-tests GLOB."
    if not proof.objections:
        yield from (f"  {plain(fact)}" for fact in proof.facts)
    yield from (f"warning: {plain(warning)}" for warning in proof.warnings)


def proof_document(proof: Proof) -> dict[str, JsonValue]:
    """Scripts rely on it: add fields, and never change one."""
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
        "warnings": [*proof.warnings],
    }
