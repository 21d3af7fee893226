"""Shapes in the plane of two integers: where a few polynomials of degree 1 or 2 are all positive.

That covers half-planes, boxes and other convex polygons, discs, ellipses, parabolas, hyperbolas
and rings, and what lies outside them. Each is fitted over the coordinates' top bits. The best
tells which column is each coordinate's next bit, as that bit decides the rows near the outline.
A polynomial of two integers is a weighted sum of their bits and of ANDs of two; rounding those
weights coarsely drops the low ones.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from numpy.typing import NDArray

from semsynth.bits import Bits
from semsynth.learn.forms.logistic import fit, surprises
from semsynth.learn.forms.plane import MAX_PLACES, TOP_BITS, Axes, guess_axes
from semsynth.learn.forms.sample import Form, Sample, literal
from semsynth.learn.forms.thresholds import best_bound, reaches

MONOMIALS = [(0, 0), (0, 1), (0, 2), (1, 1), (1, 2), (2, 2)]  # products of two of (1, x, y)
NUM_LINEAR = 3
MAX_SIDES = 6
SHARPNESS = 4  # of a first guess, for each standard deviation of its points
SCREENED_ROWS = 1_000
NUM_REFINED = 3
CLOSE = 1.1  # guesses at the axes whose loss is within this factor of the best are refined
SOFTEN = 0.3  # a sharp fit hardly moves, so one that has to is started at this sharpness
NATS_PER_WEIGHT = 4  # what a further weight must gain
NATS_PER_BIT = 4  # what a further bit must gain
RUN_BONUS = 6  # nats in favour of a bit that continues a run of columns
PRECISIONS = range(2, 13)  # bits of the weight of the leading term


@dataclass(frozen=True)
class Shape:
    """The rows labelled `inside` are where all `weights` [polynomial, monomial] are positive."""

    inside: bool
    weights: NDArray
    loss: float = np.inf

    @property
    def kind(self) -> str:
        count, num_monomials = self.weights.shape
        names = (
            ("half-plane", "polygon") if num_monomials == NUM_LINEAR else ("conic", "two conics")
        )
        return names[count > 1]

    def margins(self, points: NDArray) -> NDArray:
        return self.weights @ _monomials(points, self.weights.shape[1])

    def fitted(self, points: NDArray, labels: Bits) -> "Shape":
        features = _monomials(points, self.weights.shape[1])
        loss, weights = fit(features, labels == self.inside, self.weights)
        return replace(self, weights=weights, loss=loss + NATS_PER_WEIGHT * weights.size)


def shape_forms(sample: Sample) -> Iterator[Form]:
    """The best shape, from coarse to fine."""
    if not (guesses := [(axes, _best_shape(sample, axes)) for axes in guess_axes(sample)]):
        return
    least = min(shape.loss for _, shape in guesses)
    close = [guess for guess in guesses if guess[1].loss <= CLOSE * least]
    axes, shape = min((_refined(sample, *guess) for guess in close), key=lambda r: r[1].loss)
    if sample.is_promising(_errors(sample, axes, shape)):
        yield from (_circuit(sample, axes, shape, precision) for precision in PRECISIONS)


def _values(sample: Sample, literals: list[int]) -> Bits:
    return np.array([sample.bits[bit // 2 - 1] ^ bool(bit & 1) for bit in literals])


def _placing(axes: Axes) -> NDArray:
    """The matrix from (1, the axes' bits) to (1, x, y), with coordinates between -1 and 1."""
    x, y = (0.5 ** np.arange(len(axis)) for axis in axes)
    rows = [[1, 0 * x, 0 * y], [-x.sum() / 2, x, 0 * y], [-y.sum() / 2, 0 * x, y]]
    return np.array([np.hstack(row) for row in rows], np.float32)


def _points(sample: Sample, axes: Axes) -> NDArray:
    """(1, x, y) on each row."""
    placing = _placing(axes)
    return placing[:, :1] + placing[:, 1:] @ _values(sample, axes[0] + axes[1])


def _monomials(points: NDArray, count: int) -> NDArray:
    return np.array([points[i] * points[j] for i, j in MONOMIALS[:count]])


def _best_shape(sample: Sample, axes: Axes) -> Shape:
    points, labels = _points(sample, axes), sample.labels
    few = points[:, :SCREENED_ROWS], labels[:SCREENED_ROWS]
    screened = sorted((s.fitted(*few) for s in _guesses(points, labels)), key=lambda s: s.loss)
    return min((s.fitted(points, labels) for s in screened[:NUM_REFINED]), key=lambda s: s.loss)


def _guesses(points: NDArray, labels: Bits) -> Iterator[Shape]:
    """No inequality yet, then regular polygons and a ring around each label's points."""
    yield Shape(True, np.zeros((1, NUM_LINEAR)))
    yield Shape(True, np.zeros((1, len(MONOMIALS))))
    for inside in False, True:
        own = points[1:, labels == inside]
        centre = own.mean(axis=1)
        spread = max(float(own.std(axis=1).mean()), 0.5**MAX_PLACES)
        for sides, turn in [*product(range(2, 5), (0, 0.25, 0.5)), (MAX_SIDES, 0)]:
            angles = 2 * np.pi * (np.arange(sides) + turn) / sides
            normals = np.stack([np.cos(angles), np.sin(angles)], axis=1) / spread
            yield Shape(inside, SHARPNESS * np.column_stack([1.5 + normals @ centre, -normals]))
        squared = np.array([centre @ centre, *(-2 * centre), 1, 0, 1]) / spread**2
        one = np.eye(len(MONOMIALS))[0]
        yield Shape(inside, SHARPNESS * np.array([squared - one, 3 * one - squared]))


def _refined(sample: Sample, axes: Axes, shape: Shape) -> tuple[Axes, Shape]:
    """More bits tell shapes apart, and the right shape shows further bits."""
    if sample.words or not sample.is_promising(_errors(sample, axes, shape) / 2):
        return axes, shape
    axes, shape = _lengthened(sample, *_reordered(sample, axes, shape))
    shape = min(shape, _best_shape(sample, axes), key=lambda shape: shape.loss)
    return _lengthened(sample, *_reordered(sample, axes, shape))


def _errors(sample: Sample, axes: Axes, shape: Shape) -> int:
    inside = (shape.margins(_points(sample, axes)) > 0).all(axis=0)
    return int((inside != (sample.labels == shape.inside)).sum())


def _reordered(sample: Sample, axes: Axes, shape: Shape) -> tuple[Axes, Shape]:
    """Swap neighbouring top bits wherever the shape then fits better."""
    for index, axis in enumerate(axes):
        for place in range(min(len(axis) - 1, TOP_BITS + 1)):
            trial = list(axes[0]), list(axes[1])
            trial[index][place : place + 2] = trial[index][place : place + 2][::-1]
            soft = replace(shape, weights=shape.weights * SOFTEN)
            if (refitted := soft.fitted(_points(sample, trial), sample.labels)).loss < shape.loss:
                axes, shape = trial, refitted
    return axes, shape


def _lengthened(sample: Sample, axes: Axes, shape: Shape) -> tuple[Axes, Shape]:
    """The axes with each further bit that makes the labels likelier."""
    axes = list(axes[0]), list(axes[1])
    labels = sample.labels == shape.inside
    for _ in range(MAX_PLACES):
        used = [bit // 2 - 1 for bit in axes[0] + axes[1]]
        for index, axis in enumerate(axes, 1):
            points = _points(sample, axes)
            nudge = 0.5 ** (len(axis) + 1) * np.eye(len(points), dtype=np.float32)[index, :, None]
            low, now, high = (
                surprises(shape.margins(points + sign * nudge), labels) for sign in (-1, 0, 1)
            )
            gains = (now - low).sum() + sample.bits @ (low - high) - NATS_PER_BIT
            before, last = (bit // 2 - 1 for bit in axis[-2:])
            if abs(last - before) <= 2 and 0 <= 2 * last - before < sample.num_columns:
                gains[2 * last - before] += RUN_BONUS
            gains[[bit // 2 - 1 for bit in axes[0] + axes[1]]] = 0
            if gains.max() > 0 and len(axis) < MAX_PLACES:
                axis.append(literal(int(gains.argmax())))
        if len(used) == len(axes[0] + axes[1]):
            break
        shape = shape.fitted(_points(sample, axes), sample.labels)
    return axes, shape


def _circuit(sample: Sample, axes: Axes, shape: Shape, precision: int) -> Form:
    literals = axes[0] + axes[1]
    bits = _values(sample, literals).astype(np.float32)
    holds = shape.margins(_points(sample, axes)) > 0
    builder = sample.builder()
    sides = []
    for index, coefficients in enumerate(shape.weights):
        weights = _rounded(coefficients, _placing(axes), precision)
        sums = (weights.astype(np.float32) @ bits * bits).sum(axis=0)
        decided = np.delete(holds, index, axis=0).all(axis=0)
        _, bound = best_bound(sums[decided], sample.labels[decided] == shape.inside)
        holds[index] = sums >= bound
        terms = [
            (builder.and_(literals[i], literals[j]), int(weights[i, j]))
            for i, j in np.argwhere(weights)
        ]
        sides.append(reaches(builder, terms, bound))
    return shape.kind, builder.finish([builder.all_of(sides) ^ (not shape.inside)])


def _rounded(coefficients: NDArray, placing: NDArray, precision: int) -> NDArray:
    """Integer weights [bit, bit] for the AND of two bits, and on the diagonal for each bit.

    The leading coefficient becomes a power of two, so that all of a disc's ANDs have one digit.
    """
    leading = abs(coefficients[NUM_LINEAR:] if len(coefficients) > NUM_LINEAR else coefficients[1:])
    form = np.zeros((len(placing), len(placing)))
    form[*zip(*MONOMIALS[: len(coefficients)], strict=True)] = coefficients
    form = placing.T @ (form + form.T) @ placing * 2**precision / (leading.max() or 1)
    pairs = np.triu(form[1:, 1:], 1)
    lost = pairs - np.rint(pairs)  # half of an AND's lost weight goes to each of its bits
    singles = form[0, 1:] + form.diagonal()[1:] / 2 + (lost + lost.T).sum(axis=0) / 2
    return np.rint(pairs + np.diag(singles))
