"""Means and ratios with 95% confidence intervals."""
import math
from dataclasses import dataclass
from statistics import covariance, fmean, variance
from typing import Sequence

# Student's t at 97.5%, by degrees of freedom. A count between two entries gets the wider interval.
T_QUANTILES = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776, 5: 2.571, 6: 2.447, 7: 2.365, 8: 2.306,
               9: 2.262, 10: 2.228, 12: 2.179, 15: 2.131, 19: 2.093, 30: 2.042, 60: 2.0}


@dataclass(frozen=True)
class Estimate:
    """`low` and `high` are infinite where the readings give no bound."""
    value: float
    low: float = -math.inf
    high: float = math.inf

    @property
    def is_bounded(self) -> bool:
        return math.isfinite(self.low) and math.isfinite(self.high)


def t_quantile(readings: int) -> float:
    return T_QUANTILES[max(degrees for degrees in T_QUANTILES if degrees < readings)]


def mean(values: Sequence[float]) -> Estimate:
    centre = fmean(values)
    if len(values) < 2:
        return Estimate(centre)
    margin = t_quantile(len(values)) * math.sqrt(variance(values) / len(values))
    return Estimate(centre, centre - margin, centre + margin)


def ratio(tops: Sequence[float], bottoms: Sequence[float]) -> Estimate:
    """The ratio of the means of paired readings, with Fieller's interval.

    That interval holds for readings of either sign, such as a cost above a floor, and has no bounds
    if the divisor cannot be told from zero. If even its sign is in doubt, the value is NaN.
    """
    top, bottom = fmean(tops), fmean(bottoms)
    if bottom <= 0:
        return Estimate(math.nan)
    if len(tops) < 2:
        return Estimate(top / bottom)

    # The bounds are the roots of a*r^2 - 2*b*r + c.
    weight = t_quantile(len(tops)) ** 2 / len(tops)
    a = bottom * bottom - weight * variance(bottoms)
    b = top * bottom - weight * covariance(tops, bottoms)
    c = top * top - weight * variance(tops)
    if a <= 0:
        return Estimate(top / bottom if min(bottoms) > 0 else math.nan)
    root = math.sqrt(max(b * b - a * c, 0))
    return Estimate(top / bottom, (b - root) / a, (b + root) / a)


def minus(lefts: Sequence[float], rights: Sequence[float]) -> list[float]:
    return [left - right for left, right in zip(lefts, rights, strict=True)]


def scaled(values: Sequence[float], factor: float) -> list[float]:
    return [value * factor for value in values]
