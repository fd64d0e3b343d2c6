"""A pull request's description: the repository's template, with our part in it.

Our part stands between two hidden lines. The first holds digests, which show whether a person has edited it.
"""

import re

from markdown_it import MarkdownIt

from crewline.forges import text
from crewline.forges.protocol import BODY_LIMIT, Pull
from crewline.git.repository import Repository
from crewline.model.base import digest
from crewline.model.forge import Target

_LONGEST_TEMPLATE = 30_000
_END = "<!-- crewline-end -->"
_PART = re.compile(
    rf"<!-- crewline-part:(?P<title>\w+):(?P<text>\w+):(?P<depth>\d) -->(?P<now>.*?){_END}", re.S
)
_FRONT_MATTER = re.compile(r"\A---\n(?=\w+:).*?\n---\n", re.S)
_ASKS_FOR_A_SUMMARY = re.compile(
    r"\b(descri\w+|summary|overview)\b|^\W*(what (does|did|has|changed)|what\W*$|(proposed )?changes)", re.I
)


def template_in(repo: Repository, commit: str, paths: tuple[str, ...]) -> str:
    """The first that exists, in any letter case; or nothing."""
    tops = {path.partition("/")[0] for path in paths}
    names = [name for name in repo.objects.names(commit) if name.lower() in tops]
    entries = repo.entries(commit, *names) if names else []
    files = {each.path.lower(): each.id for each in entries if each.mode.startswith("100")}
    found = next((files[path] for path in paths if path in files), None)
    if not found or repo.objects.size(found) > _LONGEST_TEMPLATE:
        return ""
    data = repo.objects.content(found)
    content = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace")
    return _FRONT_MATTER.sub("", re.sub(r"\r\n?", "\n", content)).strip()


def written(key: str, title: str, ours: str, theirs: str, template: str, target: Target | None = None) -> str:
    """`ours` is crewline's own text, and `theirs` an agent's."""
    before, depth, after = _around_summary(_harmless(template, target))
    before = f"{text.marker(key)}\n{ours}".strip() + f"\n\n{before}".rstrip() + "\n\n"
    after = f"\n\n{after}".rstrip()
    return before + _part(title, theirs, depth, BODY_LIMIT - len(before + after), target) + after


def rewritten(pull: Pull, title: str, theirs: str, target: Target | None = None) -> tuple[str, str] | None:
    """The new title and body, with all that people wrote. None if they have edited or removed our part."""
    found = _PART.search(pull.body)
    if not found or found["text"] != _digest(found["now"]):
        return None
    before, after = pull.body[: found.start()], pull.body[found.end() :]
    part = _part(title, theirs, int(found["depth"]), BODY_LIMIT - len(before + after), target)
    is_retitled = found["title"] != _digest(pull.title)
    return pull.title if is_retitled else title, before + part + after


def is_same(one: str, other: str) -> bool:
    return _digest(one) == _digest(other)


def _digest(content: str) -> str:
    """Blind to what a forge or its editor changes: line ends, blanks and escapes."""
    return digest(re.sub(r"[\s\\\N{WORD JOINER}]", "", content), length=12)


def _part(title: str, theirs: str, depth: int, room: int, target: Target | None) -> str:
    room = max(0, room - 400)  # for the hidden lines and the notice
    content = _deeper(text.defused(theirs, target).strip(), depth)
    if len(content) > room:
        content = _closed(content[:room]) + text.CUT
    content = _closed(content)
    return f"<!-- crewline-part:{_digest(title)}:{_digest(content)}:{depth} -->\n\n{content}\n\n{_END}"


def _closed(content: str) -> str:
    """An open fence would swallow the rest of the template."""
    last = MarkdownIt().parse(f"{content}\n\nend")[-1]
    return f"{content}\n{last.markup}" if last.type == "fence" else content


def _headings(content: str) -> list[tuple[int, int, str]]:
    """The line, level and text of each."""
    tokens = MarkdownIt().parse(content)
    return [
        (token.map[0], int(token.tag[1]), tokens[number + 1].content)
        for number, token in enumerate(tokens)
        if token.type == "heading_open" and token.map and not token.level
    ]


def _deeper(content: str, depth: int) -> str:
    """With its headings below the template's."""
    lines = content.split("\n")
    for line, level, _ in _headings(content):
        if lines[line].startswith("#"):
            lines[line] = "#" * min(depth, 6 - level) + lines[line]
    return "\n".join(lines)


def _around_summary(template: str) -> tuple[str, int, str]:
    """Split at the end of the section that asks for a summary, with its level. With none, at the top."""
    lines, headings = template.split("\n"), _headings(template)
    for number, (_, level, heading) in enumerate(headings, start=1):
        if _ASKS_FOR_A_SUMMARY.search(heading):
            end = headings[number][0] if number < len(headings) else len(lines)
            return "\n".join(lines[:end]), level, "\n".join(lines[end:])
    return "", 0, template


def _harmless(template: str, target: Target | None) -> str:
    """An example such as "Fixes #123" must close nothing. Its comments stay hidden."""
    pieces = re.split(r"(<!--|-->)", template)
    return "".join(
        piece if number % 2 else text.defused(piece, target) for number, piece in enumerate(pieces)
    )
