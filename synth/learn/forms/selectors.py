"""Multiplexers: a few address columns choose which other column, or constant, is the label.

An address bit is correlated with the label in pairs with every data bit, so the address bits are
the most influential columns.
"""

from collections.abc import Iterator

import numpy as np

from semsynth.learn.forms.sample import Form, Sample, cells, literal
from semsynth.netlist import FALSE, TRUE

MAX_ADDRESS = 7
MIN_CELL = 16  # rows for each address, on average


def selector_forms(sample: Sample) -> Iterator[Form]:
    """A multiplexer for each width of address that fits."""
    widest = min(MAX_ADDRESS, sample.num_columns, (sample.num_rows // MIN_CELL).bit_length() - 1)
    sources = [FALSE, *map(literal, range(sample.num_columns))]
    disagrees = np.vstack([sample.labels, sample.bits ^ sample.labels])
    for width in range(1, widest + 1):
        address = sample.by_influence[:width]
        cell = cells(sample.bits[address])
        chosen, num_errors = [], 0
        for value in range(1 << width):
            rows = disagrees[:, cell == value]
            misses = np.count_nonzero(rows, axis=1)
            misses = np.stack([misses, rows.shape[1] - misses], axis=1)
            source, inverted = divmod(int(misses.argmin()), 2)
            chosen.append(sources[source] ^ inverted * TRUE)
            num_errors += misses.min()
        if sample.is_promising(num_errors):
            builder = sample.builder()
            for select in map(literal, address):
                pairs = zip(chosen[::2], chosen[1::2], strict=True)
                chosen = [builder.mux(select, if_one, if_zero) for if_zero, if_one in pairs]
            yield "multiplexer", builder.finish(chosen)
