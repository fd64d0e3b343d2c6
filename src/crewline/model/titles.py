"""Makes a title, fit to be a commit's subject, of text that a person or an agent wrote."""

import re

from crewline.model.text import headline, plain

_LONGEST, _USUAL, _SHORTEST = 100, 72, 24
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?]\s+(?=[^\Wa-z\d])|[\u3002\uff01\uff1f]")
_CLAUSE_END = re.compile(
    r"[,;:]\s|[\u3001\uff0c\uff1b]|\s\(|\s[-\u2013\u2014]\s"
    r"|\s(?:so that|because|since|instead of|rather than)\s"
)
_DANGLING = re.compile(
    r"(?:[\s,;:]+(?:a|an|the|and|or|but|so|of|to|in|on|at|by|for|from|with|into|as|if|when|while|that|which"
    r"|is|are|be|its|their|each|every|not|no|than))+$"
)


def first_line(text: str) -> str:
    return plain(text).strip().partition("\n")[0].strip()


def title_of(text: str) -> str:
    """The first line. Of a long one, the first sentence, or else as many whole clauses or words as fit."""
    line = first_line(text)
    if len(line) <= _USUAL:
        return line
    start = line[: 2 * _LONGEST]
    sentence = next((end for end in _ends(_SENTENCE_END, start) if end >= _SHORTEST), len(line))
    if sentence <= _LONGEST:
        return line[:sentence]
    if clauses := [end for end in _ends(_CLAUSE_END, start) if _SHORTEST <= end <= _USUAL]:
        return line[: clauses[-1]]
    spaces = [found.start() for found in re.finditer(r"\s+", start)]
    fitting = [end for end in spaces if _SHORTEST <= end <= _USUAL]
    cut = fitting[-1] if fitting else next((end for end in spaces if end > _USUAL), None)
    if cut is None:  # as in a script that has no spaces
        return headline(line, _USUAL)
    return _DANGLING.sub("", line[:cut]).rstrip(",;: ")


def fitted(title: str) -> str:
    """A title that somebody chose, shortened only if it is far too long."""
    line = first_line(title)
    return line if len(line) <= _LONGEST else title_of(line)


def _ends(pattern: re.Pattern[str], text: str) -> list[int]:
    """Where the pattern matches outside brackets and quotes."""

    def is_outside(before: str) -> bool:
        is_quoted = before.count('"') % 2 or before.count("`") % 2
        return not is_quoted and all(
            before.count(left) <= before.count(right) for left, right in ("()", "[]")
        )

    return [found.start() for found in pattern.finditer(text) if is_outside(text[: found.start()])]
