"""Thresholds on a weighted sum of columns: votes, and comparisons of sums in any column order.

Columns join a logistic fit for as long as they are correlated with what it misses. A few
thresholds that must all hold, as when one number exceeds two others, are fitted from random starts.
The weights are then rounded at many scales, to integers and to powers of two.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from semsynth.bits import Bits
from semsynth.learn.forms.logistic import fit, linearised
from semsynth.learn.forms.sample import Form, Sample, literal
from semsynth.learn.front import front
from semsynth.methods.words.adders import small_styles
from semsynth.methods.words.sums import Terms, weighted_sum
from semsynth.methods.words.weights import num_digits
from semsynth.netlist import TRUE, Builder

MAX_COLUMNS = 64
MAX_ROUNDS = 8
MAX_THRESHOLDS = 4
MAX_SHARED_COLUMNS = 40  # of several thresholds
START_SPREAD = 0.1
NATS_PER_WEIGHT = 2  # what a further weight must gain
ERRORS_PER_DIGIT = 1  # what a finer rounding gains by fitting wrong labels
SIGNIFICANT = 3  # standard deviations
SCALES = np.geomspace(1, 512, 9 * 8 + 1)  # the largest weight, eight to an octave


@dataclass(frozen=True, eq=False)
class Thresholds:
    """The label is `inside` where all `weights` [threshold, 1 + column] give a positive sum."""

    columns: list[int]
    weights: NDArray
    inside: bool
    loss: float

    def holds(self, sample: Sample) -> Bits:
        return self.weights @ _features(sample, self.columns) > 0

    def errors(self, sample: Sample) -> int:
        return int((self.holds(sample).all(axis=0) != (sample.labels == self.inside)).sum())


def threshold_forms(sample: Sample) -> Iterator[Form]:
    """Adder trees, from coarse weights to fine ones."""
    single = _single(sample)
    for each in dict.fromkeys([single, min(single, *_several(sample), key=lambda f: f.loss)]):
        if each.columns and sample.is_promising(each.errors(sample)):
            yield from _circuits(sample, each)


def _circuits(sample: Sample, found: Thresholds) -> Iterator[Form]:
    holds, labels = found.holds(sample), sample.labels == found.inside
    bits = sample.bits[found.columns].astype(np.float32)
    builder = sample.builder()
    choices: list[list[int]] = []  # for each threshold, its circuits from coarse to fine
    for index, weights in enumerate(found.weights):
        rows = np.delete(holds, index, axis=0).all(axis=0)
        roundings = _roundings(weights[1:])
        bounds = [best_bound(s, labels[rows]) for s in roundings.astype(np.float32) @ bits[:, rows]]
        digits = num_digits(roundings).sum(axis=1)
        errors = np.array([num_errors for num_errors, _ in bounds]) + ERRORS_PER_DIGIT * digits
        choices.append([])
        for best in front(digits.tolist(), errors.tolist()):
            terms = list(zip(map(literal, found.columns), roundings[best].tolist(), strict=True))
            choices[-1].append(reaches(builder, terms, bounds[best][1]))
    for coarser in range(max(map(len, choices))):
        output = builder.all_of(each[max(0, len(each) - 1 - coarser)] for each in choices)
        kind = "threshold" if len(choices) == 1 else "thresholds"
        yield kind, builder.finish([output ^ (not found.inside)])


def _roundings(weights: NDArray) -> NDArray:
    scaled = SCALES[:, None] * weights / (abs(weights).max() or 1)
    powers = np.sign(scaled) * np.floor(2 ** np.rint(np.log2(np.maximum(abs(scaled), 0.5))))
    return np.unique(np.vstack([np.rint(scaled), powers]), axis=0).astype(int)


def best_bound(sums: NDArray, labels: Bits) -> tuple[int, int]:
    """The fewest errors of `sums >= bound`, and for integer sums that bound."""
    order = np.argsort(sums)
    ranked = np.hstack([sums.min(initial=0) - 1, sums[order], sums.max(initial=0) + 1])
    # Entry k is for a bound between ranked[k] and ranked[k + 1].
    errors = (~labels).sum() + np.cumsum(np.append(0, 2 * labels[order] - 1))
    gaps = np.flatnonzero(np.diff(ranked))
    best = gaps[errors[gaps].argmin()]
    return int(errors[best]), int(ranked[best] + ranked[best + 1] + 1) // 2


def reaches(builder: Builder, terms: Terms, bound: int) -> int:
    """Whether the weighted sum is at least `bound`: the top bit, once a constant is added."""
    least = sum(min(weight, 0) for _, weight in terms)
    most = sum(max(weight, 0) for _, weight in terms)
    top = max(bound - least - 1, most - bound).bit_length()
    style = small_styles(builder.has_xor)[0]
    return weighted_sum(builder, [*terms, (TRUE, (1 << top) - bound)], top + 1, style)[top]


def _features(sample: Sample, columns: list[int]) -> NDArray:
    return np.vstack([np.ones(sample.num_rows, np.float32), sample.signs[columns]])


def _fitted(sample: Sample, columns: list[int], start: NDArray, inside: bool = True) -> Thresholds:
    loss, weights = fit(_features(sample, columns), sample.labels == inside, start)
    return Thresholds(columns, weights, inside, loss + NATS_PER_WEIGHT * weights.size)


def _single(sample: Sample) -> Thresholds:
    found = _fitted(sample, [], np.zeros((1, 1)))
    for _ in range(MAX_ROUNDS):
        margins = found.weights @ _features(sample, found.columns)
        (slopes,), residuals = linearised(margins, sample.labels)
        scores = abs(sample.signs @ (slopes * residuals))
        scores[found.columns] = 0
        ranked = np.argsort(-scores, kind="stable")[: MAX_COLUMNS - len(found.columns)]
        if not (joining := ranked[scores[ranked] > SIGNIFICANT * np.linalg.norm(slopes)].tolist()):
            break
        start = np.pad(found.weights, [(0, 0), (0, len(joining))])
        found = _fitted(sample, found.columns + joining, start)
    return found


def _several(sample: Sample) -> Iterator[Thresholds]:
    """For each label, one more threshold for as long as that pays."""
    columns = sample.by_influence[:MAX_SHARED_COLUMNS]
    for inside in False, True:
        least = np.inf
        for count in range(2, MAX_THRESHOLDS + 1):
            start = sample.rng.normal(0, START_SPREAD, (count, 1 + len(columns)))
            start[:, 0] = 1
            yield (found := _fitted(sample, columns, start, inside))
            if found.loss > least:
                break
            least = found.loss
