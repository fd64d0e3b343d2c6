"""Prepares text for a forge, and reads the conventions that issues follow.

Text from agents is defused with an invisible character, the word joiner.
"""

import re

from crewline.forges.protocol import BODY_LIMIT
from crewline.model.forge import ForgeKind, Target
from crewline.model.secrets import mask
from crewline.model.text import headline, plain

READY = "ready-for-agent"
_JOINER = "\N{WORD JOINER}"
_MENTION = re.compile(r"(@|&#0*64;|&#x0*40;|&commat;)(?=\.*[\w&])", re.IGNORECASE)
_CLOSING = re.compile(
    r"\b(c|f|r)(?=(?:lose[sd]?|ix(?:e[sd])?|esolve[sd]?|eopen(?:s|ed)?)\b\W{0,10}(?:[\w./-]*[#!]\d|gh-\d|https?:))",
    re.IGNORECASE,
)
# GitLab has more closing words, and accepts an outside tracker's keys, which look like "UTF-8".
_CLOSING_ON_GITLAB = re.compile(
    r"\b(?=(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?|reopen(?:s|ed)?)\b"
    r":? *\W{0,10}(?:issues? +)?"
    r"(?:[\w./-]*[#!]\d|g[hl]-\d|https?:|\[?(?:issue|work_item):|(?-i:[A-Z][A-Z\d_]+-\d)))\w",
    re.IGNORECASE,
)
_SKIPS_CI = re.compile(
    r"\[(?=(?:skip|no)[ _-](?:ci|actions)\]|(?:ci|actions)[ _-]skip\])|(?<=skip)(?=-checks:)", re.I
)
# GitLab also makes a draft of a merge request that gains a commit with such a subject.
_DRAFT = re.compile(
    r"\A\s*[\[(]?(?=(?:draft|wip)(?:[\]):]| - |\s*\Z))|(?:fixup|squash)(?=!\s)", re.IGNORECASE
)
# A slash that starts a line, unless it starts a path.
_COMMAND = re.compile(r"(?:^|(?<=\r))[^\S\r\n]*(?=/(?![\w.-]*/))", re.MULTILINE)
_STOPPED_COMMAND = re.compile(rf"((?:^|(?<=\r))[^\S\r\n]*){_JOINER}(?=/)", re.MULTILINE)
_BLOCKED_BY = re.compile(r"^[#*_ ]*blocked[ -]by\b(.*(?:\n+[ \t]*(?:[-*+] |\d+\. |#\d).*)*)", re.I | re.M)
CUT = "\n\n*Cut here: the whole text is longer than the forge allows.*"


def defused(text: str, target: Target | None = None) -> str:
    """Text that reads the same, but can't mention people, close issues, skip CI or fake a marker.

    With no `target`, it is defused for every forge. On GitLab only the default closing words are known, not a
    pattern that an administrator has set.
    """
    text = mask(plain(text)).replace("<!--", f"<{_JOINER}!--")
    for pattern in (_MENTION, _CLOSING, _SKIPS_CI):
        text = pattern.sub(lambda found: found[0] + _JOINER, text)
    if target and target.place.kind is not ForgeKind.GITLAB:
        return text
    return not_a_draft(_CLOSING_ON_GITLAB.sub(lambda found: found[0] + _JOINER, text))


def not_a_draft(title: str) -> str:
    return _DRAFT.sub(lambda found: found[0] + _JOINER, title)


def without_commands(body: str) -> str:
    """Defuse GitLab's quick actions. Code fences are not spared, since a cut or a template can open them."""
    return _COMMAND.sub(lambda found: found[0] + _JOINER, body)


def with_commands(body: str) -> str:
    """Undo `without_commands`."""
    return _STOPPED_COMMAND.sub(r"\1", body)


def title(text: str, target: Target | None = None) -> str:
    return defused(headline(defused(text, target), 200), target) or "Untitled"


def marker(key: str) -> str:
    """The hidden key by which a write is found again after a crash. It must not change."""
    return f"<!-- crewline:{key} -->"


def body(key: str, links: str, content: str, target: Target | None = None) -> str:
    """An issue's or a comment's body. The key and `links` come first, safe from a cut or an open fence."""
    start, rest = f"{marker(key)}\n{links}".strip() + "\n\n", defused(content, target).strip()
    if len(start) + len(rest) > BODY_LIMIT:
        rest = rest[: BODY_LIMIT - len(start) - len(CUT)] + CUT
    return (start + rest).strip()


def as_read(text: str) -> str:
    """The text that a reader of the page sees: without HTML comments and word joiners."""
    return re.sub(r"<!--.*?-->", "", text.replace("\r\n", "\n"), flags=re.DOTALL).replace(_JOINER, "").strip()


def blockers(text: str) -> list[int]:
    """The issue numbers listed under "Blocked by"."""
    return [
        int(number) for part in _BLOCKED_BY.findall(text) for number in re.findall(r"(?<![\w/])#(\d+)", part)
    ]
