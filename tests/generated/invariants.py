"""What must hold in every play. Each function yields a sentence for each breach.

The evidence is the play's own log and git. What crewline reports is only ever compared with that.
"""

import re
from collections import Counter
from itertools import takewhile

from generated.cases import ASKS, FAILS, REVIEWERS
from generated.comparison import differences
from generated.log import (
    LANDING,
    MEND,
    START,
    Amendment,
    Call,
    Command,
    GateRun,
    Landing,
    Rebase,
    Stop,
    Verdict,
    stamps,
)
from generated.steering_invariants import (
    STEERING_INVARIANTS,
    attempt_in,
    is_command,
    is_paused,
    skipped_by_hand,
    skipped_tasks,
)
from generated.world import PASSING, is_green


def breaches(whole, killed):
    found = [
        f"{invariant.__name__}, in the {name} play: {breach}"
        for name, play in (("whole", whole), ("killed", killed))
        for invariant in ([no_error] if play.errors else _INVARIANTS)
        for breach in invariant(play)
    ]
    return found or [f"resumed_runs_end_alike: {each}" for each in differences(whole, killed)]


def no_error(play):
    """No exception escapes, and the run ends within a bound."""
    return play.errors


def landed_trees_passed_the_gates(play):
    """The branch stops only at trees that the gates ran on. In a batch, each task also passed them alone."""
    for number, landing in play.log.numbered(Landing):
        passed = [
            run
            for run in play.log.of(GateRun)
            if _ended_by(run, number) and run.green.get("test") and run.green.get("lint")
        ]
        *others, tip = landing.commits
        if not any(run.files == tip.files for run in passed) or not is_green("test", tip.files):
            yield f"entry {number} moved the branch to a tree on which the gates had not passed"
        for commit in landing.commits if others else []:
            proofs = [run for run in passed if run.task == commit.task and "batch" not in run.key]
            if not any(commit.stamps <= stamps(run.files) for run in proofs):
                yield f"{commit.task} landed in a batch with no proof of its own"


def landed_changes_passed_their_checks(play):
    """A step's change needs that step's checks. A mend needs those of every step that wrote the task.

    A person's work needs those too, and those of every step that was sure to come.
    """
    calls = {call.stamp: call for call in play.log.of(Call)}
    gives = {command.stamp: command for command in play.log.of(Command)}
    for number, landing in play.log.numbered(Landing):
        for commit in landing.commits:
            authors = [calls[stamp] for stamp in sorted(commit.stamps - gives.keys())]
            steps = [play.case.steps[call.at.step] for call in authors if call.at.step != MEND]
            verdicts = _since_afresh(play, number, Verdict, commit.task)
            was_approved = any(each.is_yes and each.at.task == commit.task for each in verdicts)
            for give in (gives[stamp] for stamp in sorted(commit.stamps & gives.keys())):
                due = [*steps, *_sure_steps(play, give.list_step)]
                demanded = {check for step in due for check in step.until}
                demanded |= {"person"} if was_approved or any(step.asks for step in due) else set()
                for check in sorted(demanded - {"proof"} - _passed(play, give, number)):
                    yield f"what command {give.ordinal} gave landed in entry {number}, without: {check}"
            for call in authors:
                if call.at.step == MEND:
                    demanded = {check for step in steps for check in step.until}
                    demanded |= {"person"} if was_approved else set()
                else:
                    demanded = set(play.case.steps[call.at.step].until)
                demanded |= {"person"} if ASKS in call.prompt else set()
                for check in sorted(demanded - {"proof"} - _passed(play, call, number)):
                    yield f"the change of {call.key} landed in entry {number}, and had not passed: {check}"


