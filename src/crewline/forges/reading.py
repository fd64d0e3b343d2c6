"""Issues and review comments as tasks."""

import re
from collections import defaultdict

from crewline.forges import text
from crewline.forges.link import Link
from crewline.forges.protocol import Comment, Issue, NotFound
from crewline.model.base import Record, digest
from crewline.model.errors import BadInput
from crewline.model.task import TaskSpec
from crewline.model.titles import title_of
from crewline.tasklists.outline import outline

_HANDLED = re.compile(r"<!-- crewline:\w+ -->\s*<!-- crewline-handled:(.*?) -->")


class Reading(Record):
    number: int
    text: str
    tasks: list[TaskSpec]
    digests: dict[int, str] = {}
    """Of each task's issue, to notice an edit."""
    warnings: list[str] = []


def number_in(reference: str) -> int:
    if not (found := re.fullmatch(r"\s*[#!]?(\d{1,9})\s*", reference)):
        raise BadInput(f"{reference[:80]!r} is no number on the forge. Give one such as '#12', in quotes.")
    return int(found[1])


def digest_of(issue: Issue) -> str:
    return digest(issue.title.strip(), text.as_read(issue.body))


def remarks(link: Link, number: int) -> str:
    comments = [each for each in link.upstream.comments(number) if _counts(link, each)]
    return "".join(f"\n\nA comment by {each.author}:\n{text.as_read(each.body)}" for each in comments)


def _counts(link: Link, comment: Comment) -> bool:
    return not comment.body.startswith("<!-- crewline:") and link.trusts(comment.author)


def as_task(issue: Issue) -> TaskSpec:
    body = text.as_read(issue.body)
    criteria = outline(body).criteria
    return TaskSpec(id=str(issue.number), title=issue.title, body=body, criteria=criteria, issue=issue.number)


def read_issues(link: Link, number: int) -> Reading:
    """The ready issues of this spec. One that is ready itself, and has none, is its own task."""
    forge = link.upstream
    spec = forge.issue(number)
    if not link.trusts(spec.author):
        raise BadInput(
            f"#{number} is by {spec.author}, who is not known to have write access. "
            "Restate it yourself, or add them to `forge.trust`."
        )
    family = {each.number: each for each in forge.issues(f"prd-{number}") if each.number != number}
    family = family or ({number: spec} if text.READY in spec.labels else {})
    warnings, needs = [], dict[int, set[int]]()
    for issue in sorted((each for each in family.values() if each.is_open), key=lambda each: each.number):
        if text.READY not in issue.labels:
            warnings.append(f"#{issue.number} is left out: it lacks the label {text.READY}.")
        elif not link.trusts(issue.author):
            warnings.append(f"#{issue.number} is left out: its author is not known to have write access.")
        else:
            named = {*text.blockers(text.as_read(issue.body)), *forge.blockers(issue.number)} - {number}
            needs[issue.number] = {each for each in named if _is_open(link, family, each)}
    while blocked := [(each, min(others)) for each in needs if (others := needs[each] - needs.keys())]:
        for each, blocker in blocked:
            warnings.append(
                f"#{each} is left out: it is blocked by #{blocker}, which this run does not build."
            )
            del needs[each]
    if not needs:
        raise BadInput(
            " ".join([f"no open issue with the labels prd-{number} and {text.READY} can start.", *warnings])
        )
    return Reading(
        number=number,
        text=f"# {spec.title}\n\n{text.as_read(spec.body)}{remarks(link, number)}",
        tasks=[
            as_task(family[each]).model_copy(update={"depends_on": [*map(str, sorted(others))]})
            for each, others in needs.items()
        ],
        digests={each: digest_of(family[each]) for each in needs},
        warnings=warnings,
    )


def _is_open(link: Link, family: dict[int, Issue], number: int) -> bool:
    try:
        return (family.get(number) or link.upstream.issue(number)).is_open
    except NotFound:
        if link.upstream.pull_sign != "#":  # then "#2" never means a pull request
            return False
        try:
            return link.upstream.pull(number).is_open
        except NotFound:
            return False


def read_reviews(link: Link, number: int) -> Reading:
    """A task for each thread. One that an earlier run dealt with comes back only with a new reply."""
    forge = link.upstream
    pull = forge.pull(number)
    handled = _handled(link, number)
    threads, strangers = defaultdict[str, list[Comment]](list), set[str]()
    for comment in forge.review_comments(number):
        if _counts(link, comment):
            threads[comment.thread or comment.id].append(comment)
        else:
            strangers.add(comment.author)
    tasks = [_thread(each) for each in threads.values() if _id(each[-1]) not in handled]
    warnings = [
        f"comments by {name} are left out: they are not known to have write access. See `forge.trust`."
        for name in sorted(strangers)
    ]
    if not tasks:
        said = f"{forge.pull_sign}{number} has no open review comment that is still to be dealt with."
        raise BadInput(" ".join([said, *warnings]))
    about = f"# {pull.title}\n\n{text.as_read(pull.body)[:8000]}" if link.trusts(pull.author) else ""
    return Reading(number=number, text=about, tasks=tasks, warnings=warnings)


def _handled(link: Link, number: int) -> set[str]:
    """Others may write under a bot's name and quote a stranger, so a mark counts only in our own place."""
    bot, found = link.upstream.bot_login(), set[str]()
    for each in link.upstream.pull_comments(number):
        mark = _HANDLED.match(each.body)
        if mark and ((bot and each.author == bot) or link.trusts(each.author)):
            found.update(mark[1].split())
    return found


def _id(comment: Comment) -> str:
    return re.sub(r"\W+", "-", comment.id)


def _thread(comments: list[Comment]) -> TaskSpec:
    first = comments[0]
    place = ":".join(str(part) for part in (first.path, first.line) if part) or "the whole change"
    said = "\n\n".join(f"{each.author} wrote:\n{text.as_read(each.body)}" for each in comments)
    title = title_of(text.as_read(first.body))
    return TaskSpec(id=_id(comments[-1]), title=title, body=f"A review comment on {place}.\n\n{said}")
