"""Generates a case from a seed: workflows, settings, and where each step stands among the others.

Each prompt and approval names its step and its place, as in "Step s3 at top.x". A place gains one part
for each `for_each` around the step.
"""

import random
from dataclasses import dataclass, field, replace

REVIEWERS = ("critic", "auditor")
# Words in a task's body or a step's prompt.
SHARES = "(shares)"  # It edits the one line of a file that others edit too.
CLASHES = "(clashes)"  # It is green alone, and red together with another such.
FAILS = "(fails)"  # A template in `each` can't be filled in for it.
ASKS = "(asks)"  # Its mode is hitl.

_FAILING = f"(1 // 0 if {FAILS[1:-1]!r} in task.body else 1)"


def dice(*facts):
    """A random generator that is seeded by these facts alone, so that two plays of a seed choose alike."""
    return random.Random(repr(facts))


def pick(chance, **weights):
    return chance.choices(list(weights), list(weights.values()))[0]


@dataclass(frozen=True)
class Position:
    """A step's index in one list of steps."""

    owner: str
    index: int
    in_order: bool
    loops: int
    in_task: bool


@dataclass(frozen=True)
class Step:
    """What the invariants need to know of a step."""

    kind: str
    path: tuple[Position, ...]
    is_certain: bool
    """Neither it nor a step around it has an `if`."""
    until: tuple[str, ...] = ()
    """Any of "proof", "lint", "tidy", "person" and the reviewers' names."""
    on_failure: str | None = None

    @property
    def asks(self):
        return self.kind == "approve" or "person" in self.until

    def before(self, other):
        """The step's position in a list in which it comes before the other step, if there is such a list."""
        for own, others in zip(self.path, other.path, strict=False):
            if own != others:
                return own if own.in_order and own.index < others.index else None
        return None


@dataclass
class Case:
    seed: int
    settings: dict
    is_live: bool
    """Some decisions arrive while a driver is at work."""
    workflows: dict = field(default_factory=dict)
    steps: dict[str, Step] = field(default_factory=dict)
    has_arms: bool = False
    """Steps run side by side, in a `parallel` or a `for_each`."""
    is_crowded: bool = False
    """Many simple tasks queue up at slow gates, which makes the merge queue form batches."""
    can_fail: bool = False
    """Each `tasks` step has a template that fails for a task marked FAILS."""
    steering: str | None = None
    """When commands come: "tied" to the run's stops, or "timed", which is at any moment."""

    @property
    def failing_tasks(self):
        lists = [
            task_list(self, id_, "") for id_, step in self.steps.items() if step.kind in ("tasks", "plan")
        ]
        return {task["id"] for tasks in lists for task in tasks if FAILS in task["body"]}

    @property
    def is_serial(self):
        return not (self.is_live or self.has_arms or self.settings["parallel"] > 1)


@dataclass(frozen=True)
class _Spot:
    """The place in a workflow for which steps are being generated."""

    place: str = "input"
    """A template expression."""
    path: tuple[Position, ...] = ()
    loops: int = 0
    times: int = 1
    """How often its steps will run. It keeps cases small."""
    in_task: bool = False
    is_at_once: bool = False
    is_certain: bool = True


def generate(seed):
    chance = dice(seed, "case")
    limits = {"fix_rounds": chance.choice([1, 2, 2]), "rounds": chance.choice([3, 10, 10])}
    has_spec = chance.random() < 0.22
    if chance.random() < (0.5 if has_spec else 0.1):
        limits["budget_usd"] = chance.randint(2, 7)
    settings = {
        "review": list(REVIEWERS[: chance.choice([1, 1, 1, 2])]),
        "parallel": chance.choice([1, 1, 2, 3, 3]),
        "limits": limits,
    }
    case = Case(seed, settings, is_live=chance.random() < 0.35, can_fail=chance.random() < 0.15)
    maker = _Maker(case, chance)
    kinds = ["spec"] * has_spec + [None] * chance.choice([0, 0, 0, 1] if has_spec else [1, 1, 1, 2])
    if has_spec or chance.random() < 0.55:
        kinds.insert(chance.randint(has_spec, len(kinds)), "tasks")
    if chance.random() < 0.15:
        kinds.append("approve")
    if not has_spec and chance.random() < 0.1:
        case.is_crowded, settings["parallel"], kinds = True, 5, ["tasks"]
    case.workflows["main"] = {"steps": maker.steps("main", _Spot(), kinds)}
    has_tasks = any(step.kind == "tasks" for step in case.steps.values())
    if chance.random() < (0.65 if has_tasks else 0.2):
        case.steering = pick(chance, tied=1, timed=2)
    return case


