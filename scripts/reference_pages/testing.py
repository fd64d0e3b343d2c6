"""The page on `crewline.testing`, and on the format of an eval suite."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import fields, is_dataclass
from typing import get_args

from crewline import testing
from crewline.evals.suite import EvalCase
from reference_pages.markdown import prose, table
from reference_pages.models import docstring_of, section


def page() -> Iterator[str]:
    yield "# Testing a crew"
    yield prose(testing.__doc__)
    yield "[Your own crew](../guides/own-crew.md) has a whole test."
    for owner in (testing.ScriptedModel, testing.Request):
        yield f"## {owner.__name__}"
        yield prose(owner.__doc__)
        yield table(("member", "meaning"), _members(owner))
    yield "## Actions"
    yield "A script returns one of these for each request."
    rows = ([_call(action), prose(action.__doc__)] for action in get_args(testing.Action))
    yield table(("action", "what the agent does"), rows)
    yield from section("## An eval suite", EvalCase)


def _members(owner: type) -> Iterator[list[str]]:
    for field in fields(owner) if is_dataclass(owner) else ():
        yield [f"`{field.name}`", docstring_of(owner, field.name)]
    for name, member in vars(owner).items():
        if not name.startswith("_"):
            yield [_call(member) if callable(member) else f"`{name}`", prose(member.__doc__)]


def _call(function: Callable[..., object]) -> str:
    names = (name for name in inspect.signature(function).parameters if name != "self")
    return f"`{function.__name__}({', '.join(names)})`"
