"""Describes what seeds did: one seed in full, or many as counts."""

import io
from collections import Counter

from ruamel.yaml import YAML

from generated.comparison import strictness
from generated.log import MEND, START, Amendment, Call, Command, GateRun, Kill, Landing, Rebase, Verdict
from generated.world import trouble


def account(whole, killed):
    case, text = whole.case, io.StringIO()
    yaml = YAML()
    yaml.width = 200
    yaml.dump(
        {
            "seed": case.seed,
            "steering": case.steering,
            "settings": case.settings,
            "workflows": case.workflows,
        },
        text,
    )
    lines = [text.getvalue()]
    for name, play in (("The whole play", whole), ("The killed play", killed)):
        lines += [name, *(f"{number:4} {entry}" for number, entry in enumerate(play.log.entries))]
        for id_, (state, reason) in play.view.task_states().items():
            lines.append(f"     {id_} is {state}. {reason or ''}")
        reason = play.view.stopped and play.view.stopped.reason
        lines.append(f"     The run is {play.view.state}. {reason or ''}\n")
    return "\n".join([*lines, f"The plays must be: {strictness(whole, killed)}"])


def counts(whole, killed):
    """How often each thing occurred, by topic and name. Events are counted in the killed play."""
    case, seen = whole.case, []
    for step in case.steps.values():
        seen.append(("steps in tasks" if step.path[-1].in_task else "steps outside tasks", step.kind))
        seen += [("steps by depth", str(len(step.path))), *(("checks", check) for check in step.until)]
    for entry in killed.log.entries:
        seen += _seen_in(entry)
    seen += [("tasks", state.value) for state, _ in killed.view.task_states().values()]
    seen += [("runs", killed.view.state.value), ("the two plays", strictness(whole, killed))]
    return Counter(seen)


def _seen_in(entry):
    match entry:
        case Call():
            yield "calls", "cut off" if entry.ended is None else entry.move
            if entry.was_adopted:
                yield "calls", "adopted"
            if entry.role in ("coder", "mender") and (met := trouble(entry.files)):
                yield "merges", met
            if entry.at.step == MEND:
                yield "merges", "mend" if entry.role in ("coder", "mender") else "review of a mend"
        case GateRun():
            yield "gate runs", "green" if all(entry.green.values()) else "red"
        case Verdict():
            yield "decisions", f"{'start' if entry.at.step == START else entry.kind}: {entry.choice}"
            if entry.is_live:
                yield "decisions", "while live"
        case Command():
            yield "commands", entry.kind
            yield "commands by the run's state", entry.moment
        case Amendment():
            yield "decisions", "amend"
        case Landing():
            yield "landings", "batch" if entry.commits[1:] else "task" if entry.commits[0].task else "step"
        case Rebase():
            yield "landings", "update"
        case Kill():
            yield "kills", entry.moment
