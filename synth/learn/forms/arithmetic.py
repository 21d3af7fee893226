"""One bit of an operation on integers that groups of columns spell.

Thousands of guesses at the operands are computed on a few rows, each guess being compared with
the labels in all of its result's bits at once. The best are checked on more rows, and built at
rising precision.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain, combinations, islice

import numpy as np
from numpy.typing import NDArray

from semsynth.bits import Bits, pack
from semsynth.learn.forms.operations import OPERATIONS, Operation
from semsynth.learn.forms.sample import MAX_RUN, MIN_RUN, Form, Run, Sample, literal

MAX_PAIRS = 3_000
SCREENED_ROWS = 64
CHECKED_ROWS = 1_024
NUM_CHECKED = 8  # for each operation
MAX_WIDTH = 1_024
FINE_STEPS = 12  # precisions up to this are all built, and then they rise by half

Layout = tuple[Run, ...]  # the operands


@dataclass(frozen=True)
class Match:
    operation: Operation
    layout: Layout
    place: int
    inverted: bool
    error_rate: float


def arithmetic_forms(sample: Sample) -> Iterator[Form]:
    """The best match of each operation that comes close to the best of all."""
    layouts = {1: [(run,) for run in sample.runs], 2: list(islice(_pairs(sample), MAX_PAIRS))}
    screen = Screen(sample, sample.balanced_rows(SCREENED_ROWS))
    check = Screen(sample, np.arange(min(CHECKED_ROWS, sample.num_rows)))
    matches = []
    for operation in OPERATIONS:
        guesses = layouts[operation.num_operands]
        if operation.num_operands == 2 and not operation.commutes:
            guesses = guesses + [layout[::-1] for layout in guesses]
        guesses = [match.layout for match in screen.best(operation, guesses, NUM_CHECKED)]
        matches += check.best(operation, guesses, 1)
    least = min((match.error_rate for match in matches), default=1)
    for match in matches:
        if match.error_rate <= 1.1 * least and sample.is_promising(least * sample.num_rows):
            yield from _circuits(sample, match)


def _pairs(sample: Sample) -> Iterator[Layout]:
    """Guesses at two operands, the likeliest first."""
    size = sample.num_columns
    columns = tuple(range(size))
    widths = range(MIN_RUN, min(MAX_RUN, size // 2) + 1)
    splits = range(1, size) if size <= 2 * MAX_RUN else [size // 2, size // 3, size - size // 3]
    blocks = (columns[s : s + 2 * w] for w in widths for s in range(size - 2 * w + 1))
    found = chain(
        [(columns[::2], columns[1::2])] * (size > 1),
        ((columns[:split], columns[split:]) for split in splits),
        chain.from_iterable(
            [(block[: len(block) // 2], block[len(block) // 2 :]), (block[::2], block[1::2])]
            for block in blocks
        ),
        (
            (columns[start : start + width], columns[start + width + gap :][:width])
            for gap in range(1, size)
            for width in widths
            for start in range(size - 2 * width - gap + 1)
        ),
    )
    yield from combinations(sample.words, 2)
    for a, b in found:
        yield from [(a, b), (a[::-1], b[::-1])]


class Screen:
    """Compares guesses with the labels of some rows."""

    def __init__(self, sample: Sample, rows: NDArray) -> None:
        self.labels = sample.labels[rows]
        bits = np.ascontiguousarray(sample.bits[:, rows].T)
        self.limbs = cache(lambda run: pack(bits.take(run, axis=1)))

    def best(self, operation: Operation, layouts: list[Layout], count: int) -> list[Match]:
        """The `count` layouts with the fewest errors in some bit of the result."""
        widths = [max(map(len, layout)) for layout in layouts]
        narrow = [each for each, width in zip(layouts, widths, strict=True) if width <= MAX_RUN]
        wide = [[each] for each, w in zip(layouts, widths, strict=True) if MAX_RUN < w <= MAX_WIDTH]
        matches = [
            match
            for batch in [narrow, *wide]
            if batch
            for match in self._matches(operation, batch, count)
        ]
        return sorted(matches, key=lambda match: match.error_rate)[:count]

    def _matches(self, operation: Operation, batch: list[Layout], count: int) -> Iterator[Match]:
        widths = np.array([operation.width(*map(len, layout)) for layout in batch])
        operands = [
            np.array([self.limbs(run) for run in runs]) for runs in zip(*batch, strict=True)
        ]
        is_wide = max(map(len, batch[0])) > MAX_RUN
        results = operation.values(*(_joined(x) if is_wide else x[..., 0] for x in operands))
        limbs = (
            [(results >> shift & 2**64 - 1).astype(np.uint64) for shift in range(0, widths[0], 64)]
            if results.dtype == object
            else [results]
        )
        rates = np.hstack([_differences(limb, self.labels) for limb in limbs]) / len(self.labels)
        rates[np.arange(rates.shape[1]) >= widths[:, None]] = 0.5
        places = abs(rates - 0.5).argmax(axis=1)
        rates = rates[np.arange(len(batch)), places]
        for index in np.argsort(-abs(rates - 0.5), kind="stable")[:count]:
            rate = float(rates[index])
            yield Match(
                operation, batch[index], int(places[index]), rate > 0.5, min(rate, 1 - rate)
            )


def _joined(limbs: NDArray) -> NDArray:
    """The Python integers that the last axis spells in words of 64 bits."""
    return (limbs.astype(object) << 64 * np.arange(limbs.shape[-1], dtype=object)).sum(axis=-1)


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
    kind = f"bit {place} of a {operation.name}"
    if operation.name == "equality" or (operation.name, place) == ("difference", widest):
        kind = "comparison"
    precision = 1
    while True:
        builder = sample.builder()
        output = operation.circuit(builder, place, precision, *operands)
        circuit = builder.finish([output ^ match.inverted])
        if circuit.size > sample.max_size:
            return
        yield kind, circuit
        if precision >= max(place + 1, widest) or not sample.errors(circuit):
            return
        precision += 1 if precision < FINE_STEPS else precision // 2
