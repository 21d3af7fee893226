"""Takes an outer gate off the labels, which leaves a simpler function to be recognised.

If the label is `g ? a : b` for two columns, the rows on which they differ are examples of g.
Likewise for `a AND g`, and for `a XOR b XOR g`, which is a bit of a sum in any column order.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from semsynth.bits import Bits
from semsynth.learn.forms.sample import Form, Sample, literal
from semsynth.netlist import Builder

MAX_WRONG = 0.09  # of the rows that the outer gate decides alone
MAX_COLUMNS = 64  # for triples, whose work is cubic
MIN_BIAS = 0.15  # what g's squared correlations with single columns must add up to

Gate = Callable[[Builder, int], int]  # the label, from g
Peeled = tuple[str, Gate, Sample]


def nested_forms(sample: Sample, inner: Callable[[Sample], list[Form]]) -> Iterator[Form]:
    """The outer gate, if there seems to be one, around each of the `inner` forms."""
    if peeled := _selected(sample) or _enabled(sample) or _toggled(sample):
        name, gate, rest = peeled
        for kind, circuit in inner(rest):
            builder = sample.builder()
            yield f"{kind} {name}", builder.finish([gate(builder, *builder.include(circuit))])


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
    if sample.num_columns > MAX_COLUMNS:
        return None
    centred = sample.signs - sample.signs.mean(axis=1, keepdims=True)
    triples = np.array([(centred * (row * sample.target)) @ centred.T for row in centred])
    distinct = 1 - np.eye(sample.num_columns)
    triples = triples * distinct * distinct[:, None] * distinct[..., None] / sample.num_rows
    biases = (triples**2).sum(axis=2) - sample.num_columns / sample.num_rows
    if biases.max() < MIN_BIAS:
        return None
    i, j = divmod(int(biases.argmax()), sample.num_columns)
    rest = replace(sample, labels=sample.labels ^ sample.bits[i] ^ sample.bits[j])
    return (
        "XOR two columns",
        lambda builder, g: builder.parity_of([literal(i), literal(j), g]),
        rest,
    )
