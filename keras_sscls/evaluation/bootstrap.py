"""The paired bootstrap of scores that are functions of sums. The light install has no SciPy."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

_RESAMPLES, _SEED = 2000, 0
_PERCENTILES = (2.5, 97.5)
_BINOMIAL_COST = 10  # in draws of an integer


@dataclass(frozen=True)
class Statistic:
    """A score as a `formula` of `width` sums. Term i adds `values[i]` to the sum `columns[i]`.

    `units[i]` is the unit of resampling that the term belongs to.
    """

    units: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    width: int
    formula: Callable[[np.ndarray], float]

    def under(self, weights: np.ndarray) -> float:
        """The score of a sample that has each unit so many times."""
        terms = self.values * weights[self.units]
        return self.formula(np.bincount(self.columns, terms, self.width))

    def regrouped(self, numbers: np.ndarray) -> Self:
        """With a new number for each unit. Those that get -1 are left out."""
        units = numbers[self.units]
        kept = (units >= 0) & (self.values != 0)
        return replace(
            self, units=units[kept], columns=self.columns[kept], values=self.values[kept]
        )


Statistics = Mapping[str, Statistic]


def paired_intervals(new: Statistics, old: Statistics, units: int) -> dict[str, list[float]]:
    """The 95% percentile interval of new - old, for each name. Both get the same resamples."""
    rng = np.random.default_rng(_SEED)
    numbers, counts = _distinct_units([*new.values(), *old.values()], units, rng)
    pairs = [(new[name].regrouped(numbers), old[name].regrouped(numbers)) for name in new]
    differences = np.empty((_RESAMPLES, len(pairs)))
    for row, weights in zip(differences, _resamples(counts, rng), strict=False):
        row[:] = [ours.under(weights) - theirs.under(weights) for ours, theirs in pairs]
    bounds = np.percentile(differences, _PERCENTILES, axis=0).round(12)  # so that 0 is exact
    return dict(zip(new, (bounds.T + 0.0).tolist(), strict=True))


def _resamples(counts: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """How many units of each kind a resample has. Both ways give the same distribution."""
    kinds = np.repeat(np.arange(len(counts)), counts)
    while True:
        if _BINOMIAL_COST * len(counts) < len(kinds):
            drawn = rng.multinomial(len(kinds), counts / len(kinds))
        else:
            drawn = np.bincount(rng.choice(kinds, len(kinds)), minlength=len(counts))
        yield drawn.astype(float)


def _distinct_units(
    statistics: Sequence[Statistic], units: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """A number for one unit of each kind (-1 for the others), and how many each kind has.

    Units with the same sums are interchangeable, and most data has few kinds of them. A random
    projection of the sums tells them apart.
    """
    projected = np.zeros(units)
    for each in statistics:
        terms = each.values * rng.random(each.width)[each.columns]
        projected += np.bincount(each.units, terms, units)
    _, firsts, counts = np.unique(projected, return_index=True, return_counts=True)
    numbers = np.full(units, -1)
    numbers[firsts] = np.arange(len(firsts))
    return numbers, counts
