"""A run's report, in Markdown."""

from collections import Counter
from collections.abc import Iterator

from crewline.journal.parts.jobs import total_cost, total_tokens
from crewline.journal.parts.tasks import TaskView
from crewline.journal.state import RunView
from crewline.model import keys
from crewline.model.decisions import Item
from crewline.model.events import Drafted
from crewline.model.standing import Standing
from crewline.model.states import TaskState
from crewline.model.text import fenced, headline, plain, some
from crewline.reports.advice import Advice, advice_for, branch_of
from crewline.reports.criteria import criteria_section
from crewline.reports.doubts import doubts_of
from crewline.reports.lines import steered_text, updated_text
from crewline.reports.markup import code, escaped, listed, table
from crewline.reports.needs import Need, needs_of
from crewline.reports.present import standing_text
from crewline.reports.wording import item_title, money, step_label


def report(view: RunView, standing: Standing | None = None) -> str:
    """The whole report.

    With no `standing`, it does not say whether the branch was merged or has conflicts.
    """
    standing = standing or Standing()
    documents = _latest_documents(view)
    blocks = [
        *_opening(view, standing),
        *_needs(view, standing, documents),
        *(block for each in doubts_of(view) for block in listed(each.heading, each.texts)),
        *listed("What changed, in the developers' words", _summaries(view)),
        *_criteria(view, documents),
        *_evidence(view),
        *listed("Sent back", _send_backs(view)),
        *listed("Steering", _steering(view)),
        *listed("Other commits", [f"{each.commit[:8]} {each.subject}" for each in view.commits]),
        *listed("Effects", [f"{each.step}: {each.state}, key {each.effect.key}" for each in view.effects]),
        *_documents(documents),
        *_cost(view),
    ]
    return "\n\n".join(blocks) + "\n"


def proof(view: RunView) -> str:
    """Only the report's sections on criteria and evidence."""
    return "\n\n".join([*_criteria(view, _latest_documents(view)), *_evidence(view)])


def _opening(view: RunView, standing: Standing) -> Iterator[str]:
    started = view.started
    yield f"# Run {view.id} ({escaped(started.workflow)}): {view.state}"
    if started.input.strip():
        yield f"Asked for: {escaped(headline(started.input, 300))}"
    if branch_of(view):
        branch_news = escaped(standing_text(view, standing))
        yield f"Branch {code(standing.branch or started.branch)}, from {view.base[:8]}. {branch_news}".strip()


def _needs(view: RunView, standing: Standing, documents: list[Drafted]) -> Iterator[str]:
    waits = [_waiting(view, item) for item in view.waiting]
    amended = [Need(text, []) for text in _pending_amendments(view, documents)]
    lines = []
    for need in [*waits, *needs_of(view, standing), *amended]:
        lines.append(f"- {escaped(need.text)}")
        lines += [
            f"  - {escaped(advice.purpose)}: {' or '.join(map(code, advice.commands))}"
            for advice in need.advice
        ]
    if lines:
        yield "## Needs a person"
        yield "\n".join(lines)


def _waiting(view: RunView, item: Item) -> Need:
    """The report has only the item's first line, so it points to the rest."""
    rest = [Advice("See it", [f"crewline show {view.id} {item.id}"])] if "\n" in item.text.strip() else []
    return Need(f"{item_title(item)} {headline(item.text, 300)}", [*rest, *advice_for(view, item)])


def _summaries(view: RunView) -> list[str]:
    ends = {id_: task.end for id_, task in view.tasks.items() if task.end and task.end.commit}
    return [
        f"{id_}: {headline(' '.join(end.summary.split()), 600)}" for id_, end in ends.items() if end.summary
    ]


def _send_backs(view: RunView) -> list[str]:
    """Each reason why work was sent back, with how often that happened."""
    causes = Counter(
        (each.task or step_label(keys.step_sent_back(each.key)), each.source, headline(each.text, 200))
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
    crews = [
        f"The run switched to a new crew, which differs in {some(each.changes, 20)}" for each in view.crews
    ]
    return commands + crews


def _latest_documents(view: RunView) -> list[Drafted]:
    """The last version of each document. A step can run again after an amendment or a rejection."""
    return list({keys.first_version(each.key): each for each in view.documents}.values())


def _pending_amendments(view: RunView, documents: list[Drafted]) -> list[str]:
    shown = {each.key for each in documents}
    text = (
        "The spec was amended, and the run has not read the new version yet. "
        "This report is of the earlier version."
    )
    return [text for each in view.amendments if each.key in shown]


def _criteria(view: RunView, documents: list[Drafted]) -> Iterator[str]:
    return criteria_section(view, [criterion for each in documents for criterion in each.criteria])


def _strength(task: TaskView) -> str:
    if task.row.done:
        return "marked done before this run"
    return str(task.end.evidence or "") if task.end else ""


def _evidence(view: RunView) -> Iterator[str]:
    lines = []
    for id_, (state, reason) in view.task_states().items():
        task = view.tasks[id_]
        facts = task.end.facts if task.end and state is TaskState.DONE else []
        lines.append(f"- {escaped(id_)} ({_strength(task) or state}): {escaped(task.row.title)}")
        lines += [f"  - {escaped(each)}" for each in [*facts, headline(reason or "", 300)] if each]
    if lines:
        yield "## Evidence"
        yield "\n".join(lines)


def _documents(documents: list[Drafted]) -> Iterator[str]:
    if documents:
        yield "## Documents"
    for each in documents:
        yield f"### {escaped(each.step)}"
        yield fenced(plain(each.text).strip(), "markdown")


def _cost(view: RunView) -> Iterator[str]:
    if not (by_role := view.calls_by_role()):
        return
    groups = [(escaped(role), jobs) for role, jobs in by_role.items()]
    groups.append(("**all**", [job for jobs in by_role.values() for job in jobs]))
    yield "## Cost"
    rows = []
    for name, jobs in groups:
        tokens = f"{total_tokens(jobs):,}" if total_tokens(jobs) else "not reported"
        rows.append([name, str(len(jobs)), tokens, money(total_cost(jobs)) or "not reported"])
    yield table(("role", "calls", "tokens", "cost"), rows)
    if view.cost_is_estimate:
        yield "These costs are estimates from list prices. A subscription is not billed for them."