def task_list(case, step, place, revisions=None):
    """The tasks of a step. A planner gives `revisions`, a source of chance, to reword some of them."""
    chance, tasks = dice(case.seed, "tasks", step), []
    meeting = pick(chance, **{SHARES: 4, CLASHES: 3, "": 3})
    odds, needs = {meeting: 0.85, ASKS: 0.17, FAILS: 0.35 * case.can_fail}, 0.3
    if case.is_crowded:
        odds, needs = {meeting: 0.4, FAILS: 0.1 * case.can_fail}, 0
    for letter in "abcde"[: 5 if case.is_crowded else chance.choice([1, 2, 2, 2, 3])]:
        traits = [trait for trait, odd in odds.items() if chance.random() < odd]
        revision = 1 + bool(revisions and revisions.random() < 0.3)
        tasks.append(
            {
                "id": f"{step}{letter}",
                "title": f"Part {letter} of {step} in {place}",
                "body": " ".join(filter(None, [f"Wording {revision}", *traits])),
                "depends_on": [task["id"] for task in tasks if chance.random() < needs],
                "mode": "hitl" if ASKS in traits else "afk",
            }
        )
    return tasks


class _Maker:
    def __init__(self, case, chance):
        self._case, self._chance = case, chance
        self._made = 0
        self._has_tasks = False

    def steps(self, owner, spot, kinds, in_order=True):
        """A step for each of `kinds`. None leaves the kind to chance; an "author" is sure to write code."""
        made = []
        self._has_tasks |= "tasks" in kinds
        for wanted in kinds:
            kind = self._kind(spot, wanted, in_order)
            is_planned = kind == "tasks" and in_order and self._chance.random() < 0.4
            for each in ["plan"] * is_planned + [kind]:
                self._made += 1
                step = {"id": f"s{self._made}"}
                if wanted is None and not is_planned and self._chance.random() < 0.15:
                    step["if"] = self._condition(spot)
                position = Position(owner, len(made), in_order, spot.loops, spot.in_task)
                own = replace(
                    spot, path=(*spot.path, position), is_certain=spot.is_certain and "if" not in step
                )
                step |= getattr(self, f"_{each}")(step["id"], own, made if in_order else [], wanted)
                until = tuple(name for check in step.get("until", []) for name in self._names(check))
                self._case.steps[step["id"]] = Step(
                    each, own.path, own.is_certain, until, step.get("on_failure")
                )
                made.append(step)
        return made

    def _kind(self, spot, wanted, in_order):
        nests = len(spot.path) < 3
        repeats = nests and spot.times <= 2
        if wanted == "author":
            return pick(self._chance, agent=10, workflow=6 * nests, for_each=repeats)
        # In items that run at once, which list gets which numbered id would depend on timing.
        lists = not (self._has_tasks or spot.in_task or spot.is_at_once)
        kind = wanted or pick(
            self._chance,
            agent=6,
            approve=5 if in_order else 2,
            run=2,
            write=1,
            workflow=3 * nests,
            parallel=4 * repeats,
            for_each=4 * repeats,
            tasks=5 * lists,
        )
        self._has_tasks |= kind == "tasks"
        return kind

    def _condition(self, spot):
        return self._chance.choice(["false", "true", f"{spot.place}.endswith('y')", "run.id != ''"])

    def _inner(self, wanted):
        return [wanted] + [None] * self._chance.choice([0, 0, 1])

    def _names(self, check):
        if isinstance(check, str):
            return self._case.settings["review"] if check == "reviews" else [check]
        [(kind, value)] = check.items()
        return [{"approve": "person", "run": "tidy"}.get(kind, value)]

    def _checks(self, odds):
        checks = [check for check, odd in odds if self._chance.random() < odd]
        if self._chance.random() < 0.25:
            self._chance.shuffle(checks)
        return checks

    def _agent(self, id_, spot, *_):
        at = _at(id_, spot)
        trait = "" if spot.in_task else pick(self._chance, **{SHARES: 4, CLASHES: 2, "": 4})
        until = self._checks(
            [
                ({"gate": "lint"}, 0.15),
                ({"run": ["tidy", at]}, 0.15),
                ("proof", 0.55),
                ("reviews", 0.55),
                ({"agent": "auditor"}, 0.08),
                ({"approve": f"Approval {at}: {{{{ changed }}}}"}, 0.13),
            ]
        )
        until = ["proof", "reviews"] if self._case.is_crowded else until
        step = {"agent": "coder", "prompt": f"Step {at} {trait}".strip(), "until": until}
        # A step that gives up takes a rejection with it, and the invariants could not tell that from a fault.
        if self._chance.random() < 0.1 and not any("approve" in check for check in until):
            step["on_failure"] = self._chance.choice(["skip", "fail"])
        return step

    def _drafting(self, role, id_, spot):
        approval = {"approve": f"Approval {_at(id_, spot)}: {{{{ result.text }}}}"}
        until = self._checks([({"agent": "critic"}, 0.2), (approval, 0.4)])
        return {"agent": role, "prompt": f"Step {_at(id_, spot)}", "until": until}

    def _spec(self, id_, spot, *_):
        return self._drafting("writer", id_, spot) | {"save": "spec.md"}

    def _plan(self, id_, spot, *_):
        return self._drafting("strategist", id_, spot)

    def _approve(self, id_, spot, earlier, _):
        text = f"Approval {_at(id_, spot)}:"
        authors = [step["id"] for step in earlier if "agent" in step or "workflow" in step]
        if authors and self._chance.random() < 0.5:
            text += f" {{{{ steps.{self._chance.choice(authors)}.text | default('') }}}}"
        return {"approve": text}

    def _run(self, id_, spot, *_):
        policy = pick(self._chance, ask=4, skip=1, fail=2)
        return {"run": ["probe", _at(id_, spot)], "on_failure": policy}

    def _write(self, id_, spot, *_):
        return {"write": f"page-{id_}-{{{{ {spot.place} }}}}.txt", "text": f"Written by {id_}"}

    def _workflow(self, id_, spot, _, wanted):
        steps = self.steps(id_, replace(spot, place="input"), self._inner(wanted))
        self._case.workflows[f"sub-{id_}"] = {"steps": steps}
        return {"workflow": f"sub-{id_}", "input": f"{{{{ {spot.place} }}}}"}

    def _parallel(self, id_, spot, *_):
        self._case.has_arms = True
        return {"parallel": self.steps(id_, replace(spot, times=spot.times + 1), [None, None], False)}

    def _for_each(self, id_, spot, _, wanted):
        at_once = self._chance.choice([1, 2])
        self._case.has_arms |= at_once > 1
        inside = replace(
            spot,
            place="item",
            loops=spot.loops + 1,
            times=spot.times * 2,
            is_at_once=spot.is_at_once or at_once > 1,
        )
        return {
            "for_each": f"{{{{ [{spot.place} ~ '.x', {spot.place} ~ '.y'] }}}}",
            "at_once": at_once,
            "steps": self.steps(id_, inside, self._inner(wanted)),
        }

    def _tasks(self, id_, spot, earlier, _):
        if earlier and earlier[-1].get("agent") == "strategist":
            tasks = f"{{{{ steps.{earlier[-1]['id']}.tasks }}}}"
        else:
            tasks = task_list(self._case, id_, f"{{{{ {spot.place} }}}}")
        kinds = ["agent"] if self._case.is_crowded else self._inner("author")
        each = self.steps(id_, replace(spot, in_task=True, times=spot.times * 2), kinds)
        if self._case.can_fail:
            step = self._chance.choice(each)
            if "if" in step or "prompt" not in step:
                step["if"] = f"{_FAILING} and ({step.get('if', 'true')})"
            else:
                step["prompt"] += f" {{{{ {_FAILING} }}}}"
        return {"tasks": tasks, "each": each, "mend": self._chance.choice(["coder", "coder", "mender"])}


def _at(id_, spot):
    return f"{id_} at {{{{ {spot.place} }}}}"
