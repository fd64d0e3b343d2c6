"""Evaluates GitHub's `${{ }}` expressions as far as is possible without GitHub. The rest is `UNKNOWN`."""

import re
from collections.abc import Mapping

from crewline.crew.detect.ci.steps import UNKNOWN

_EMPTY_IF_UNSET = ("matrix.", "inputs.")
_FALSE = ("", "false", "0", "null")


def filled(template: str, values: Mapping[str, str]) -> str:
    """The template with each expression replaced by its value."""
    return re.sub(r"\$\{\{(.*?)\}\}", lambda found: _value(found[1], values), template, flags=re.S)


def may_be_true(condition: str, values: Mapping[str, str]) -> bool:
    """Whether an `if` may be true. One that can't be evaluated counts as true."""
    bare = condition.strip().removeprefix("${{").removesuffix("}}")
    return not bare or _value(bare, values) not in _FALSE


def _value(expression: str, values: Mapping[str, str]) -> str:
    expression = expression.strip()
    # Nested `&&` and `||` would need a real parser.
    if re.search(r"\([^()]*(&&|\|\|)", expression):
        return UNKNOWN
    if "||" in expression:
        either = (_value(part, values) for part in expression.split("||"))
        return next((each for each in either if each not in _FALSE), "")
    if "&&" in expression:
        both = [_value(part, values) for part in expression.split("&&")]
        if set(both) & set(_FALSE):
            return ""
        return UNKNOWN if UNKNOWN in both else both[-1]
    if compared := re.fullmatch(r"(.+?)([=!])=(.+)", expression):
        left, right = _value(compared[1], values), _value(compared[3], values)
        is_same = left.lower() == right.lower() or {left, right} <= set(_FALSE)
        return UNKNOWN if UNKNOWN in left + right else str(is_same == (compared[2] == "=")).lower()
    if expression.startswith("!"):
        inner = _value(expression.lstrip("!"), values)
        return UNKNOWN if inner == UNKNOWN else str(inner in _FALSE).lower()
    if function := re.fullmatch(r"(startsWith|contains)\(([^(),]+),([^(),]+)\)", expression):
        whole, part = _value(function[2], values).lower(), _value(function[3], values).lower()
        is_found = whole.startswith(part) if function[1] == "startsWith" else part in whole
        return UNKNOWN if UNKNOWN.lower() in whole + part else str(is_found).lower()
    if re.fullmatch(r"'[^']*'|true|false|null|[\d.]+", expression):
        return expression.strip("'")
    # An unset matrix value or input is empty. The key "matrix" means that the matrix is computed in CI.
    is_unset = expression.startswith(_EMPTY_IF_UNSET) and "matrix" not in values
    return values.get(expression, "" if is_unset or expression in ("failure()", "cancelled()") else UNKNOWN)
