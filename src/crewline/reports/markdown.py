"""A run's report, in Markdown. What agents and users wrote stays text in it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from crewline.journal.parts.jobs import total_cost
from crewline.journal.parts.tasks import TaskView
from crewline.journal.state import RunView
from crewline.model import keys
from crewline.model.events import Drafted
from crewline.model.standing import Standing
from crewline.model.states import TaskState
from crewline.model.text import fenced, headline, plain, some
from crewline.reports.advice import branch_of, ways_of
from crewline.reports.doubts import doubts_of
from crewline.reports.lines import item_title, money, steered_text, updated_text
from crewline.reports.needs import Need, needs_of
from crewline.reports.present import standing_text

_HARMLESS_CODE = r"(?<!`)`[^`|<\[\\]+`(?!`)"
_MARKUP = re.compile(rf"({_HARMLESS_CODE})|[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])|^[#+=-]")


def report(view: RunView, standing: Standing | None = None) -> str:
    """With no `standing`, it says nothing of what became of the branch."""
    standing = standing or Standing()
    documents = _latest_documents(view)
    blocks = [
        *_opening(view, standing),
        *_needs(view, standing, documents),
        *(block for each in doubts_of(view) for block in _listed(each.heading, each.texts)),
        *_criteria(view, documents),
        *_evidence(view),
        *_listed("Sent back", _send_backs(view)),
        *_listed("Steering", _steering(view)),
        *_listed("Other commits", [f"{each.commit[:8]} {each.subject}" for each in view.commits]),
        *_listed("Effects", [f"{each.step}: {each.state}, key {each.effect.key}" for each in view.effects]),
        *_documents(documents),
        *_cost(view),
    ]
    return "\n\n".join(blocks) + "\n"


def proof(view: RunView) -> str:
    """Only the criteria and their evidence."""
    return "\n\n".join([*_criteria(view, _latest_documents(view)), *_evidence(view)])


def _opening(view: RunView, standing: Standing) -> Iterator[str]:
    started = view.started
    yield f"# Run {view.id} ({_text(started.workflow)}): {view.state}"
    if started.input.strip():
        yield f"Asked for: {_text(headline(started.input, 300))}"
    if branch_of(view):
        fate = _text(standing_text(view, standing))
        yield f"Branch {_code(standing.branch or started.branch)}, from {view.base[:8]}. {fate}".strip()


def _needs(view: RunView, standing: Standing, documents: list[Drafted]) -> Iterator[str]:
    waits = [
        Need(f"{item_title(item)} {headline(item.text, 300)}", ways_of(view, item)) for item in view.waiting
    ]
    amended = [Need(text, []) for text in _pending_amendments(view, documents)]
    lines = []
    for need in [*waits, *needs_of(view, standing), *amended]:
        lines.append(f"- {_text(need.text)}")
        lines += [f"  - {_text(way.purpose)}: {' or '.join(map(_code, way.commands))}" for way in need.ways]
    if lines:
        yield "## Needs a person"
        yield "\n".join(lines)


def _send_backs(view: RunView) -> list[str]:
    """Each cause once, with how often it came."""
    causes = Counter(
        (each.task or keys.step_sent_back(each.key), each.source, headline(each.text, 200))
        for each in view.objections
    )
    return [
        f"{what}, {'once' if times == 1 else f'{times} times'}, by {source}: {cause}"
        for (what, source, cause), times in causes.items()
    ]


def _steering(view: RunView) -> list[str]:
    outcomes = {each.number: f"; {updated_text(each)}" for each in view.updates}
    commands = [
        f"{each.task or 'The run'}: {headline(' '.join(steered_text(each).split()), 300)}"
        + outcomes.get(each.number, "")
        for each in view.steering.commands
    ]
    crews = [f"The run took a new crew, which differs in {some(each.changes, 20)}" for each in view.crews]
    return commands + crews


def _listed(heading: str, items: Sequence[str]) -> Iterator[str]:
    if items:
        yield f"## {heading}"
        yield "\n".join(f"- {_text(item)}" for item in items)


def _latest_documents(view: RunView) -> list[Drafted]:
    """A step that ran again, after an amendment or a rejection, differs only in its key's counters."""
    return list({keys.first_version(each.key): each for each in view.documents}.values())


