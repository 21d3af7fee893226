"""Guesses at which columns spell an operation's operands, the likeliest first."""

from collections.abc import Iterator
from itertools import chain, combinations, islice

from semsynth.learn.forms.sample import MAX_RUN, MIN_RUN, Run, Sample

MAX_LAYOUTS = 3_000  # for each number of operands

Layout = tuple[Run, ...]  # the operands


def guess_layouts(sample: Sample, num_operands: int) -> list[Layout]:
    """The given words, then runs of columns with either end the most significant."""
    if num_operands == 1:
        return [(run,) for run in sample.runs]
    columns = tuple(range(sample.num_columns))
    runs = (_pairs if num_operands == 2 else _triples)(columns)
    both_ways = (way for each in runs for way in (each, tuple(run[::-1] for run in each)))
    return list(islice(chain(combinations(sample.words, num_operands), both_ways), MAX_LAYOUTS))


def _pairs(columns: Run) -> Iterator[Layout]:
    """All columns in two parts, then two equal runs: adjacent, interleaved or apart."""
    size = len(columns)
    yield columns[::2], columns[1::2]
    for split in (
        range(1, size) if size <= 2 * MAX_RUN else [size // 2, size // 3, size - size // 3]
    ):
        yield columns[:split], columns[split:]
    widths = range(MIN_RUN, MAX_RUN + 1)
    for width in widths:
        for block in _blocks(columns, 2 * width):
            yield from [(block[:width], block[width:]), (block[::2], block[1::2])]
    for gap in range(1, size):
        for width in widths:
            yield from ((b[:width], b[-width:]) for b in _blocks(columns, 2 * width + gap))


def _triples(columns: Run) -> Iterator[Layout]:
    """Two adjacent runs, and after or before them a third, as wide as one or as both."""
    for width in range(MIN_RUN, MAX_RUN // 2 + 1):
        for block in chain(_blocks(columns, 3 * width), _blocks(columns, 4 * width)):
            yield block[:width], block[width : 2 * width], block[2 * width :]
            yield block[-2 * width : -width], block[-width:], block[: -2 * width]


def _blocks(columns: Run, width: int) -> Iterator[Run]:
    return (columns[start : start + width] for start in range(len(columns) - width + 1))