def updates_are_proven_and_lose_nothing(play):
    """What a developer did to the merge is reviewed too. A run that is done has every update not dropped."""
    used = {check for step in play.case.steps.values() for check in step.until}
    reviewers = used.intersection(play.case.settings["review"])  # a run has only the roles that it uses
    calls = {call.stamp: call for call in play.log.of(Call)}
    for number, move in play.log.numbered(Rebase):
        runs = [run for run in play.log.of(GateRun) if _ended_by(run, number) and run.files == move.files]
        if not (
            move.is_only_the_base or any(run.green.get("test") and run.green.get("lint") for run in runs)
        ):
            yield f"entry {number} moved the branch to a tree on which the gates had not passed"
        if lost := [name for name in move.before if name.startswith("work-") and name not in move.files]:
            yield f"entry {number} took {lost} off the branch"
        for call in (calls[stamp] for stamp in sorted(stamps(move.files) - stamps(move.before))):
            for check in sorted(reviewers - _passed(play, call, number)):
                yield f"the change of {call.key} landed in entry {number}, and had not passed: {check}"
    is_refused = any(each.choice == "refuse" for each in play.log.of(Verdict))
    lacks_developer = any("has no developer to resolve" in each for each in play.view.warnings)
    if play.view.state == "done" and not (is_refused or lacks_developer):
        held = {name for move in play.log.of(Rebase) for name in move.files}
        for command in play.log.of(Command):
            if command.kind == "update" and f"base-{command.ordinal}.txt" not in held:
                yield f"the run is done without {command}"


def _sure_steps(play, list_step):
    """The steps that each task of this list must pass."""
    inner = [step for step in play.case.steps.values() if any(at.owner == list_step for at in step.path)]
    return [step for step in inner if step.is_certain and step.on_failure != "skip"]


def _passed(play, call, number):
    """The checks that said yes to a tree with this call's change, before that entry."""
    passed = set()
    for entry in play.log.entries[:number]:
        match entry:
            case Call() if entry.role in REVIEWERS and entry.move in PASSING and _ended_by(entry, number):
                checks = [entry.role]
            case GateRun() if _ended_by(entry, number):
                checks = [name for name, green in entry.green.items() if green]
            case Verdict() if entry.is_yes:
                checks = ["person"]
            case _:
                continue
        if call.stamp in stamps(entry.files):
            passed.update(checks)
    return passed


def nothing_passes_an_approval_without_a_yes(play):
    """Whatever comes after an approval needs a yes, and one that no rejection has followed."""
    steps, latest = play.case.steps, {}
    for number, entry in enumerate(play.log.entries):
        rejected = [at for at, verdict in latest.items() if not verdict.is_yes]
        match entry:
            case Amendment():
                latest = {at: verdict for at, verdict in latest.items() if verdict.is_yes}
            case Command() if entry.has("fresh"):  # each step asks again, and the landing has no past
                latest = {
                    at: verdict
                    for at, verdict in latest.items()
                    if at.task not in entry.tasks or not (verdict.is_yes or at.step == LANDING)
                }
            case Landing():
                for at in rejected:
                    if _is_late_landing(play, entry):
                        latest[at] = _yes_before_a_list(play, number, at) or latest[at]
                    if at.task and at.task in [commit.task for commit in entry.commits]:
                        yield f"{at.task} landed in entry {number}, though {latest[at].key} was rejected"
            case Stop(state="done"):
                left_out = skipped_tasks(play, number)
                rejected = [at for at in rejected if at.task not in left_out]
                yield from (f"the run is done, though {latest[at].key} was rejected" for at in rejected)
            case Call() | GateRun() | Verdict() if entry.at and entry.at.step in steps:
                if _is_of_a_dropped_attempt(play, number):
                    continue
                left_out = skipped_tasks(play, number, ever=True) - {entry.at.task}
                for at in rejected:
                    is_late = entry.at.task in play.view.steering.late
                    if at.task in left_out or (is_late and _yes_before_a_list(play, number, at)):
                        continue
                    if _comes_before(steps, at, entry.at):
                        yield f"{entry.key} came after the rejected {latest[at].key}, with no new approval"
                for id_, step in steps.items():
                    is_due = step.asks and step.is_certain and step.before(steps[entry.at.step])
                    if left_out and step.path[-1].in_task and not entry.at.task:
                        continue  # all of a list's tasks may be skipped
                    if is_due and not any(
                        at.step == id_ and _comes_before(steps, at, entry.at) for at in latest
                    ):
                        yield f"{entry.key} came before anyone was asked at {id_}"
        if isinstance(entry, Verdict) and entry.kind == "approval":
            latest[entry.at] = entry
        if isinstance(entry, Call) and entry.at.task and ASKS in entry.prompt:
            starts = [
                each
                for each in _since_afresh(play, entry.began, Verdict, entry.at.task)
                if (each.at.task, each.at.step) == (entry.at.task, START)
            ]
            if not (starts and starts[-1].is_yes):
                yield f"{entry.key} was called, though nobody had approved the start of {entry.at.task}"


