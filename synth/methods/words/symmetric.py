"""Starts for tables whose outputs depend only on how many inputs are set.

Inputs may be inverted or unused. Adders compute the count's low bits, a sorting network turns
their last carries into a thermometer code, and a decoder reads the outputs from both. Whether to
count ones or zeros, where to change from adding to sorting, and which constant to add so that a
threshold needs no low bits, is found by trying them all.
"""

from collections.abc import Iterator

import numpy as np

from semsynth.bits import Bits, pack
from semsynth.methods.bdd import bdd_circuit
from semsynth.methods.words.adders import compress, small_styles
from semsynth.methods.words.choice import shortlist
from semsynth.methods.words.decoder import decode, sort
from semsynth.methods.words.inputs import flipped, input_literal, used_bits
from semsynth.netlist import TRUE, Builder, Netlist
from semsynth.spec import Table

MIN_INPUTS = 3  # a count of fewer bits is no shorter than they are
MAX_DECODED = 2_000  # outputs decoded over all constructions, which bounds the work
NUM_SMALLEST = 4


def symmetric_starts(table: Table, *, xor: bool) -> Iterator[Netlist]:
    """Counters and sorting networks, if every output is symmetric in the same inputs."""
    # With don't-cares, an input that changes nothing by itself may still have to be counted.
    for bits in dict.fromkeys([tuple(used_bits(table)), tuple(range(table.num_inputs))]):
        if len(bits) < MIN_INPUTS or (inverted := _inverted_bits(table, bits)) is None:
            continue
        on, off = _by_count(table, bits, inverted)
        if not (on & off).any():
            literals = [input_literal(table.num_inputs, bit, inverted) for bit in bits]
            zeros = [literal ^ 1 for literal in literals]
            circuits = [
                *_circuits(table.num_inputs, zeros, on[:, ::-1], (on | off)[:, ::-1], xor),
                *_circuits(table.num_inputs, literals, on, on | off, xor),
            ]
            yield from shortlist(circuits, NUM_SMALLEST)
            return


def _inverted_bits(table: Table, bits: tuple[int, ...]) -> int | None:
    """A mask of the bits to invert so that each can trade places with the first."""
    first, *others = bits
    off, inputs, inverted = flipped(table.off, first), table.inputs[::-1], 0
    for bit in others:
        clashes = np.bitwise_or.reduce(table.on & flipped(off, bit))
        differ = inputs[first] ^ inputs[bit]
        if (clashes & differ).any():
            if (clashes & ~differ).any():
                return None
            inverted |= 1 << bit
    return inverted


def _by_count(table: Table, bits: tuple[int, ...], inverted: int) -> tuple[Bits, Bits]:
    """Whether an output is ever 1, and ever 0, at each count: [output, count]."""
    mask = sum(1 << bit for bit in bits)
    counts = np.bitwise_count((np.arange(table.num_rows) ^ inverted) & mask)
    layers = [pack(counts == count) for count in range(len(bits) + 1)]
    on, off = (
        np.stack([(values & layer).any(axis=1) for layer in layers], axis=1)
        for values in (table.on, table.off)
    )
    return on, off


def _circuits(
    num_inputs: int, literals: list[int], on: Bits, care: Bits, xor: bool
) -> Iterator[Netlist]:
    width = len(literals).bit_length()
    styles = small_styles(xor)
    builder = Builder(num_inputs, xor=xor)
    count, _ = compress(builder, [literals] + [[]] * (width - 1), styles[0])
    unreachable = (0, 0), (0, (1 << width) - on.shape[1])
    decoder = bdd_circuit(
        Table.from_bits(np.pad(on, unreachable), np.pad(care, unreachable)), xor=xor
    )
    yield builder.finish(builder.include(decoder, count[::-1]))

    outputs = [_filled(*output) for output in zip(on, care, strict=True)]
    plans = [
        (offset, num_low, style)
        for offset in range(1 << width - 1)
        for num_low in range(offset.bit_length(), width)
        for style in styles
    ]
    for offset, num_low, style in plans[: MAX_DECODED // len(outputs)]:
        builder = Builder(num_inputs, xor=xor)
        columns = [[TRUE] * (offset >> place & 1) for place in range(num_low)]
        low, high = [], literals
        if columns:
            columns[0] = literals + columns[0]
            low, high = compress(builder, columns, style)
        thermometer = sort(builder, high)
        yield builder.finish(
            [decode(builder, values[:1] * offset + values, low, thermometer) for values in outputs]
        )


def _filled(on: Bits, care: Bits) -> list[bool]:
    """An output's values, a free one repeating its neighbour's so that it adds no step."""
    latest = np.maximum.accumulate(np.where(care, np.arange(len(care)), care.argmax()))
    return on[latest].tolist()
