"""Takes outer gates off the labels, which leaves a simpler function to be recognised.

If the label is `g ? a : b` for two columns, the rows on which they differ are examples of g.
Likewise for `a AND g`, and for `a XOR b XOR g`, which is a bit of a sum in any column order.
Or the gates come first: a Hamming distance is a count of XORs of two columns, an overlap of ANDs.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from semsynth.bits import Bits, unpack
from semsynth.learn.forms.linear import best_parity
from semsynth.learn.forms.sample import Form, Sample, literal
from semsynth.netlist import Builder
from semsynth.netlist.simulate import simulate

MAX_WRONG = 0.09  # of the rows that the outer gate decides alone
MAX_COLUMNS = 64  # for triples, whose work is cubic
MIN_BIAS = 0.15  # what g's squared correlations with single columns must add up to
NEAR = 0.75  # a parity is taken off if it leaves this share of a constant's errors
MIN_PAIRS = 3
SIGNIFICANT = 4  # standard deviations

Inner = Callable[[Sample], list[Form]]
Gate = Callable[[Builder, int], int]  # the label, from g
Peeled = tuple[str, Gate, Sample]


def nested_forms(sample: Sample, inner: Inner) -> Iterator[Form]:
    """The outer gates, if there seem to be any, around each of the `inner` forms."""
    if peeled := _selected(sample) or _enabled(sample) or _toggled(sample):
        name, gate, rest = peeled
        for kind, circuit in inner(rest):
            builder = sample.builder()
            yield f"{kind} {name}", builder.finish([gate(builder, *builder.include(circuit))])
    if len(pairs := _partners(sample)) >= MIN_PAIRS:
        builder = sample.builder()
        gates = [_gate(sample, builder, a, b) for a, b in pairs]
        bits = unpack(simulate(builder.finish(gates), sample.table.inputs), sample.num_rows)
        for kind, circuit in inner(replace(sample, bits=bits, words=())):
            yield f"{kind} over pairs", builder.finish(builder.include(circuit, gates))


def _partners(sample: Sample) -> NDArray:
    """The pairs of columns that matter more with each other than with any third."""
    strengths = abs(sample.correlations) * (1 - np.eye(sample.num_columns))
    partners, columns = strengths.argmax(axis=1), np.arange(sample.num_columns)
    is_pair = (partners[partners] == columns) & (columns < partners)
    is_pair &= strengths.max(axis=1) > SIGNIFICANT / np.sqrt(sample.num_rows)
    return np.column_stack([columns, partners])[is_pair]


def _gate(sample: Sample, builder: Builder, a: int, b: int) -> int:
    """An AND's inputs are as correlated with it alone as together, and an XOR's not at all."""
    (first, both), (_, second) = sample.correlations[np.ix_([a, b], [a, b])]
    if abs(first) + abs(second) < abs(both):
        return builder.xor(literal(a), literal(b))
    return builder.and_(literal(a, both * second < 0), literal(b, both * first < 0))


def _on_rows(sample: Sample, rows: Bits, labels: Bits) -> Sample:
    return replace(sample, bits=sample.bits[:, rows], labels=labels[rows])


def _selected(sample: Sample) -> Peeled | None:
    strengths = sample.correlations.diagonal()
    columns = np.argsort(-abs(strengths), kind="stable")[:2]
    first, second = sample.bits[columns] ^ (strengths[columns, None] < 0)
    wrong = (first != sample.labels)[first == second]
    if wrong.sum() >= MAX_WRONG * len(wrong):
        return None
    a, b = (literal(column, strengths[column] < 0) for column in columns)
    rest = _on_rows(sample, first != second, first == sample.labels)
    return "choosing a column", lambda builder, g: builder.mux(g, a, b), rest


def _enabled(sample: Sample) -> Peeled | None:
    column = int(abs(sample.correlations.diagonal()).argmax())
    for idle in False, True:
        labels = sample.labels[sample.bits[column] == idle]
        ones = int(labels.sum())
        if min(ones, len(labels) - ones) < MAX_WRONG * len(labels):
            break
    else:
        return None
    default = int(2 * ones > len(labels))
    rest = _on_rows(sample, sample.bits[column] != idle, sample.labels)
    return "with an enable", lambda builder, g: builder.mux(literal(column, idle), g, default), rest


def _toggled(sample: Sample) -> Peeled | None:
    if sample.num_columns > MAX_COLUMNS or not (columns := _pair(sample) or _many(sample)):
        return None
    rest = replace(sample, labels=sample.labels ^ np.logical_xor.reduce(sample.bits[columns]))
    return "XOR a parity", lambda builder, g: builder.parity_of([*map(literal, columns), g]), rest


def _pair(sample: Sample) -> list[int]:
    """Two columns whose XOR with the label is correlated with other columns."""
    centred = sample.signs - sample.signs.mean(axis=1, keepdims=True)
    triples = np.array([(centred * (row * sample.target)) @ centred.T for row in centred])
    distinct = 1 - np.eye(sample.num_columns)
    triples = triples * distinct * distinct[:, None] * distinct[..., None] / sample.num_rows
    biases = (triples**2).sum(axis=2) - sample.num_columns / sample.num_rows
    return [*divmod(int(biases.argmax()), len(biases))] if biases.max() > MIN_BIAS else []


def _many(sample: Sample) -> list[int]:
    columns, _, num_errors = best_parity(sample)
    return columns if len(columns) > 2 and num_errors < NEAR * sample.minority else []
