"""One bit of an operation on integers that groups of columns spell.

Thousands of guesses at the operands are computed on a few rows, each guess being compared with
the labels in all of its result's bits at once. The best are checked on more rows, and built at
rising precision.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from semsynth.bits import Bits, pack
from semsynth.learn.forms.layouts import Layout, guess_layouts
from semsynth.learn.forms.operations import OPERATIONS, Operation
from semsynth.learn.forms.sample import MAX_RUN, Form, Sample, literal
from semsynth.learn.front import GAIN

SCREENED_ROWS = 64
CHECKED_ROWS = 1_024
NUM_CHECKED = 8  # for each operation
MAX_SCREENED_ERRORS = 0.3  # the share at which a guess is not worth checking
CLOSE = 1.1  # matches whose errors are within this factor of the fewest are built
PATIENCE = 3  # precisions without a gain, after which the remaining errors are not of precision
FINE_STEPS = 12  # precisions up to this are all built, and then they rise by half


@dataclass(frozen=True)
class Match:
    operation: Operation
    layout: Layout
    place: int
    inverted: bool
    error_rate: float


@dataclass(frozen=True)
class Batch:
    """Guesses that are computed together: in uint64, or a single wide one in Python integers."""

    layouts: list[Layout]
    operands: NDArray  # [operand, guess, row]
    widths: NDArray  # [operand, guess]
    labels: Bits


def arithmetic_forms(sample: Sample) -> Iterator[Form]:
    """The best match of each operation that comes close to the best of all."""
    screened = sample.balanced_rows(SCREENED_ROWS)
    checked = np.arange(min(CHECKED_ROWS, sample.num_rows))
    screens = cache(lambda size: _batches(sample, guess_layouts(sample, size), screened))
    matches = []
    for operation in OPERATIONS:
        best = _best(operation, screens(operation.num_operands), operation.orders)
        layouts = [match.layout for match in best if match.error_rate < MAX_SCREENED_ERRORS]
        matches += _best(operation, _batches(sample, layouts, checked), operation.orders[:1])[:1]
    least = min((match.error_rate for match in matches), default=1)
    for match in matches:
        if match.error_rate <= CLOSE * least and sample.is_promising(least * sample.num_rows):
            yield from _circuits(sample, match)


def _batches(sample: Sample, layouts: list[Layout], rows: NDArray) -> list[Batch]:
    bits = sample.bits[:, rows]
    limbs = cache(lambda run: pack(bits[list(run)].T))
    narrow = [layout for layout in layouts if max(map(len, layout)) <= MAX_RUN]
    wide = [[layout] for layout in layouts if max(map(len, layout)) > MAX_RUN]
    batches = []
    for group in filter(None, [narrow, *wide]):
        by_operand = list(zip(*group, strict=True))
        values = [np.array([limbs(run) for run in runs]) for runs in by_operand]
        operands = [each[..., 0] if group is narrow else _joined(each) for each in values]
        widths = np.array([list(map(len, runs)) for runs in by_operand])
        batches.append(Batch(group, np.array(operands), widths, sample.labels[rows]))
    return batches


def _joined(limbs: NDArray) -> NDArray:
    """The Python integers that the last axis spells in words of 64 bits."""
    return (limbs.astype(object) << 64 * np.arange(limbs.shape[-1], dtype=object)).sum(axis=-1)


def _best(operation: Operation, batches: list[Batch], orders: list[list[int]]) -> list[Match]:
    matches = [
        m for batch in batches for order in orders for m in _matches(operation, batch, order)
    ]
    return sorted(matches, key=lambda match: match.error_rate)[:NUM_CHECKED]


def _matches(operation: Operation, batch: Batch, order: list[int]) -> Iterator[Match]:
    """The guesses with the fewest errors in some bit of the result."""
    operands, widths = batch.operands[order], batch.widths[order]
    if operation.signed:
        halves = 1 << widths[..., None].astype(operands.dtype) - 1
        operands = (operands ^ halves) - halves
    results, result_widths = operation.values(*operands), np.ravel(operation.width(*widths))
    limbs = (
        [results.astype(np.uint64, copy=False)]
        if results.dtype != object
        else [
            (results >> shift & 2**64 - 1).astype(np.uint64)
            for shift in range(0, result_widths[0], 64)
        ]
    )
    rates = np.hstack([_differences(limb, batch.labels) for limb in limbs]) / len(batch.labels)
    errors = np.minimum(rates, 1 - rates) + (np.arange(rates.shape[1]) >= result_widths[:, None])
    for guess in np.argsort(errors.min(axis=1), kind="stable")[:NUM_CHECKED]:
        layout = tuple(batch.layouts[guess][operand] for operand in order)
        place = int(errors[guess].argmin())
        yield Match(operation, layout, place, bool(rates[guess, place] > 0.5), errors[guess, place])


def _differences(results: NDArray, labels: Bits) -> NDArray:
    """For uint64 [guess, row], on how many rows each bit is not the label: [guess, place]."""
    differ = results ^ -labels.astype(np.uint64)
    starts = np.arange(0, len(labels), 255)  # each byte of a word counts up to that many rows
    lanes = [
        np.add.reduceat(differ >> shift & 0x0101_0101_0101_0101, starts, axis=1)
        for shift in range(8)
    ]
    octets = np.array(lanes).view(np.uint8).reshape(8, len(results), len(starts), 8)
    return octets.sum(axis=2, dtype=np.int32).transpose(1, 2, 0).reshape(-1, 64)


def _circuits(sample: Sample, match: Match) -> Iterator[Form]:
    operation, place = match.operation, match.place
    operands = [list(map(literal, run)) for run in match.layout]
    widest = max(map(len, operands))
    is_flag = operation.compares and place == operation.width(*map(len, operands)) - 1
    kind = "comparison" if is_flag else f"bit of a {operation.name}"
    precision, errors = 1, [np.inf] * PATIENCE
    while True:
        builder = sample.builder()
        output = operation.circuit(builder, place, precision, *operands)
        circuit = builder.finish([output ^ match.inverted])
        if circuit.size > sample.max_size:
            return
        yield kind, circuit
        errors.append(sample.errors(circuit))
        is_stalled = sample.is_promising(errors[-1]) and errors[-1] > GAIN * errors[-1 - PATIENCE]
        if precision >= max(place + 1, widest) or not errors[-1] or is_stalled:
            return
        precision += 1 if precision < FINE_STEPS else precision // 2
