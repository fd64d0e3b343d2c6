"""Finds new TODO and FIXME comments in the code. Those in tests and documents are fine."""

import re
from collections.abc import Iterator

from crewline.proof.looks.lines import gained, places, product_lines
from crewline.proof.trees import Trees

_TO_DO = re.compile(r"(#|//|/\*|^\s*\*)[\s/*!@]*(TODO|FIXME)\b|\btodo!\(")


def notes_to_do(trees: Trees) -> Iterator[str]:
    if notes := gained(product_lines(trees), _TO_DO):
        yield f"the change leaves a TODO, at {places(notes)}.\nIf that is part of the task, do it now."