def _yes_before_a_list(play, number, at):
    """The yes that a list began with. A command may give it new work, though a revision was rejected."""
    steps = play.case.steps
    if at.task or not any(step.kind == "tasks" and steps[at.step].before(step) for step in steps.values()):
        return None
    return next((v for v in _since_amended(play, number, Verdict) if v.is_yes and v.at == at), None)


def _is_of_a_dropped_attempt(play, number):
    """The driver may start a job just as a person starts its task afresh."""
    entry = play.log.entries[number]
    fresh = [each for each in play.log.entries[:number] if _starts_afresh(each, entry.at.task)]
    return any(isinstance(each, Command) and each.ordinal > attempt_in(entry.key) for each in fresh)


def _comes_before(steps, first, second):
    """In one list of steps, in the same task and the same item of each loop around that list."""
    position = first.step in steps and second.step in steps and steps[first.step].before(steps[second.step])
    if not position or (position.in_task and first.task != second.task):
        return False
    return first.place.split(".")[: position.loops + 1] == second.place.split(".")[: position.loops + 1]


def a_reason_reaches_the_author(play):
    """If an author worked between a rejection and the next decision there, one was told the reason."""
    for number, verdict in play.log.numbered(Verdict):
        if verdict.kind != "approval" or verdict.choice != "reject":
            continue
        authors = []
        for entry in play.log.entries[number + 1 :]:
            if _starts_afresh(entry, verdict.at.task) or is_command(entry, verdict.at.task, "give"):
                break
            if verdict.at.task is None and _is_late_landing(play, entry):
                break  # the steps after the list run again, on other work
            if isinstance(entry, Call) and entry.role not in REVIEWERS:
                is_mend = verdict.at.step == LANDING and entry.at.task == verdict.at.task
                if is_mend or entry.at == verdict.at or _comes_before(play.case.steps, entry.at, verdict.at):
                    authors.append(entry)
            elif isinstance(entry, Verdict) and entry.at == verdict.at and entry.kind == "approval":
                if authors and not any(verdict.note in call.prompt for call in authors):
                    yield f"the reason for rejecting {verdict.key} reached no author"
                break


def _is_late_landing(play, entry):
    """Whether the entry lands a task that a command added or restarted, or an update that was mended."""
    if isinstance(entry, Rebase):
        return bool(stamps(entry.files) - stamps(entry.before))
    landed = [commit.task for commit in entry.commits] if isinstance(entry, Landing) else []
    return any(task in play.view.steering.late for task in landed)


def a_final_no_is_final(play):
    """After a final rejection nothing more runs, until a person takes it back."""
    for number, verdict in play.log.numbered(Verdict):
        if not _is_final(play, verdict):
            continue
        later = play.log.entries[number + 1 :]
        if any(isinstance(entry, Amendment) for entry in later):
            continue  # all that had not ended starts afresh
        meanwhile = list(takewhile(lambda entry, no=verdict: not _takes_back(play, entry, no), later))
        stands, later = len(meanwhile) == len(later), meanwhile
        if verdict.kind == "budget":
            banned = [entry for entry in later if isinstance(entry, Call)]
        else:
            task = verdict.at.task
            banned = [e for e in later if isinstance(e, Call) and task and e.at.task == task and _writes(e)]
            banned += [e for e in later if isinstance(e, GateRun) and e.at == verdict.at]
            is_skipped = any(is_command(entry, task, "skip") for entry in later)
            if stands and (task in _landed(play) or (play.view.state != "failed" and not is_skipped)):
                yield f"{verdict.key} was rejected for good, yet its task landed or the run did not fail"
        yield from (f"{entry.key} ran after {verdict.key} was rejected for good" for entry in banned)


