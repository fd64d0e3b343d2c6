"""Checks that a run that was killed and resumed ends like one that was not.

If nothing runs side by side, the two plays must have the same calls, prompts, decisions and landed trees, in
the same order. Otherwise the order is free, and `strictness` says how much else timing may have changed.
"""

import re

from generated.cases import CLASHES, SHARES
from generated.log import NOTE, Amendment, Call, Command, Kill, Landing, Rebase, Verdict
from generated.world import owner, trouble

SAME_IN_ORDER = "the same, in the same order"
SAME = "the same, in any order"
OTHER_MEETINGS = "the same in the tasks that meet no other, since other work met a conflict or a clash"
OTHER_MOMENT = "not compared: an amendment, a command or a refused budget came at another point of the work"
OVERTAKEN = "not compared: one arm failed or was rejected, and timing decided how far another had got"


def strictness(whole, killed):
    """How alike the two plays must be."""
    case, plays = whole.case, (whole, killed)
    is_timed = case.steering == "timed" and (
        any(play.log.of(Command) for play in plays) or _took_edits(killed)
    )
    if is_timed or _amended_after_a_kill(killed):
        return OTHER_MOMENT
    if case.is_serial:
        return SAME_IN_ORDER
    if _interventions(whole) != _interventions(killed):
        return OTHER_MOMENT
    if case.has_arms and any(map(_may_be_overtaken, plays)) and _facts(whole) != _facts(killed):
        return OVERTAKEN
    return SAME if _meetings(whole) == _meetings(killed) else OTHER_MEETINGS


def differences(whole, killed):
    level = strictness(whole, killed)
    if level == SAME_IN_ORDER:
        first, second = _timeline(whole), _timeline(killed)
        for one, other in zip([*first, None], [*second, None], strict=False):
            if one != other:
                yield f"the whole play has {one}, where the killed one has {other}"
                return
    if level in (SAME_IN_ORDER, SAME):
        yield from _unlike(_facts(whole), _facts(killed))
    if level == OTHER_MEETINGS:
        for task in sorted(_independent_tasks(whole) & _independent_tasks(killed)):
            yield from _unlike(_facts(whole, task), _facts(killed, task))


def _unlike(first, second):
    for name in sorted(first.keys() | second.keys()):
        if first.get(name) != second.get(name):
            yield f"{name}: {first.get(name)} in the whole play, {second.get(name)} in the killed one"


def _calls_and_decisions(entries):
    """The finished calls and the decisions. Budget decisions are left out, since timing sets their number."""
    calls = [entry for entry in entries if isinstance(entry, Call) and entry.ended is not None]
    return calls + [entry for entry in entries if isinstance(entry, Verdict) and entry.kind != "budget"]


def _facts(play, task=None):
    """The outcomes that must not depend on timing, by name. With `task`, only that task's."""
    facts = {}
    for action in _calls_and_decisions(play.log.entries):
        if task in (None, action.at.task):
            own = {name: text for name, text in action.files.items() if f"-{owner(action.at)}+" in name}
            notes = sorted(set(NOTE.findall(action.prompt))) if isinstance(action, Call) else None
            facts[action.key] = (action.choice if notes is None else action.move, own, notes)
    for id_, (state, _) in play.view.task_states().items():
        if task in (None, id_):
            facts[f"the state of {id_}"] = state.value
    if task is None:
        facts["the run's state"] = play.view.state.value
        for move in play.log.of(Landing | Rebase)[-1:]:
            files = move.files if isinstance(move, Rebase) else move.commits[-1].files
            facts |= {f"the file {name}": text for name, text in files.items()}
    return facts


def _timeline(play):
    story = []
    for entry in play.log.entries:
        match entry:
            case Call() if entry.ended is not None and entry.role not in ("critic", "auditor"):
                story.append((entry.key, _without_commits(entry.prompt)))
            case Verdict():
                story.append((entry.key, entry.choice))
            case Rebase():
                story.append(entry.files)
            case Command():
                story.append(str(entry))
            case Landing():
                story += [(commit.task, commit.files) for commit in entry.commits]
    return story


def _without_commits(text):
    """The text without commit ids, which depend on the run's id and on the time of day."""
    return re.sub(r"(?<![\w-])[0-9a-f]{7,40}\b|Crewline-Run: \w+", "…", text)


def _meetings(play):
    """Which work was handed a conflict or a clash, and after which of its own calls.

    That depends on which landed first. The same call can meet one before its work's reviews, or after them.
    """
    actions = _calls_and_decisions(play.log.entries)
    return {
        action.key: (trouble(action.files), {each.key for each in actions[:number] if each.at == action.at})
        for number, action in enumerate(actions)
        if trouble(action.files)
    }


def _independent_tasks(play):
    """The tasks that began, and that can neither conflict nor clash with other work."""
    calls = play.log.of(Call)
    meeting = {call.at.task for call in calls if SHARES in call.prompt or CLASHES in call.prompt}
    return {call.at.task for call in calls} - meeting - {None}


def _interventions(play):
    """For each command, amendment and refused budget: what had been done by then."""
    found = []
    for number, entry in enumerate(play.log.entries):
        is_refusal = isinstance(entry, Verdict) and (entry.kind, entry.choice) == ("budget", "refuse")
        if is_refusal or isinstance(entry, Amendment | Command):
            before = play.log.entries[:number]
            landed = {c.task for each in before if isinstance(each, Landing) for c in each.commits}
            found.append(
                (is_refusal or str(entry), {action.key for action in _calls_and_decisions(before)}, landed)
            )
    return found


def _amended_after_a_kill(play):
    entries = play.log.entries
    return any(isinstance(entries[number - 1], Kill) for number, _ in play.log.numbered(Amendment))


def _took_edits(play):
    """Whether a call continued from the edits of a killed call."""
    return any(call.move == "stopped" for call in play.log.of(Call))


def _may_be_overtaken(play):
    """An arm that waits takes a decision or a budget only once the others have stopped, or on a resume."""
    verdicts = play.log.of(Verdict)
    is_timed = any(verdict.is_live or verdict.kind == "budget" for verdict in verdicts)
    is_sent_back = any(v.choice == "reject" and v.kind == "approval" for v in verdicts)
    return is_timed and (is_sent_back or play.view.state == "failed" or "failed" in _states(play))


def _states(play):
    return {state for state, _ in play.view.task_states().values()}
