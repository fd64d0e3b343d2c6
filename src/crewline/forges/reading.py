"""Issues and review comments as tasks."""

import re
from collections import defaultdict

from crewline.forges import text
from crewline.forges.link import Link
from crewline.forges.protocol import ForgeComment, Issue, NotFound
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
    """A digest of each task's issue, by issue number, to notice an edit."""
    warnings: list[str] = []


def number_in(reference: str) -> int:
    if not (found := re.fullmatch(r"\s*[#!]?(\d{1,9})\s*", reference)):
        advice = "Write it as '#12', in quotes."
        raise BadInput(f"{reference[:80]!r} is not an issue or pull request number. {advice}")
    return int(found[1])


def digest_of(issue: Issue) -> str:
    return digest(issue.title.strip(), text.as_read(issue.body))


def remarks(link: Link, number: int) -> str:
    """The issue's comments by trusted people, as text for a prompt."""
    comments = [each for each in link.upstream.comments(number) if _is_trusted_comment(link, each)]
    return "".join(f"\n\nA comment by {each.author}:\n{text.as_read(each.body)}" for each in comments)


def _is_trusted_comment(link: Link, comment: ForgeComment) -> bool:
    return not comment.body.startswith("<!-- crewline:") and link.trusts(comment.author)


def as_task(issue: Issue) -> TaskSpec:
    body = text.as_read(issue.body)
    criteria = outline(body).criteria
    return TaskSpec(id=str(issue.number), title=issue.title, body=body, criteria=criteria, issue=issue.number)


def read_issues(link: Link, number: int) -> Reading:
    """The spec's ready issues, as tasks. A ready issue with no children is its own task."""
    forge = link.upstream
    spec = forge.issue(number)
    if not link.trusts(spec.author):
        raise BadInput(
            f"#{number} is by {spec.author}, who is not known to have write access. "
            "Open a copy of the issue yourself, or add that user to `forge.trust` in .ai/crewline.yaml."
        )
    children = {each.number: each for each in forge.issues(f"prd-{number}") if each.number != number}
    children = children or ({number: spec} if text.READY in spec.labels else {})
    warnings, needs = [], dict[int, set[int]]()
    for issue in sorted((each for each in children.values() if each.is_open), key=lambda each: each.number):
        if text.READY not in issue.labels:
            warnings.append(f"#{issue.number} is left out: it lacks the label {text.READY}.")
        elif not link.trusts(issue.author):
            warnings.append(f"#{issue.number} is left out: its author is not known to have write access.")
        else:
            named = {*text.blockers(text.as_read(issue.body)), *forge.blockers(issue.number)} - {number}
            needs[issue.number] = {each for each in named if _is_open(link, children, each)}
    # Leaving out an issue may block others, so repeat until none is blocked from outside the run.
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
            as_task(children[each]).model_copy(update={"depends_on": [*map(str, sorted(others))]})
            for each, others in needs.items()
        ],
        digests={each: digest_of(children[each]) for each in needs},
        warnings=warnings,
    )


def _is_open(link: Link, children: dict[int, Issue], number: int) -> bool:
    try:
        return (children.get(number) or link.upstream.issue(number)).is_open
    except NotFound:
        if link.upstream.pull_sign != "#":  # then "#2" never means a pull request
            return False
        try:
            return link.upstream.pull(number).is_open
        except NotFound:
            return False


def read_reviews(link: Link, number: int) -> Reading:
    """A task for each open review thread. One that an earlier run handled returns only with a new reply."""
    forge = link.upstream
    pull = forge.pull(number)
    handled = _handled_threads(link, number)
    threads, untrusted_authors = defaultdict[str, list[ForgeComment]](list), set[str]()
    for comment in forge.review_comments(number):
        if _is_trusted_comment(link, comment):
            threads[comment.thread or comment.id].append(comment)
        else:
            untrusted_authors.add(comment.author)
    tasks = [_thread_as_task(each) for each in threads.values() if _id(each[-1]) not in handled]
    warnings = [
        f"comments by {name} are left out: that user is not known to have write access. "
        "To include them, add the user to `forge.trust`."
        for name in sorted(untrusted_authors)
    ]
    if not tasks:
        said = f"{forge.pull_sign}{number} has no open review comment left to address."
        raise BadInput(" ".join([said, *warnings]))
    about = f"# {pull.title}\n\n{text.as_read(pull.body)[:8000]}" if link.trusts(pull.author) else ""
    return Reading(number=number, text=about, tasks=tasks, warnings=warnings)


def _handled_threads(link: Link, number: int) -> set[str]:
    """The ids of the threads that earlier runs handled, from the markers in their comments.

    Another workflow may post under the same bot name and quote a stranger. So a marker counts only at the
    very start of a comment.
    """
    bot, found = link.upstream.bot_login(), set[str]()
    for each in link.upstream.pull_comments(number):
        mark = _HANDLED.match(each.body)
        if mark and ((bot and each.author == bot) or link.trusts(each.author)):
            found.update(mark[1].split())
    return found


def _id(comment: ForgeComment) -> str:
    return re.sub(r"\W+", "-", comment.id)


def _thread_as_task(comments: list[ForgeComment]) -> TaskSpec:
    first = comments[0]
    place = ":".join(str(part) for part in (first.path, first.line) if part) or "the whole change"
    said = "\n\n".join(f"{each.author} wrote:\n{text.as_read(each.body)}" for each in comments)
    title = title_of(text.as_read(first.body))
    return TaskSpec(id=_id(comments[-1]), title=title, body=f"A review comment on {place}.\n\n{said}")
