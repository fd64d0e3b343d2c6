"""95% intervals for an evaluation. Each case is one sample, since its repeats are not independent."""

from collections.abc import Sequence
from math import comb, sqrt
from statistics import NormalDist, fmean, stdev

from crewline.model.base import Record

_Z = NormalDist().inv_cdf(0.975)
_T = (12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228)
"""Student's t at 97.5%, from one degree of freedom up."""


class Estimate(Record):
    value: float
    low: float | None = None
    high: float | None = None


def share(by_case: Sequence[float]) -> Estimate | None:
    """Wilson's interval. Each case counts once, however often it ran, which errs on the wide side."""
    if not by_case:
        return None
    value, weight = fmean(by_case), _Z**2 / len(by_case)
    middle = (value + weight / 2) / (1 + weight)
    half = sqrt(weight * value * (1 - value) + weight**2 / 4) / (1 + weight)
    return Estimate(value=value, low=max(0, middle - half), high=min(1, middle + half))


def mean(by_case: Sequence[float]) -> Estimate | None:
    """Student's interval. One case gives none."""
    if len(by_case) < 2:
        return Estimate(value=by_case[0]) if by_case else None
    value, freedom = fmean(by_case), len(by_case) - 1
    # Past the table, the first terms of t's expansion in z are right to 0.002.
    near = _Z + (_Z**3 + _Z) / (4 * freedom) + (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / (96 * freedom**2)
    half = (_T[freedom - 1] if freedom <= len(_T) else near) * stdev(by_case) / sqrt(len(by_case))
    return Estimate(value=value, low=value - half, high=value + half)


def sign_test(differences: Sequence[float]) -> float:
    """The exact chance that two equal sides split the cases at least this unevenly, either way."""
    up, down = sum(each > 1e-9 for each in differences), sum(each < -1e-9 for each in differences)
    return min(1.0, 2 * sum(comb(up + down, k) for k in range(min(up, down) + 1)) / (1 << (up + down)))
