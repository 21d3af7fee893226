"""Finds the top bits of two coordinates, if the labels draw a picture over them.

Those bits are among the most influential columns. Of all the ways to arrange some of them as two
numbers, the right one draws the picture that loses least contrast when it is blurred.
"""

from collections.abc import Iterator
from itertools import combinations, permutations

import numpy as np
from numpy.typing import NDArray

from semsynth.bits import all_rows
from semsynth.learn.forms.sample import Sample, cells, explained, literal

TOP_BITS = 3  # of each coordinate
NUM_CANDIDATES = 9  # the most influential columns, among which they are sought
BLURS = 0.5, 0.02  # the weight of a pixel's neighbour: for solid shapes, and for thin ones
NUM_SHARPEST = 3  # unsigned guesses for each blur
MIN_EXPLAINED = 0.25  # of the labels' variance, by the top bits
STRIDES = 1, -1, 2, -2  # from one bit to the next, in columns that are not shuffled
MAX_WORDS = 24  # given words that are tried in pairs
MAX_PLACES = 8  # of a coordinate; a few thousand rows place an outline no better

Axes = tuple[list[int], list[int]]  # each coordinate's literals, most significant first


def guess_axes(sample: Sample) -> Iterator[Axes]:
    """Two given words, or else a few guesses at the top bits of two numbers."""
    words = [word[::-1] for word in sample.words if len(word) > 1][:MAX_WORDS]
    if len(words) > 1:
        given = list(combinations(words, 2))
        x, y = given[_merits(sample, [x[:TOP_BITS] + y[:TOP_BITS] for x, y in given]).argmax()]
        yield [*map(literal, x[:MAX_PLACES])], [*map(literal, y[:MAX_PLACES])]
        return
    subsets = list(combinations(sample.by_influence[:NUM_CANDIDATES], 2 * TOP_BITS))
    if not subsets or _merits(sample, subsets).max() < MIN_EXPLAINED * sample.num_rows:
        return
    orders = np.array([p for p in permutations(range(2 * TOP_BITS)) if p[0] < p[TOP_BITS]])
    guesses = list(_sharpest(sample, subsets, orders))
    runs = [
        range(top, top + TOP_BITS * stride, stride)
        for top in sample.by_influence[: 2 * TOP_BITS]
        for stride in STRIDES
        if 0 <= top + (TOP_BITS - 1) * stride < sample.num_columns
    ]
    if pairs := [
        (*x, *y) for x, y in combinations(runs, 2) if x.step == y.step and not {*x} & {*y}
    ]:
        guesses += _sharpest(sample, pairs, orders[:1])
    yield from ((list(x), list(y)) for x, y in dict.fromkeys(guesses))


def _sharpest(
    sample: Sample, subsets: list[tuple[int, ...]], orders: NDArray
) -> Iterator[tuple[tuple[int, ...], ...]]:
    """The best few subsets of columns in their best orders, for each signedness and blur."""
    tables = [np.bincount(cells(sample.bits[[*s]]), sample.target, 4**TOP_BITS) for s in subsets]
    for signed in False, True:
        inverted = signed & (np.arange(2 * TOP_BITS) % TOP_BITS == 0)
        shown = (1 << orders) @ (all_rows(2 * TOP_BITS) ^ inverted[:, None])  # [order, pixel]
        pictures = np.array(tables, np.float32)[:, shown]
        for blur in BLURS:
            for best in np.argsort(-_contrast(pictures, blur).ravel())[
                : 1 if signed else NUM_SHARPEST
            ]:
                subset, order = divmod(int(best), len(orders))
                literals = tuple(map(literal, np.take(subsets[subset], orders[order]), inverted))
                yield tuple(sorted([literals[:TOP_BITS], literals[TOP_BITS:]]))


def _merits(sample: Sample, subsets: list[tuple[int, ...]]) -> NDArray:
    return explained(np.array([cells(sample.bits[[*each]]) for each in subsets]), sample.target)


def _contrast(pictures: NDArray, blur: float) -> NDArray:
    """The product of each picture, [..., pixel], with itself blurred."""
    positions = np.arange(1 << TOP_BITS, dtype=np.float32)
    along_axis = blur ** abs(positions[:, None] - positions)
    return (pictures @ np.kron(along_axis, along_axis) * pictures).sum(axis=-1)
