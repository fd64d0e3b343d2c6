"""Tests that a step refuses bad results, with the same function that validates results in a run."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from crewline.model.contracts import Contract
from crewline.model.crew import Crew
from crewline.model.handoff import LARGEST, VERSION, Boundary, Refused, accept
from crewline.model.syntax.templates import render
from crewline.model.workflow import AgentStep

_HOSTILE = """'a' "b" $(echo c) `echo d` {{ 6 * 7 }} {% raw %}; e"""
_Result = dict[str, Any]
# For each contract: a valid result, and one that contradicts itself.
_BUILT_IN: dict[str, tuple[_Result, _Result]] = {
    Contract.WORK: ({"status": "done", "summary": _HOSTILE}, {"status": ["done", "blocked"]}),
    Contract.REVIEW: (
        {"verdict": "revise", "findings": [{"severity": "major", "message": _HOSTILE}]},
        {"verdict": "revise", "findings": []},
    ),
    Contract.INTERVIEW: ({"status": "done", "summary": _HOSTILE}, {"status": "ask", "question": None}),
    Contract.DOCUMENT: ({"text": _HOSTILE}, {"status": "done", "text": ""}),
    Contract.PLAN: ({"tasks": [{"id": "a", "body": _HOSTILE}]}, {"status": "done", "tasks": None}),
}


@dataclass(frozen=True)
class HandoffTrial:
    """One bad result that was tried on a step. `held` is true if it was refused or did no harm."""

    workflow: str
    step: str
    handoff: str
    held: bool
    detail: str


def try_boundary(crew: Crew, workflow: str, step: AgentStep) -> Iterator[HandoffTrial]:
    contract = crew.roles[step.agent].contract or Contract.WORK
    schema: Any = crew.contracts.get(contract)
    boundary = Boundary(contract, schema, step.require, run="check", commit="a" * 40)
    # These satisfy `require`, which would otherwise refuse everything and hide a loose contract.
    required_extras: _Result = {"confidence": 1} if step.require.confidence is not None else {}
    if step.require.sources:
        required_extras["sources"] = [f"source {number}" for number in range(step.require.sources)]
    if schema is None:
        valid, contradictory = _BUILT_IN[contract]
        needed, wrong = list(valid)[:1], [contradictory]
    else:
        valid = _example({"type": "object", **schema}, schema)
        valid = valid if isinstance(valid, dict) else {}
        fields_read = _fields_read(crew.workflows[workflow].model_dump_json(), step.id) & valid.keys()
        needed = sorted(({*schema.get("required", ())} | fields_read) - required_extras.keys())
        wrong = [valid | {key: [valid[key], None]} for key in needed if isinstance(valid.get(key), str | int)]
    bad: list[tuple[str, str, _Result]] = [
        ("empty", "an empty result", {}),
        *(("partial", f'a result with no "{key}"', _without(valid, key)) for key in needed),
        *(("contradictory", "a result with two values in place of one", each) for each in wrong),
        ("oversized", "an oversized result", valid | {"warnings": ["x" * LARGEST]}),
        ("stale", "a result of another run", valid | {"run": "other"}),
        ("stale", "a result from another commit", valid | {"state_version": "b" * 40}),
        ("wrong-version", "a result of an unknown version", valid | {"schema_version": VERSION + 1}),
    ]
    for kind, what, given in bad:
        try:
            accept(given | required_extras, boundary)
        except Refused as refusal:
            yield HandoffTrial(workflow, step.id, kind, True, f"refused: {refusal}")
        else:
            yield HandoffTrial(
                workflow,
                step.id,
                kind,
                False,
                f'the contract "{contract}" accepts {what}. Make its schema stricter.',
            )
    yield HandoffTrial(
        workflow, step.id, "hostile", *_reaches_templates_unchanged(valid | required_extras, boundary)
    )


def _reaches_templates_unchanged(given: _Result, boundary: Boundary) -> tuple[bool, str]:
    """Whether hostile text in a result reaches templates unchanged, and a detail for the report."""
    try:
        result = accept(given, boundary)
    except Refused as refusal:
        return True, f"refused: {refusal}"
    # Each word of a command is filled in alone, by the same function as a prompt.
    paths = list(_hostile_paths(given, "result"))
    for path in paths:
        if render(f"{{{{ {path} }}}}", {"result": result}) != _HOSTILE:
            return False, f"hostile text in {path} does not reach a template as it was written."
    return True, "it reaches templates as text" if paths else "the contract has no free text"


def _hostile_paths(value: object, path: str) -> Iterator[str]:
    if value == _HOSTILE:
        yield path
    elif isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _hostile_paths(inner, f"{path}[{key!r}]")


def _fields_read(templates: str, step: str) -> set[str]:
    """The fields of a step's result that templates read, except those that a template treats as optional."""
    start = rf"\bsteps\.{re.escape(step)}\.(\w+)"
    optional = re.findall(rf"{start}\s*(?:\|\s*d(?:efault)?\b|is (?:not |un)?defined)", templates)
    return set(re.findall(start, templates)) - set(optional)


def _without(result: _Result, key: str) -> _Result:
    return {name: value for name, value in result.items() if name != key}


def _example(schema: Any, whole: _Result, depth: int = 0) -> Any:
    """A value of the schema's shape, with hostile text wherever text is free."""
    if not isinstance(schema, dict) or depth > 6:
        return _HOSTILE
    if "$ref" in schema:
        named = whole.get("$defs") or whole.get("definitions") or {}
        return _example(named.get(schema["$ref"].rpartition("/")[2]), whole, depth + 1)
    if "const" in schema or schema.get("enum"):
        return schema["const"] if "const" in schema else schema["enum"][0]
    kind = schema.get("type", "object" if "properties" in schema else "string")
    match kind[0] if isinstance(kind, list) else kind:
        case "object":
            fields = dict.fromkeys(schema.get("required", ())) | schema.get("properties", {})
            return {name: _example(inner, whole, depth + 1) for name, inner in fields.items()}
        case "array":
            return [_example(schema.get("items"), whole, depth + 1)] * min(schema.get("minItems") or 1, 5)
        case "integer" | "number":
            return schema.get("minimum", schema.get("maximum", 1))
        case "boolean":
            return True
        case "null":
            return None
    return _HOSTILE
