"""Scores and compares the results of `eval`.

The models are its JSON, in which a side is a crew on a backend.
"""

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


class CaseResult(Record):
    """How one run of one case went."""

    side: str
    case: str
    grade: Grade
    reason: str | None = None
    cost_usd: float | None = None
    seconds: float | None = None


class Score(Record):
    """One side's measures over all its cases."""

    name: str
    runs: int
    cases: int
    measures: dict[str, Estimate | None]


class Difference(Record):
    """How one side differs from the first side in one measure, compared case by case."""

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
    trials: list[CaseResult]
    warnings: list[str]


def evaluation(
    names: Sequence[str], trials: list[CaseResult], warnings: list[str], stopped: bool
) -> Evaluation:
    """Score each side, and compare it with the first. Runs that had a fault are not counted."""
    graded = {name: [t for t in trials if t.side == name and t.grade is not Grade.FAULT] for name in names}
    return Evaluation(
        complete=not stopped and all(trial.grade is not Grade.FAULT for trial in trials),
        sides=[_score(name, own) for name, own in graded.items()],
        differences=[each for name in names[1:] for each in _differences(graded[name], graded[names[0]])],
        trials=trials,
        warnings=warnings,
    )


def _by_case(trials: list[CaseResult], measure: str) -> dict[str, float]:
    """Each case's mean. Repeats of a case are not independent, so each case counts once."""
    values = defaultdict(list)
    for trial in trials:
        value = trial.grade == measure if measure in _SHARES else getattr(trial, measure)
        if value is not None:
            values[trial.case].append(value)
    return {case: fmean(each) for case, each in values.items()}


def _score(name: str, trials: list[CaseResult]) -> Score:
    measures = {each: share([*_by_case(trials, each).values()]) for each in _SHARES}
    for each in _MEANS:
        found = mean([*_by_case(trials, each).values()])
        if found and (found.low or 0) < 0:  # no cost or time is negative
            found = found.model_copy(update={"low": 0.0})
        measures[each] = found
    return Score(name=name, runs=len(trials), cases=len({t.case for t in trials}), measures=measures)


def _differences(trials: list[CaseResult], first: list[CaseResult]) -> Iterator[Difference]:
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
    yield "In brackets: 95% confidence intervals over the cases (Wilson for shares, Student's t for means)."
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
            yield "  With fewer than 6 cases, every difference is within noise. Add more cases."
    for trial in found.trials:
        if trial.grade is Grade.FAULT:
            yield f"\nA fault stopped {plain(trial.side)} at the case {trial.case}, which is not counted:"
            yield f"  {plain(trial.reason or '')}"
    if not found.complete:
        yield "The evaluation is not complete."


def _label(measure: str) -> str:
    return {"cost_usd": "USD per run", "seconds": "seconds per run"}.get(measure, measure.replace("_", " "))


def _cell(measure: str, found: Estimate | None) -> str:
    if found is None:
        return "unknown"
    form = ".0%" if measure in _SHARES else ".2f"
    interval = "" if found.low is None else f" ({found.low:{form}} to {found.high:{form}})"
    return f"{found.value:{form}}{interval}"
