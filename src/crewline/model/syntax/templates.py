"""Templates are sandboxed Jinja. What a template inserts stays text, and is never rendered again.

An unknown name is an error. To give a list, a template must be one expression, such as `{{ steps.plan.tasks
}}`. In a command that is a list, each item is a template. A command that is text goes to the shell, and is
never a template.

A workflow's templates can read these names:

- `input`: the run's TEXT. A workflow that reads it needs TEXT, unless it tests for it with `{% if input %}`.
- `inputs.NAME` and `vars.NAME`: the workflow's inputs and vars.
- `steps.ID`: an earlier step's result.
- `templates.NAME`: the text of `templates/NAME.md` in the crew.
- `run`: `id`, `branch`, `base`, `date`, `landed` (a count), `auto_review` (whether `review` has `auto`),
  `own_workflows` (those in use that are not built in) and `findings` (the last 50 objections).
- `task`, inside `each`: `id`, `title`, `body`, `criteria` and `tdd`.
- `item` and `index`, inside `for_each`.
- `result` and `changed`, in an `approve` check or a `run` check's `stdin`: the role's result, and the changed
  paths.

There are three more filters: `slug` makes a file name from the first words, `json` writes JSON, and `fenced`
puts text in a code block that it can't close. The test `is forge_number` is true of text such as `#12`.
"""

import json
import re
import threading
from collections.abc import Iterator, Mapping
from functools import cache, partial

from jinja2 import StrictUndefined, Template, TemplateError, meta, nodes
from jinja2.environment import TemplateExpression
from jinja2.sandbox import ImmutableSandboxedEnvironment
from pydantic import JsonValue

from crewline.model.errors import CrewlineError
from crewline.model.text import fenced, slug

_JINJA = ImmutableSandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
_JINJA.filters |= {"slug": slug, "fenced": fenced, "json": partial(json.dumps, ensure_ascii=False)}
_JINJA.tests["forge_number"] = lambda text: bool(re.fullmatch(r"\s*#\d+\s*", str(text)))
_ONE_EXPRESSION = re.compile(r"\s*\{\{[-+]?((?:(?!\}\}).)*?)-?\}\}\s*", re.DOTALL)
# A filter or a method that is given the wrong kind of value raises whatever Python does.
_MISUSE = (TemplateError, TypeError, ValueError, ArithmeticError, AttributeError, LookupError)
_COMPILING = threading.Lock()
"""Without this lock, tasks that start together would each compile the same prompts."""
_FALSE = ("", "false", "none", "0", "0.0", "[]", "{}")


class BadTemplate(CrewlineError):
    def __init__(self, source: str, error: Exception) -> None:
        super().__init__(f"the template {source[:80]!r} can't be filled in: {error}")


@cache
def _compiled(source: str) -> Template:
    return _JINJA.from_string(source)


@cache
def _expression(source: str) -> TemplateExpression:
    return _JINJA.compile_expression(source)


def render(source: str, values: Mapping[str, object]) -> str:
    try:
        with _COMPILING:
            template = _compiled(source)
        return template.render(values)
    except _MISUSE as error:
        raise BadTemplate(source, error) from None


def evaluate(source: str, values: Mapping[str, object]) -> JsonValue:
    """Like `render`, but a template that is one expression may give a list or a mapping."""
    text = render(source, values)
    if whole := _ONE_EXPRESSION.fullmatch(source):
        value = _expression(whole[1])(**values)
        if isinstance(value, list | dict):
            return value
    return text


def is_true(source: str, values: Mapping[str, object]) -> bool:
    return render(as_template(source), values).strip().lower() not in _FALSE


def as_template(condition: str) -> str:
    """A condition as a template. People may type a condition without its braces."""
    return condition if "{{" in condition or "{%" in condition else f"{{{{ {condition} }}}}"


@cache
def names(source: str) -> frozenset[str]:
    """The top-level names that a template reads."""
    try:
        return frozenset(meta.find_undeclared_variables(_JINJA.parse(source)))
    except TemplateError as error:
        raise BadTemplate(source, error) from None


def members(source: str) -> Iterator[tuple[str, str]]:
    """Each `a.b` and `a["b"]`, other than a method's call."""
    tree = _parsed(source)
    methods = {id(call.node) for call in tree.find_all(nodes.Call)}
    for dotted in tree.find_all(nodes.Getattr):
        if isinstance(dotted.node, nodes.Name) and id(dotted) not in methods:
            yield dotted.node.name, dotted.attr
    for indexed in tree.find_all(nodes.Getitem):
        if isinstance(indexed.node, nodes.Name) and isinstance(indexed.arg, nodes.Const):
            yield indexed.node.name, str(indexed.arg.value)


def tested_names(source: str) -> set[str]:
    """The names that a template allows to be empty: in an `if`, before an `or`, or with a `default`."""
    tree = _parsed(source)
    tests: list[nodes.Node | None] = [each.test for each in tree.find_all(nodes.If)]
    tests += [each.test for each in tree.find_all(nodes.CondExpr)]
    tests += [each.left for each in tree.find_all(nodes.Or)]
    tests += [each.node for each in tree.find_all(nodes.Filter) if each.name in ("default", "d")]
    inside = (each for test in tests if test for each in (test, *test.find_all(nodes.Name)))
    return {each.name for each in inside if isinstance(each, nodes.Name)}


def _parsed(source: str) -> nodes.Template:
    try:
        return _JINJA.parse(source)
    except TemplateError as error:
        raise BadTemplate(source, error) from None