def _takes_back(play, entry, verdict):
    if verdict.kind == "budget":
        return isinstance(entry, Verdict) and entry.choice == "raise"
    if verdict.at.task is None and _is_late_landing(play, entry):
        return True
    return is_command(entry, verdict.at.task, "retry", "give")


def _writes(call):
    return call.role not in REVIEWERS


def _is_final(play, verdict):
    """Whether the decision is final: a rejection with no reason, or of a failed command outside a mend."""
    if verdict.key.startswith("_update/"):  # it only drops the update
        return False
    step = play.case.steps.get(verdict.at.step)
    is_of_a_command = bool(step) and step.kind == "run" and "/_land/" not in verdict.key
    return verdict.choice == "refuse" or (verdict.choice == "reject" and is_of_a_command)


def a_waiting_run_shows_why(play):
    """A waiting run shows an item, none twice and none decided. Deciding them all moves the run."""
    decided, earlier, has_moved = set(), None, False
    for number, entry in enumerate(play.log.entries):
        if isinstance(entry, Verdict):
            decided.add(entry.key)
        elif isinstance(entry, Call | GateRun | Landing | Rebase | Amendment | Command):
            has_moved = True
        elif isinstance(entry, Stop) and entry.state not in ("done", "failed"):
            if entry.state == "interrupted" and is_paused(play, number):
                continue
            if entry.state != "waiting" or not entry.shown:
                yield f"in entry {number} the run is {entry.state}, and shows nothing to decide"
            yield from (f"{key} is shown though decided" for key in entry.shown.keys() & decided)
            approvals = Counter(at for kind, at in entry.shown.values() if kind == "approval")
            yield from (f"the approval {at} waits {n} times at once" for at, n in approvals.items() if n > 1)
            if earlier and earlier.shown.keys() <= decided and not has_moved:
                kinds = [{kind for kind, _ in stop.shown.values()} for stop in (earlier, entry)]
                if kinds[0] == kinds[1] == {"budget"}:
                    yield f"in entry {number} a new budget has bought no call"
            earlier, has_moved = entry, False


def an_error_fails_one_task(play):
    """Each task of a list that began lands once, fails for a cause of its own, or needs one that did not."""
    states = {id_: state for id_, (state, _) in play.view.task_states().items()}
    rows, landed = {id_: task.row for id_, task in play.view.tasks.items()}, _landed(play)
    if not play.view.state.ended:
        return
    yield from (f"{id_} landed {times} times" for id_, times in landed.items() if times > 1)
    yield from (f"{id_} landed, and is not reported as done" for id_ in landed if states.get(id_) != "done")
    for call in play.log.of(Call):
        if FAILS in call.prompt and call.at.task in landed:
            yield f"{call.at.task} landed, though one of its templates fails"
    begun = {call.at.task for call in _since_amended(play, len(play.log.entries), Call)}
    lists = {_list_of(play, id_) for id_ in rows if id_ in begun or states[id_] == "failed"}
    commands = play.log.of(Command)
    spared = {id_ for each in commands if each.has("keep_dependents") for id_ in each.tasks}
    given = {id_ for each in commands if each.kind == "give" for id_ in each.tasks}
    by_hand = skipped_by_hand(play, len(play.log.entries))
    for id_, state in states.items():
        lacks = {needed for needed in rows[id_].depends_on if states.get(needed) in ("failed", "skipped")}
        match state:
            case "done" if id_ not in landed or (lacks - spared and id_ not in given):
                yield f"{id_} is reported as done, though it or a task that it needs did not land"
            case "failed" if not _has_cause(play, id_):
                yield f"{id_} failed for no cause of its own: {play.view.tasks[id_].end.reason}"
            case "skipped" if not lacks and id_ not in by_hand:
                yield f"{id_} was skipped, though all that it needs has landed"
            case "cancelled" if _list_of(play, id_) in lists:
                if not (play.case.has_arms and _has_cause(play, None)):  # another arm ended the run
                    yield f"{id_} never ended: {play.view.stopped.reason}"
    if play.view.state == "failed" and "failed" not in states.values() and not _has_cause(play, None):
        yield f"the run failed for no cause: {play.view.stopped.reason}"
    amended = ["failed"] if play.log.of(Amendment) else []  # what failed before it is planned anew
    if play.view.state == "done" and set(states.values()) - {"done", "skipped", *amended}:
        yield f"the run is done, and its tasks are not: {states}"


