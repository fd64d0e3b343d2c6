"""Builds a pull request's description: the repository's template, with crewline's report inside.

The report is between two HTML comments. The first contains digests of the title and the report, which show
whether a person has edited them. Existing pull requests are recognised by those comments, so they must not
change.
"""

import re

from markdown_it import MarkdownIt

from crewline.forges import text
from crewline.forges.protocol import BODY_LIMIT, Pull
from crewline.git.repository import Repository
from crewline.model.base import digest
from crewline.model.filetext import with_lf
from crewline.model.forge import Target

_LONGEST_TEMPLATE = 30_000
_END = "<!-- crewline-end -->"
_REPORT = re.compile(
    rf"<!-- crewline-part:(?P<title>\w+):(?P<text>\w+):(?P<depth>\d) -->(?P<now>.*?){_END}", re.S
)
_FRONT_MATTER = re.compile(r"\A---\n(?=\w+:).*?\n---\n", re.S)
_ASKS_FOR_A_SUMMARY = re.compile(
    r"\b(descri\w+|summary|overview)\b|^\W*(what (does|did|has|changed)|what\W*$|(proposed )?changes)", re.I
)


def template_in(repo: Repository, commit: str, paths: tuple[str, ...]) -> str:
    """The first of these templates that exists, in any letter case. Empty if there is none."""
    tops = {path.partition("/")[0] for path in paths}
    names = [name for name in repo.objects.names(commit) if name.lower() in tops]
    entries = repo.entries(commit, *names) if names else []
    files = {each.path.lower(): each.id for each in entries if each.mode.startswith("100")}
    found = next((files[path] for path in paths if path in files), None)
    if not found or repo.objects.size(found) > _LONGEST_TEMPLATE:
        return ""
    data = repo.objects.content(found)
    # More lenient than `filetext.decode`: a template is written for the forge, and must not stop a run.
    content = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace")
    return _FRONT_MATTER.sub("", with_lf(content)).strip()


def written(
    key: str, title: str, links: str, report: str, template: str, target: Target | None = None
) -> str:
    """A new description. `links` is crewline's own text. `report` may quote agents, so it is defused."""
    before, depth, after = _split_at_summary(_defused_template(template, target))
    before = f"{text.marker(key)}\n{links}".strip() + f"\n\n{before}".rstrip() + "\n\n"
    after = f"\n\n{after}".rstrip()
    return before + _marked_report(title, report, depth, BODY_LIMIT - len(before + after), target) + after


def rewritten(pull: Pull, title: str, report: str, target: Target | None = None) -> tuple[str, str] | None:
    """The new title and body, keeping what people wrote. None if they edited or removed the report."""
    found = _REPORT.search(pull.body)
    if not found or found["text"] != _digest(found["now"]):
        return None
    before, after = pull.body[: found.start()], pull.body[found.end() :]
    part = _marked_report(title, report, int(found["depth"]), BODY_LIMIT - len(before + after), target)
    is_retitled = found["title"] != _digest(pull.title)
    return pull.title if is_retitled else title, before + part + after


def is_same(one: str, other: str) -> bool:
    return _digest(one) == _digest(other)


def _digest(content: str) -> str:
    """A digest that ignores what a forge or its editor changes: line endings, spaces and escapes."""
    return digest(re.sub(r"[\s\\\N{WORD JOINER}]", "", content), length=12)


def _marked_report(title: str, report: str, depth: int, room: int, target: Target | None) -> str:
    room = max(0, room - 400)  # for the hidden lines and the notice
    content = _demote_headings(text.defused(report, target).strip(), depth)
    if len(content) > room:
        content = _with_fence_closed(content[:room]) + text.CUT
    content = _with_fence_closed(content)
    return f"<!-- crewline-part:{_digest(title)}:{_digest(content)}:{depth} -->\n\n{content}\n\n{_END}"


def _with_fence_closed(content: str) -> str:
    """Close an open code fence, which would swallow the rest of the template."""
    last = MarkdownIt().parse(f"{content}\n\nend")[-1]
    return f"{content}\n{last.markup}" if last.type == "fence" else content


def _headings(content: str) -> list[tuple[int, int, str]]:
    """The line number, level and text of each heading."""
    tokens = MarkdownIt().parse(content)
    return [
        (token.map[0], int(token.tag[1]), tokens[number + 1].content)
        for number, token in enumerate(tokens)
        if token.type == "heading_open" and token.map and not token.level
    ]


def _demote_headings(content: str, depth: int) -> str:
    """Move the content's headings below the level of the template's heading."""
    lines = content.split("\n")
    for line, level, _ in _headings(content):
        if lines[line].startswith("#"):
            lines[line] = "#" * min(depth, 6 - level) + lines[line]
    return "\n".join(lines)


def _split_at_summary(template: str) -> tuple[str, int, str]:
    """The text up to the end of the summary section, that section's level, and the rest.

    With no such section, the report goes on top.
    """
    lines, headings = template.split("\n"), _headings(template)
    for number, (_, level, heading) in enumerate(headings, start=1):
        if _ASKS_FOR_A_SUMMARY.search(heading):
            end = headings[number][0] if number < len(headings) else len(lines)
            return "\n".join(lines[:end]), level, "\n".join(lines[end:])
    return "", 0, template


def _defused_template(template: str, target: Target | None) -> str:
    """Defuse examples such as "Fixes #123", but keep the template's HTML comments hidden."""
    pieces = re.split(r"(<!--|-->)", template)
    return "".join(
        piece if number % 2 else text.defused(piece, target) for number, piece in enumerate(pieces)
    )
