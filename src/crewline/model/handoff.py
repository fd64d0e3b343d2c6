"""Accepts or refuses an agent's result."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from pydantic import JsonValue, ValidationError

from crewline.model.contracts import RESULTS
from crewline.model.policy import Require

VERSION = 1
LARGEST = 1_000_000
"""The largest result, in characters of JSON."""
_EXTRAS = ("sources", "confidence", "warnings")
_ENVELOPE = (*_EXTRAS, "cost_usd", "schema_version", "run", "state_version")


class Refused(Exception):
    """An invalid result. The message tells the agent what to repair."""


@dataclass(frozen=True)
class Boundary:
    """What one call's result must satisfy."""

    contract: str
    json_schema: dict[str, JsonValue] | None
    """The schema, if the contract is the user's own."""
    require: Require
    run: str
    commit: str


def accept(given: Mapping[str, JsonValue], boundary: Boundary) -> dict[str, JsonValue]:
    """An agent's result is one JSON object that follows its role's contract.

    Any result may add `cost_usd`, `sources`, `confidence` (from 0 to 1) and `warnings`.

    A result is refused if it breaks the contract or the step's `require`, or is over 1,000,000 characters. It
    is also refused if it has a `schema_version` other than 1, or names a `run` or a `state_version` (commit)
    other than its call's. The agent then gets one call to repair it.
    """
    text = json.dumps(given, ensure_ascii=False)
    if len(text) > LARGEST:
        raise Refused(f"the result is oversized: {len(text)} characters, and the limit is {LARGEST}")
    # JSON can spell half a character, which can be neither stored nor printed.
    whole: dict[str, JsonValue] = json.loads(text.encode(errors="replace"))
    own = _own_fields(boundary.json_schema)
    envelope = {name: whole[name] for name in _ENVELOPE if whole.get(name) is not None and name not in own}
    if fault := next(_envelope_faults(envelope, boundary), None):
        raise Refused(fault)
    if boundary.json_schema is None:
        result = _built_in(whole, boundary.contract)
    else:
        result = {name: value for name, value in whole.items() if name in own or name not in _ENVELOPE}
        _check_schema(result, boundary.json_schema)
    result |= {name: envelope[name] for name in _EXTRAS if name in envelope}
    is_final = result.get("status") not in ("blocked", "ask", "progress") or boundary.json_schema is not None
    if is_final and (fault := next(_shortfalls(result, boundary.require), None)):
        raise Refused(fault)
    return result


def _own_fields(schema: dict[str, JsonValue] | None) -> set[str]:
    properties = schema.get("properties") if schema else None
    return set(properties) if isinstance(properties, dict) else set()


def _envelope_faults(envelope: dict[str, JsonValue], boundary: Boundary) -> Iterator[str]:
    """Why the result belongs to another call or version. These fields are optional."""
    if str(version := envelope.get("schema_version", VERSION)) != str(VERSION):
        yield f"the result is of the unknown version {version!r:.40}. This crewline reads version {VERSION}"
    if envelope.get("run", boundary.run) != boundary.run:
        yield "the result is stale: it names another run"
    if not boundary.commit.startswith(str(envelope.get("state_version", ""))):
        yield "the result is stale: it was made from another commit"


def _built_in(given: dict[str, JsonValue], contract: str) -> dict[str, JsonValue]:
    try:
        return RESULTS[contract].model_validate(given).model_dump(mode="json")
    except ValidationError as error:
        faults = (
            f"{'.'.join(map(str, each['loc'])) or 'result'}: {each['msg']}" for each in error.errors()[:5]
        )
        raise Refused("; ".join(faults)) from None


def _check_schema(result: dict[str, JsonValue], schema: dict[str, JsonValue]) -> None:
    from jsonschema.validators import validator_for
    from referencing import Registry

    # With a registry of its own, it never fetches a `$ref`.
    errors = validator_for(schema)(schema, registry=Registry()).iter_errors(result)
    if faults := [f"{each.json_path}: {each.message[:300]}" for each in islice(errors, 5)]:
        raise Refused("; ".join(faults))


def _shortfalls(result: dict[str, JsonValue], require: Require) -> Iterator[str]:
    confidence, sources = result.get("confidence"), result.get("sources")
    is_number = isinstance(confidence, int | float) and not isinstance(confidence, bool)
    if require.confidence is not None and not (
        is_number and require.confidence <= float(str(confidence)) <= 1
    ):
        yield f"this step needs a `confidence` from {require.confidence:g} to 1, and it is {confidence!r:.40}"
    named = (
        {text for each in sources if each and (text := str(each).strip())}
        if isinstance(sources, list)
        else ()
    )
    if len(named) < require.sources:
        yield f"this step needs {require.sources} different `sources`, and there are {len(named)}"
