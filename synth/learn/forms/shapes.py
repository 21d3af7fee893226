"""Shapes in the plane of two integers.

A shape is fitted over the coordinates' top bits. It tells which column is each coordinate's next
bit, as that bit decides the rows near the outline. The shape is then drawn on finer and finer
grids. Their decision diagrams grow only with the outline's length, and are smaller than adders
and multipliers of the same accuracy.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from semsynth.bits import Bits, all_rows
from semsynth.learn.forms.logistic import surprises
from semsynth.learn.forms.outlines import Shape, best_shape, rough_shape
from semsynth.learn.forms.plane import MAX_PLACES, TOP_BITS, Axes, guess_axes
from semsynth.learn.forms.sample import Form, Sample, literal
from semsynth.methods.bdd import bdd_circuit
from semsynth.spec import Table

NUM_REFINED = 2
CLOSE = 1.1  # guesses at the axes whose loss is within this factor of the best are refined
COARSE = 1.5  # a shape over the top bits alone may make this many times the errors allowed
SOFTEN = 0.3  # a sharp fit hardly moves, so one that has to is started at this sharpness
NATS_PER_BIT = 4  # what a further bit must gain
RUN_BONUS = 6  # nats in favour of a bit that continues a run of columns


def shape_forms(sample: Sample) -> Iterator[Form]:
    """The best shape, from coarse to fine."""
    guesses = [(a, rough_shape(_points(sample, a), sample.labels)) for a in guess_axes(sample)]
    guesses.sort(key=lambda guess: guess[1].loss)
    refined = [
        _refined(sample, axes)
        for axes, shape in guesses[:NUM_REFINED]
        if shape.loss <= CLOSE * guesses[0][1].loss
    ]
    if not refined:
        return
    axes, shape = min(refined, key=lambda outline: outline[1].loss)
    if not sample.is_promising(_errors(sample, axes, shape)):
        return
    for places in range(1, 1 + max(map(len, axes))):
        x, y = (axis[:places] for axis in axes)
        pixels = _coordinates(all_rows(len(x + y)), len(x))
        drawing = bdd_circuit(Table.from_bits(shape.labels(pixels)[None]), xor=sample.xor)
        builder = sample.builder()
        yield shape.kind, builder.finish(builder.include(drawing, x + y))


def _coordinates(bits: Bits, width: int) -> NDArray:
    """The middle of each row's pixel, if the first `width` bits are x and the others y."""
    parts = bits[:width], bits[width:]
    return np.array([0.5 ** np.arange(len(part)) @ (part - 0.5) for part in parts], np.float32)


def _columns(axes: Axes) -> list[int]:
    return [bit // 2 - 1 for axis in axes for bit in axis]


def _points(sample: Sample, axes: Axes) -> NDArray:
    inverted = np.array(axes[0] + axes[1])[:, None] % 2 == 1
    return _coordinates(sample.bits[_columns(axes)] ^ inverted, len(axes[0]))


def _errors(sample: Sample, axes: Axes, shape: Shape) -> int:
    return int((shape.labels(_points(sample, axes)) != sample.labels).sum())


def _refined(sample: Sample, axes: Axes) -> tuple[Axes, Shape]:
    """More bits tell shapes apart, and the right shape shows further bits."""
    shape = best_shape(_points(sample, axes), sample.labels)
    if sample.words or not sample.is_promising(_errors(sample, axes, shape) / COARSE):
        return axes, shape
    axes, shape = _lengthened(sample, axes, shape)
    shape = best_shape(_points(sample, axes), sample.labels)
    return _lengthened(sample, *_reordered(sample, axes, shape))


def _reordered(sample: Sample, axes: Axes, shape: Shape) -> tuple[Axes, Shape]:
    """Swap two top bits of about the same weight wherever the shape then fits better."""
    width = len(axes[0])
    places = [*range(width), *range(len(axes[1]))]
    for i, j in combinations(np.argsort(places, kind="stable")[: 2 * TOP_BITS + 2], 2):
        if places[j] - places[i] <= 1:
            bits = axes[0] + axes[1]
            bits[i], bits[j] = bits[j], bits[i]
            trial = bits[:width], bits[width:]
            points = _points(sample, trial)
            refitted = shape.fitted(points, sample.labels, SOFTEN)
            if refitted.loss < shape.loss:
                axes, shape = trial, refitted
    return axes, shape


def _lengthened(sample: Sample, axes: Axes, shape: Shape) -> tuple[Axes, Shape]:
    """The axes with each further bit that makes the labels likelier."""
    axes = list(axes[0]), list(axes[1])
    while True:
        num_bits = len(_columns(axes))
        for index, axis in enumerate(axes):
            if len(axis) < MAX_PLACES and (gains := _gains(sample, axes, index, shape)).max() > 0:
                axis.append(literal(int(gains.argmax())))
        if num_bits == len(_columns(axes)):
            return axes, shape
        shape = shape.fitted(_points(sample, axes), sample.labels)


def _gains(sample: Sample, axes: Axes, index: int, shape: Shape) -> NDArray:
    """What each column is worth as the next bit of an axis, which moves the points either way."""
    points, labels = _points(sample, axes), sample.labels == shape.inside
    nudge = 0.5 ** (len(axes[index]) + 1) * np.eye(2, dtype=np.float32)[index, :, None]
    low, now, high = (surprises(shape.margins(points + way * nudge), labels) for way in (-1, 0, 1))
    gains = (now - low).sum() + sample.bits @ (low - high) - NATS_PER_BIT
    before, last = (bit // 2 - 1 for bit in axes[index][-2:])
    if abs(last - before) <= 2 and 0 <= 2 * last - before < sample.num_columns:
        gains[2 * last - before] += RUN_BONUS
    gains[_columns(axes)] = 0
    return gains
