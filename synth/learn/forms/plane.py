"""Finds the top bits of two coordinates, if the labels draw a picture over them.

The few columns that together explain most are taken to be those bits. Of all the ways to arrange
them as two numbers, the right one draws the picture with the shortest outline.
"""

from functools import cache
from itertools import combinations, permutations

import numpy as np
from numpy.typing import NDArray

from semsynth.learn.forms.sample import Sample, cells, explained, literal, tallies

NUM_BITS = 6  # of both coordinates together
NUM_CANDIDATES = 24  # the most influential columns, among which they are sought
MAX_WORDS = 24  # given words that are tried in pairs
MAX_PLACES = 12  # of a coordinate

Axes = tuple[list[int], list[int]]  # each coordinate's literals, most significant first


def find_axes(sample: Sample) -> Axes | None:
    """Two given words, or else the top bits of two coordinates, if they explain the labels."""
    words = [word[::-1] for word in sample.words if len(word) > 1][:MAX_WORDS]
    if len(words) > 1:
        pairs = list(combinations(words, 2))
        tops = [cells(sample.bits[[*x[: NUM_BITS // 2], *y[: NUM_BITS // 2]]]) for x, y in pairs]
        x, y = pairs[explained(np.array(tops), sample.target).argmax()]
        return [*map(literal, x[:MAX_PLACES])], [*map(literal, y[:MAX_PLACES])]
    if sample.num_columns < NUM_BITS:
        return None
    columns = _informative(sample)
    cell = cells(sample.bits[columns])[None]
    ones, counts = (tallies(cell, values)[0] for values in (sample.labels, np.ones(1)))
    if not sample.is_promising(np.minimum(ones, counts - ones).sum() / 1.5):
        return None
    shades = np.zeros(1 << NUM_BITS)
    shades[: len(ones)] = ones / np.maximum(counts, 1)
    _, x, y = min(_smoothest(shades, width) for width in (NUM_BITS // 2, NUM_BITS // 2 + 1))
    return [literal(columns[bit >> 1], bit & 1) for bit in x], [
        literal(columns[bit >> 1], bit & 1) for bit in y
    ]


def _informative(sample: Sample) -> list[int]:
    """Chosen greedily; then each, oldest first, is replaced by the best for the others."""
    candidates = sample.by_influence[:NUM_CANDIDATES]
    chosen = candidates[:2]
    for _ in range(2 * NUM_BITS - 2):
        chosen = chosen[1 - NUM_BITS :]
        others = [column for column in candidates if column not in chosen]
        levels = 2 * cells(sample.bits[chosen]) + sample.bits[others]
        chosen.append(others[explained(levels, sample.target).argmax()])
    return chosen


def _smoothest(shades: NDArray, width: int) -> tuple[float, list[int], list[int]]:
    """The shortest outline if x has `width` bits, and for x and y each 2 * bit + inverted."""
    orders, shown = _arrangements(width)
    pictures = shades[shown].reshape(len(orders), 1 << width, -1)
    outlines = sum(abs(np.diff(pictures, axis=axis)).sum(axis).mean(axis=1) for axis in (1, 2))
    best = np.argmin(outlines)
    return np.min(outlines), orders[best, :width].tolist(), orders[best, width:].tolist()


@cache
def _arrangements(width: int) -> tuple[NDArray, NDArray]:
    """Each order of the bits, unsigned and signed, and the cell that each of its pixels shows."""
    unsigned = 2 * np.array(list(permutations(range(NUM_BITS))))
    orders = np.vstack([unsigned, unsigned + np.isin(np.arange(NUM_BITS), [0, width])])
    pixels = np.arange(1 << NUM_BITS)[:, None] >> np.arange(NUM_BITS)[::-1] & 1
    return orders, ((pixels ^ orders[:, None] & 1) << (orders[:, None] >> 1)).sum(axis=2)
