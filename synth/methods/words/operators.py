"""The arithmetic operators that are recognised: what each computes, and circuits that do it.

Subtracting and comparing need no entry, as they are adding with inverted inputs and outputs.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np
from numpy.typing import NDArray

from semsynth.methods.words import division, products
from semsynth.methods.words.adders import Style, Word, add, small_styles
from semsynth.methods.words.sums import weighted_sum
from semsynth.netlist import FALSE, TRUE, Builder

Results = list[tuple[NDArray, int]]  # for each result word, its value on every row and its width
Circuits = Iterator[Word]  # for each architecture, the bits of all result words


@dataclass(frozen=True)
class Operator:
    """Both functions take the first operand from the low `split` bits of the row number."""

    splits: Callable[[int], range]  # for a number of inputs
    results: Callable[[int, int], Results]  # for the two operands' widths
    circuits: Callable[[Builder, Word, Word], Circuits]


def _values(width: int, signed: bool = False) -> NDArray:
    values = np.arange(1 << width, dtype=np.int32)
    return values - (values >> width - 1 << width) if signed else values


def _styles(builder: Builder) -> list[Style]:
    return [*small_styles(builder.has_xor), Style.SHALLOW]


def _sum(a_width: int, b_width: int, carry: int) -> Results:
    return [(_values(a_width) + _values(b_width)[:, None] + carry, a_width + 1)]


def _adders(builder: Builder, a: Word, b: Word, carry: int) -> Circuits:
    for style in Style.CHAIN, Style.SHALLOW:
        yield add(builder, a, b, carry, style)


def _sum_with_carry(a_width: int, b_width: int) -> Results:
    b_and_carry = _values(b_width)[:, None]
    return [(_values(a_width) + (b_and_carry + 1 >> 1), a_width + 1)]


def _adders_with_carry(builder: Builder, a: Word, b: Word) -> Circuits:
    return _adders(builder, a, b[1:], b[0])


def _product(a_width: int, b_width: int, signed: bool) -> Results:
    return [(_values(a_width, signed) * _values(b_width, signed)[:, None], a_width + b_width)]


def _multipliers(builder: Builder, a: Word, b: Word, signed: bool) -> Circuits:
    terms = products.product_terms(builder, a, b, signed)
    for style in _styles(builder):
        yield weighted_sum(builder, terms, len(a + b), style)


def _square(width: int, _: int, signed: bool) -> Results:
    return [(_values(width, signed).astype(np.int64) ** 2, 2 * width)]


def _squarers(builder: Builder, a: Word, _: Word, signed: bool) -> Circuits:
    foldings = products.folded_square_terms, products.booth_square_terms
    for terms, style in product(foldings, _styles(builder)):
        yield weighted_sum(builder, terms(builder, a, signed), 2 * len(a), style)


_STEPS: list[division.Step] = [
    division.toggling_step,
    division.selecting_step,
    division.masking_step,
    partial(division.selecting_step, style=Style.SHALLOW),
]


def _division(a_width: int, b_width: int) -> Results:
    """Division by zero gives all ones and the dividend; its other conventions and a flag follow."""
    a, b = _values(a_width), _values(b_width)[:, None]
    quotient, remainder = np.divmod(a, np.maximum(b, 1))
    short = min(a_width, b_width)
    return [
        (np.where(b, quotient, -1), a_width),
        (np.where(b, remainder, a), short),
        (np.where(b, quotient, 0), a_width),
        (remainder, short),
        (np.where(b, remainder, -1), short),
        (np.where(b, 0, np.ones_like(a)), 1),
        (quotient, a_width),
    ]


def _dividers(builder: Builder, a: Word, b: Word) -> Circuits:
    for step in _STEPS:
        quotient, remainder, by_zero = division.divide(builder, a, b, step)
        cleared = [builder.and_(bit, by_zero ^ 1) for bit in quotient + remainder]
        filled = [builder.or_(bit, by_zero) for bit in remainder]
        passed = [
            builder.and_(q, builder.or_(x, by_zero ^ 1)) for q, x in zip(quotient, a, strict=True)
        ]
        yield [*quotient, *remainder, *cleared, *filled, by_zero, *passed]


def _root(width: int, _: int) -> Results:
    a = _values(width)
    root = np.sqrt(a).astype(np.int32)
    return [(root, (width + 1) // 2), (a - root * root, (width + 3) // 2)]


def _roots(builder: Builder, a: Word, _: Word) -> Circuits:
    for step in _STEPS:
        root, remainder = division.square_root(builder, a, step)
        yield root + remainder
    for style in Style.CHAIN, Style.SHALLOW:
        yield division.nonrestoring_root(builder, a, style) + remainder


def _unary(num_inputs: int) -> range:
    return range(num_inputs, num_inputs + 1)


def _commuting(num_inputs: int) -> range:
    return range((num_inputs + 1) // 2, num_inputs)


OPERATORS = [
    *(
        Operator(_commuting, partial(_sum, carry=c), partial(_adders, carry=c))
        for c in (FALSE, TRUE)
    ),
    Operator(lambda n: range(n // 2, n - 1), _sum_with_carry, _adders_with_carry),
    *(
        Operator(splits, partial(results, signed=signed), partial(circuits, signed=signed))
        for splits, results, circuits in [
            (_commuting, _product, _multipliers),
            (_unary, _square, _squarers),
        ]
        for signed in (False, True)
    ),
    Operator(_unary, _root, _roots),
    Operator(lambda n: range(1, n), _division, _dividers),
]