def _list_of(play, id_):
    return play.view.tasks[id_].step


def _has_cause(play, task):
    """Whether anything happened in the task, or outside all tasks, that may fail it since its last retry."""
    steps, entries = play.case.steps, play.log.entries
    retries = [number for number, entry in enumerate(entries) if is_command(entry, task, "retry", "give")]
    for entry in entries[max(retries, default=0) :]:
        match entry:
            case Verdict() if _is_final(play, entry) and (entry.kind == "budget" or entry.at.task == task):
                return True
            case GateRun() if entry.task == task and entry.green.get("probe") is False:
                if steps[entry.at.step].on_failure == "fail":
                    return True
            case Call() if entry.at.task == task and entry.at.step in steps:
                if steps[entry.at.step].on_failure == "fail":
                    return True
    # The steps of a task share its calls, so one that must not wait can fail before it has made any.
    calls = sum(call.at.task == task and call.role == "coder" for call in play.log.of(Call))
    end = play.view.ended_tasks.get(task)
    allowed = re.search(r"has used all (\d+) calls", end.reason or "") if end else None
    if allowed and calls >= int(allowed[1]):
        return any(step.on_failure == "fail" for step in steps.values())
    return task is not None and task.partition("-")[0] in play.case.failing_tasks


def no_finished_job_is_repeated(play):
    """A gate run may be, if the driver died before recording it."""
    finished = set()
    for entry in play.log.of(Call | GateRun):
        if entry.key in finished:
            yield f"{entry.key} ran again after it had finished"
        if entry.ended is not None and (isinstance(entry, Call) or entry.was_recorded):
            finished.add(entry.key)


def _ended_by(job, number):
    return job.ended is not None and job.ended <= number


def _landed(play):
    commits = [commit for landing in play.log.of(Landing) for commit in landing.commits]
    return Counter(commit.task for commit in commits if commit.task)


def _since_amended(play, number, kind):
    """The entries of this kind before that one. After an amendment, a task's id may mean a new task."""
    start = max((at for at, _ in play.log.numbered(Amendment) if at < number), default=0)
    return [entry for entry in play.log.entries[start:number] if isinstance(entry, kind)]


def _since_afresh(play, number, kind, task):
    """The entries of this kind before that one, since the task last started over."""
    entries = play.log.entries[:number]
    start = max((at for at, entry in enumerate(entries) if _starts_afresh(entry, task)), default=0)
    return [entry for entry in entries[start:] if isinstance(entry, kind)]


def _starts_afresh(entry, task):
    return isinstance(entry, Amendment) or (
        bool(task) and is_command(entry, task, "retry") and entry.has("fresh")
    )


_INVARIANTS = (
    landed_trees_passed_the_gates,
    landed_changes_passed_their_checks,
    updates_are_proven_and_lose_nothing,
    nothing_passes_an_approval_without_a_yes,
    a_reason_reaches_the_author,
    a_final_no_is_final,
    a_waiting_run_shows_why,
    an_error_fails_one_task,
    no_finished_job_is_repeated,
    *STEERING_INVARIANTS,
)
