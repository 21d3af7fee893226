"""Fast formulas for a function of a few signals that arrive at different levels.

Bit k of a truth table is the value where the signals spell k, signal 0 being the low bit. Signals
come earliest first. The candidates are balanced sums of products of the function and of its
inverse (Mishchenko et al., "Delay optimization using SOP balancing", 2011), and expansions on the
last signal.
"""

import heapq
import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from semsynth.logic.cubes.algebra import WorkLimit, members
from semsynth.logic.cubes.isop import isop
from semsynth.netlist import FALSE, TRUE, Builder, Netlist
from semsynth.netlist.basis import Basis
from semsynth.netlist.netlist import keeps_origin
from semsynth.netlist.truth import all_ones

CACHE_SIZE = 1 << 13  # formulas recur close together; more would only swell a long batch
NEVER = -1  # the level of a constant
CONSTANT, SIGNAL, AND, OR, XOR, SUM, PRODUCT = range(7)

# (level, size, kind, a, b), in a plain tuple as very many are made. A gate has two formulas, a
# constant its value, a signal its literal, and a SUM or PRODUCT a cover and the signals' levels.
Formula = tuple[int, int, int, Any, Any]
Cover = tuple[tuple[int, ...], ...]  # cubes of literals: twice a signal, plus 1 if inverted


@lru_cache(CACHE_SIZE)
def fastest(truth: int, levels: tuple[int, ...], basis: Basis) -> Formula:
    """The earliest of the candidate formulas, and of those the smallest."""
    if not levels:
        return NEVER, 0, CONSTANT, truth, 0
    num_rows = 1 << len(levels) - 1
    everywhere, earlier = (1 << num_rows) - 1, levels[:-1]
    low, high = truth & everywhere, truth >> num_rows
    if_zero = fastest(low, earlier, basis)
    if low == high:
        return if_zero
    if_one = fastest(high, earlier, basis)
    last, not_last = _signal(2 * len(earlier), levels), _signal(2 * len(earlier) + 1, levels)
    if low & high == high:
        low, high, if_zero, if_one, last, not_last = high, low, if_one, if_zero, not_last, last
    if low & high == low:
        best = min(
            _gate(OR, if_zero, _gate(AND, last, if_one)),
            _gate(AND, if_one, _gate(OR, last, if_zero)),
        )
    elif low ^ high == everywhere:
        delay, size = (1, 1) if basis.has_xor else (2, 3)
        best = delay + max(last[0], if_zero[0]), size + if_zero[1], XOR, last, if_zero
    else:
        best = _gate(OR, _gate(AND, last, if_one), _gate(AND, not_last, if_zero))
    inverse = truth ^ (1 << 2 * num_rows) - 1
    for kind, on, off in (SUM, truth, inverse), (PRODUCT, inverse, truth):
        cubes = _cover(on, off, len(levels))
        if (cost := _cover_cost(cubes, levels)) < best[:2]:
            best = *cost, kind, cubes, levels
    return best


def build(formula: Formula, builder: Builder, signals: Sequence[int]) -> int:
    """The formula's literal, given those of its signals."""
    _, _, kind, a, b = _as_tree(formula)
    if kind == CONSTANT:
        return TRUE if a else FALSE
    if kind == SIGNAL:
        return signals[a >> 1] ^ a & 1
    gate = {AND: builder.and_, OR: builder.or_, XOR: builder.xor}[kind]
    return gate(build(a, builder, signals), build(b, builder, signals))


def function_of(builder: Builder, table: int, pins: Sequence[int]) -> int:
    formula = fastest(table & all_ones(len(pins)), (0,) * len(pins), builder.basis)
    return build(formula, builder, pins)


@keeps_origin
def unmapped(luts: Netlist, basis: Basis) -> Netlist:
    """Gates for each LUT."""
    builder = Builder(luts.num_inputs, basis=basis)
    copies = [FALSE, *builder.inputs]
    for pins, table in zip(luts.fanins.tolist(), luts.tables.tolist(), strict=True):
        operands = [copies[it >> 1] ^ it & 1 for it in pins if it != FALSE]
        copies.append(function_of(builder, table, operands))
    return builder.finish(copies[it >> 1] ^ it & 1 for it in luts.outputs.tolist())


def delays(formula: Formula) -> list[tuple[int, int]]:
    """(signal, levels from it to the result) for each use of a signal."""
    level, _, kind, a, b = _as_tree(formula)
    if kind in (CONSTANT, SIGNAL):
        return [(a >> 1, 0)] if kind == SIGNAL else []
    own = level - max(a[0], b[0])
    return [(signal, own + delay) for signal, delay in delays(a) + delays(b)]


def _signal(literal: int, levels: tuple[int, ...]) -> Formula:
    return levels[literal >> 1], 0, SIGNAL, literal, 0


def _gate(kind: int, a: Formula, b: Formula) -> Formula:
    """The AND or OR of two formulas."""
    if a[2] == CONSTANT:
        a, b = b, a
    if b[2] == CONSTANT:
        return a if b[3] == (kind == AND) else b
    return 1 + max(a[0], b[0]), 1 + a[1] + b[1], kind, a, b


def _as_tree(formula: Formula) -> Formula:
    """A cover's gates, which are made only for the few covers that get used."""
    _, _, kind, cubes, levels = formula
    if kind not in (SUM, PRODUCT):
        return formula
    inner, outer, flip = (AND, OR, 0) if kind == SUM else (OR, AND, 1)
    terms = [_tree(inner, [_signal(literal ^ flip, levels) for literal in cube]) for cube in cubes]
    return _tree(outer, terms)


def _tree(kind: int, operands: list[Formula]) -> Formula:
    heapq.heapify(operands)
    while len(operands) > 1:
        heapq.heappush(operands, _gate(kind, heapq.heappop(operands), heapq.heappop(operands)))
    return operands[0]


def _cover_cost(cubes: Cover, levels: tuple[int, ...]) -> tuple[int, int]:
    """A cover's level and size, unbuilt: a best tree ends at log2 of the sum of 2^level."""
    total = 0
    for cube in cubes:
        weight = 0
        for literal in cube:
            weight += 1 << levels[literal >> 1]
        total += 1 << (weight - 1).bit_length()
    return (total - 1).bit_length(), sum(map(len, cubes)) - 1


@lru_cache(CACHE_SIZE)
def _cover(on: int, off: int, num_signals: int) -> Cover:
    """An irredundant cover. `isop` numbers its inputs from 1, starting at the last signal."""
    return tuple(
        tuple(2 * num_signals - literal + 2 * (literal & 1) for literal in members(cube))
        for cube in isop(on, off, num_signals, WorkLimit(math.inf))
    )
