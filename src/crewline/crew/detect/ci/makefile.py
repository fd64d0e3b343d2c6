"""Reads the rules of a Makefile, as far as that is possible without Make."""

import re


def make_rules(makefile: str) -> dict[str, list[tuple[str, str]]]:
    """The (prerequisites, recipe) pairs of each target, with simple variables expanded."""
    text = makefile.replace("\\\n", " ")
    values = {"MAKE": "make"} | dict(re.findall(r"(?m)^(\w+) *[:?]?= *(.*)", text))
    text = re.sub(r"(?m)^\t\$\(info [^$\n]*\)$", "\t", text)
    if not re.search(r"(?m)^-?include ", text):  # a variable that is set nowhere is empty
        used = re.findall(r"\$[({](\w+)[)}]", text)
        values |= {
            name: "" for name in used if name not in values and not re.search(rf"\b{name}\b(?![)}}])", text)
        }
    for _ in range(3):  # a value may name other variables; the limits stop one that names itself
        text = re.sub(r"\$[({](\w+)[)}]", lambda found: values.get(found[1], found[0])[:500], text)
    rules: dict[str, list[tuple[str, str]]] = {}
    for targets, needs, recipe in re.findall(
        r"(?m)^(\w[\w ./-]*)::?(?!:?=)(.*)((?:\n(?:\t.*|#.*|if.*|e(?:lse|ndif).*|$))*)", text
    ):
        for target in targets.split():
            rules.setdefault(target, []).append((needs, recipe))
    return rules
