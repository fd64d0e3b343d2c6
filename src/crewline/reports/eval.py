"""What an evaluation found, as a document and as text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import StrEnum
from statistics import fmean

from crewline.model.base import Record
from crewline.model.estimates import Estimate, mean, share, sign_test
from crewline.model.text import plain

_SHARES = ("solved", "falsely_done", "not_done")
_MEANS = ("cost_usd", "seconds")


class Grade(StrEnum):
    SOLVED = "solved"
    FALSELY_DONE = "falsely_done"
    NOT_DONE = "not_done"
    FAULT = "fault"


class Trial(Record):
    side: str
    case: str
    grade: Grade
    reason: str | None = None
    cost_usd: float | None = None
    seconds: float | None = None


class Score(Record):
    name: str
    runs: int
    cases: int
    measures: dict[str, Estimate | None]


class Difference(Record):
    side: str
    against: str
    measure: str
    cases: int
    difference: float
    p: float
    within_noise: bool


class Evaluation(Record):
    complete: bool
    sides: list[Score]
    differences: list[Difference]
    trials: list[Trial]
    warnings: list[str]


def evaluation(names: Sequence[str], trials: list[Trial], warnings: list[str], stopped: bool) -> Evaluation:
    graded = {name: [t for t in trials if t.side == name and t.grade is not Grade.FAULT] for name in names}
    return Evaluation(
        complete=not stopped and all(trial.grade is not Grade.FAULT for trial in trials),
        sides=[_score(name, own) for name, own in graded.items()],
        differences=[each for name in names[1:] for each in _differences(graded[name], graded[names[0]])],
        trials=trials,
        warnings=warnings,
    )


def _by_case(trials: list[Trial], measure: str) -> dict[str, float]:
    values = defaultdict(list)
    for trial in trials:
        value = trial.grade == measure if measure in _SHARES else getattr(trial, measure)
        if value is not None:
            values[trial.case].append(value)
    return {case: fmean(each) for case, each in values.items()}


def _score(name: str, trials: list[Trial]) -> Score:
    measures = {each: share([*_by_case(trials, each).values()]) for each in _SHARES}
    for each in _MEANS:
        found = mean([*_by_case(trials, each).values()])
        measures[each] = found.model_copy(update={"low": 0.0}) if found and (found.low or 0) < 0 else found
    return Score(name=name, runs=len(trials), cases=len({t.case for t in trials}), measures=measures)


def _differences(trials: list[Trial], first: list[Trial]) -> Iterator[Difference]:
    for measure in (*_SHARES, *_MEANS):
        ours, theirs = _by_case(trials, measure), _by_case(first, measure)
        if paired := [ours[case] - theirs[case] for case in ours if case in theirs]:
            p = sign_test(paired)
            yield Difference(
                side=trials[0].side,
                against=first[0].side,
                measure=measure,
                cases=len(paired),
                difference=fmean(paired),
                p=p,
                within_noise=p >= 0.05,
            )


def evaluation_lines(found: Evaluation) -> Iterator[str]:
    rows = [["", *(plain(side.name) for side in found.sides)]]
    rows.append(["runs, cases", *(f"{side.runs}, {side.cases}" for side in found.sides)])
    rows += [[_label(m), *(_cell(m, side.measures[m]) for side in found.sides)] for m in (*_SHARES, *_MEANS)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "   ".join(map(str.ljust, row, widths)).rstrip()
    yield "In brackets: 95% intervals over cases, Wilson's for shares and Student's for means."
    for side in found.sides[1:]:
        if own := [each for each in found.differences if each.side == side.name]:
            yield f"\n{plain(side.name)} against {plain(own[0].against)}, case by case (sign test):"
        for each in own:
            size = (
                f"{each.difference * 100:+.0f} points"
                if each.measure in _SHARES
                else f"{each.difference:+.2f}"
            )
            verdict = "within noise" if each.within_noise else "more than noise"
            yield f"  {_label(each.measure)}: {size}, {verdict} (p = {each.p:.3f})"
        if own and own[0].cases < 6:
            yield "  With fewer than 6 cases, no difference can be told from noise."
    for trial in found.trials:
        if trial.grade is Grade.FAULT:
            yield f"\nA fault stopped {plain(trial.side)} at {trial.case}, which is not counted:"
            yield f"  {plain(trial.reason or '')}"
    if not found.complete:
        yield "The evaluation is not complete."


def _label(measure: str) -> str:
    return {"cost_usd": "USD a run", "seconds": "seconds a run"}.get(measure, measure.replace("_", " "))


def _cell(measure: str, found: Estimate | None) -> str:
    if found is None:
        return "unknown"
    form = ".0%" if measure in _SHARES else ".2f"
    interval = "" if found.low is None else f" ({found.low:{form}} to {found.high:{form}})"
    return f"{found.value:{form}}{interval}"
