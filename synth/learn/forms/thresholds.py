"""Thresholds on a weighted sum of columns: votes, and comparisons of sums in any column order.

Columns join a logistic fit for as long as they are correlated with what it misses. Its weights
are then rounded at many scales, to integers and to powers of two.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from semsynth.bits import Bits
from semsynth.learn.forms.front import front
from semsynth.learn.forms.logistic import fit, linearised
from semsynth.learn.forms.sample import Form, Sample, literal
from semsynth.methods.words.adders import small_styles
from semsynth.methods.words.sums import Terms, weighted_sum
from semsynth.methods.words.weights import num_digits
from semsynth.netlist import TRUE, Builder

MAX_COLUMNS = 64
MAX_ROUNDS = 8
SIGNIFICANT = 3  # standard deviations
SCALES = np.geomspace(1, 512, 9 * 8 + 1)  # the largest weight, eight to an octave


def threshold_forms(sample: Sample) -> Iterator[Form]:
    """Adder trees, from coarse weights to fine ones."""
    columns, weights = _fitted(sample)
    bits = sample.bits[columns].astype(np.float32)
    if not columns or not sample.is_promising(best_bound(weights @ bits, sample.labels)[0]):
        return
    scaled = SCALES[:, None] * weights / abs(weights).max()
    powers = np.sign(scaled) * np.floor(2 ** np.rint(np.log2(np.maximum(abs(scaled), 0.5))))
    roundings = np.unique(np.vstack([np.rint(scaled), powers]), axis=0).astype(int)
    bounds = [best_bound(sums, sample.labels) for sums in roundings.astype(np.float32) @ bits]
    costs = num_digits(roundings).sum(axis=1).tolist()
    for index in front(costs, [num_errors for num_errors, _ in bounds]):
        builder = sample.builder()
        terms = list(zip(map(literal, columns), roundings[index].tolist(), strict=True))
        yield "threshold", builder.finish([reaches(builder, terms, bounds[index][1])])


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


def _fitted(sample: Sample) -> tuple[list[int], NDArray]:
    """The columns that matter, and their real weights."""
    columns: list[int] = []
    features = np.ones((1, sample.num_rows), np.float32)
    _, weights = fit(features, sample.labels, np.zeros((1, 1)))
    for _ in range(MAX_ROUNDS):
        (slopes,), residuals = linearised(weights @ features, sample.labels)
        scores = abs(sample.signs @ (slopes * residuals))
        scores[columns] = 0
        ranked = np.argsort(-scores, kind="stable")[: MAX_COLUMNS - len(columns)]
        joining = ranked[scores[ranked] > SIGNIFICANT * np.linalg.norm(slopes)]
        if not len(joining):
            break
        columns += joining.tolist()
        features = np.vstack([features, sample.signs[joining]])
        _, weights = fit(features, sample.labels, np.pad(weights, [(0, 0), (0, len(joining))]))
    return columns, weights[0, 1:]
