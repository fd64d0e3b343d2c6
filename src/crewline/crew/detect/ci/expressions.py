"""As much of GitHub's expressions as can be worked out with no server."""

import re
from collections.abc import Mapping

from crewline.crew.detect.ci.steps import UNKNOWN

_OWN = ("matrix.", "inputs.")
_FALSE = ("", "false", "0", "null")


def filled(template: str, values: Mapping[str, str]) -> str:
    return re.sub(r"\$\{\{(.*?)\}\}", lambda found: _value(found[1], values), template, flags=re.S)


def may_hold(condition: str, values: Mapping[str, str]) -> bool:
    bare = condition.strip().removeprefix("${{").removesuffix("}}")
    return not bare or _value(bare, values) not in _FALSE


def _value(expression: str, values: Mapping[str, str]) -> str:
    expression = expression.strip()
    if re.search(r"\([^()]*(&&|\|\|)", expression):
        return UNKNOWN
    if "||" in expression:
        either = (_value(part, values) for part in expression.split("||"))
        return next((each for each in either if each not in _FALSE), "")
    if "&&" in expression:
        both = [_value(part, values) for part in expression.split("&&")]
        return "" if set(both) & set(_FALSE) else UNKNOWN if UNKNOWN in both else both[-1]
    if compared := re.fullmatch(r"(.+?)([=!])=(.+)", expression):
        left, right = _value(compared[1], values), _value(compared[3], values)
        is_same = left.lower() == right.lower() or {left, right} <= set(_FALSE)
        return UNKNOWN if UNKNOWN in left + right else str(is_same == (compared[2] == "=")).lower()
    if expression.startswith("!"):
        inner = _value(expression.lstrip("!"), values)
        return UNKNOWN if inner == UNKNOWN else str(inner in _FALSE).lower()
    if call := re.fullmatch(r"(startsWith|contains)\(([^(),]+),([^(),]+)\)", expression):
        whole, part = _value(call[2], values).lower(), _value(call[3], values).lower()
        holds = whole.startswith(part) if call[1] == "startsWith" else part in whole
        return UNKNOWN if UNKNOWN.lower() in whole + part else str(holds).lower()
    if re.fullmatch(r"'[^']*'|true|false|null|[\d.]+", expression):
        return expression.strip("'")
    is_unset = expression.startswith(_OWN) and "matrix" not in values
    return values.get(expression, "" if is_unset or expression in ("failure()", "cancelled()") else UNKNOWN)