def _pending_amendments(view: RunView, documents: list[Drafted]) -> list[str]:
    shown = {each.key for each in documents}
    text = "The spec was amended, and the run has not taken that in. This report is of the earlier version."
    return [text for each in view.amendments if each.key in shown]


def _criteria(view: RunView, documents: list[Drafted]) -> Iterator[str]:
    """The specs' criteria, then the own criteria of each task that serves none of those."""
    tasks, states = list(view.tasks.values()), view.task_states()
    wanted = [criterion for each in documents for criterion in each.criteria]
    owners = [(each, [task for task in tasks if each in task.row.serves]) for each in wanted]
    for task in tasks:
        if not set(task.row.serves) & set(wanted):
            owners += [(each, [task]) for each in task.row.criteria or [task.row.title]]
    rows, met = [], 0
    for criterion, serving in owners:
        open_ = [task.row.id for task in serving if states[task.row.id][0] is not TaskState.DONE]
        gaps = [f"{_text(id_)} is {states[id_][0]}" for id_ in open_] if serving else ["no task covers it"]
        is_dropped = open_ and all(states[id_][0] is TaskState.SKIPPED for id_ in open_)
        met += not gaps
        rows.append(
            [
                _text(criterion),
                f"**not {'delivered' if is_dropped else 'met'}**: {', '.join(gaps)}" if gaps else "met",
                ", ".join(_text(task.row.id) for task in serving),
                ", ".join(task.end.commit[:8] for task in serving if task.end and task.end.commit),
                ", ".join(filter(None, map(_strength, serving))),
            ]
        )
    if rows:
        yield "## Criteria"
        yield f"{met} of {len(rows)} met. A criterion is met when all its tasks have landed."
        yield _table(("criterion", "result", "task", "commit", "evidence"), rows)


def _strength(task: TaskView) -> str:
    if task.row.done:
        return "marked done before this run"
    return str(task.end.evidence or "") if task.end else ""


def _evidence(view: RunView) -> Iterator[str]:
    lines = []
    for id_, (state, reason) in view.task_states().items():
        task = view.tasks[id_]
        facts = task.end.facts if task.end and state is TaskState.DONE else []
        lines.append(f"- {_text(id_)} ({_strength(task) or state}): {_text(task.row.title)}")
        lines += [f"  - {_text(each)}" for each in [*facts, headline(reason or "", 300)] if each]
    if lines:
        yield "## Evidence"
        yield "\n".join(lines)


def _documents(documents: list[Drafted]) -> Iterator[str]:
    if documents:
        yield "## Documents"
    for each in documents:
        yield f"### {_text(each.step)}"
        yield fenced(plain(each.text).strip(), "markdown")


def _cost(view: RunView) -> Iterator[str]:
    if not (by_role := view.calls_by_role()):
        return
    groups = [(_text(role), jobs) for role, jobs in by_role.items()]
    groups.append(("**all**", [job for jobs in by_role.values() for job in jobs]))
    yield "## Cost"
    yield _table(
        ("role", "calls", "cost"),
        ([name, str(len(jobs)), money(total_cost(jobs)) or "not reported"] for name, jobs in groups),
    )
    if view.cost_is_estimate:
        yield "These are estimates: list prices that a subscription does not bill."


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, ["---"] * len(headings), *rows))


def _code(text: str) -> str:
    """In a span that nothing inside can close."""
    text = " ".join(plain(text).splitlines())
    ticks = "`" * max((len(each) + 1 for each in re.findall("`+", text)), default=1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def _text(text: str) -> str:
    """On one line, with no markup but simple code spans."""
    return _MARKUP.sub(lambda found: found[1] or f"\\{found[0]}", " ".join(plain(text).split()))
