"""Operations on unsigned integers: their values, and circuits for one bit of the result.

A circuit has a `precision`: how many places it works on, roughly. Each further place halves its
errors, until it is exact. Words are lists of literals, least significant first.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from semsynth.methods.words import division
from semsynth.methods.words.adders import Word, small_styles
from semsynth.methods.words.products import folded_square_terms, product_terms
from semsynth.methods.words.sums import Terms, weighted_sum
from semsynth.netlist import FALSE, TRUE, Builder


@dataclass(frozen=True)
class Operation:
    """`values` takes arrays of uint64 below 2^32, or of Python integers."""

    name: str
    values: Callable[..., NDArray]
    width: Callable[..., int]  # of the result, from those of the operands
    circuit: Callable[..., int]  # (builder, place of the bit, precision, *operands)
    num_operands: int = 2
    commutes: bool = False


def _sum_bit(builder: Builder, place: int, precision: int, a: Word, b: Word, sign: int = 0) -> int:
    """Of a + b; with `sign` of a - b, which is NOT (NOT a + b)."""
    a, b = ([*word, *[FALSE] * (place + 1)] for word in (a, b))
    carry = FALSE
    for low in range(max(0, place - precision), place):
        x, y = a[low] ^ sign, b[low]
        carry = builder.or_(builder.and_(x, y), builder.and_(builder.or_(x, y), carry))
    return builder.xor(builder.xor(a[place], b[place]), carry)


def _equal(builder: Builder, _: int, precision: int, a: Word, b: Word) -> int:
    width = max(len(a), len(b))
    a, b = ([*word, *[FALSE] * width][:width] for word in (a, b))
    return builder.any_of(map(builder.xor, a[:precision], b[:precision])) ^ 1


def _rounded_sum_bit(builder: Builder, place: int, precision: int, terms: Terms) -> int:
    """Of a sum of ANDs whose weights are rounded, a constant making up for the mean loss.

    The first column dropped is rounded up, and so stands in for those below it, which read the
    same inputs.
    """
    cut = max(0, place - precision)
    rounded = [(bit, weight + (1 << cut >> 1) >> cut) for bit, weight in terms]
    lost = sum(old - (new << cut) for (_, old), (_, new) in zip(terms, rounded, strict=True))
    kept = [(bit, weight % (2 << place - cut)) for bit, weight in rounded if weight]
    constant = (TRUE, lost // 4 + (1 << cut >> 1) >> cut)  # an AND is 1 on a quarter of the rows
    style = small_styles(builder.has_xor)[0]
    return weighted_sum(builder, [*kept, constant], place - cut + 1, style, recode=False)[-1]


def _product_bit(builder: Builder, place: int, precision: int, a: Word, b: Word) -> int:
    return _rounded_sum_bit(builder, place, precision, product_terms(builder, a, b, False))


def _square_bit(builder: Builder, place: int, precision: int, a: Word) -> int:
    return _rounded_sum_bit(builder, place, precision, folded_square_terms(builder, a, False))


def _divided(builder: Builder, precision: int, a: Word, b: Word) -> tuple[Word, Word]:
    """The quotient, taken to be below 2^precision, and the remainder, from their top bits."""
    steps_left = reversed(range(len(a)))

    def step(builder: Builder, x: Word, y: Word, allowed: int) -> tuple[int, Word]:
        if next(steps_left) >= precision:
            return FALSE, x
        return _top_step(builder, 2 * precision, x, y, allowed)

    return division.divide(builder, a, b, step)[:2]


def _top_step(builder: Builder, width: int, x: Word, y: Word, allowed: int) -> tuple[int, Word]:
    """A step of a division that compares and subtracts only the top `width` bits."""
    cut = max(0, len(x) - width)
    fits, high = division.toggling_step(builder, x[cut:], y[cut:], allowed)
    return fits, x[:cut] + high


def _quotient_bit(builder: Builder, place: int, precision: int, a: Word, b: Word) -> int:
    return _divided(builder, precision, a[place:], b)[0][0]


def _remainder_bit(builder: Builder, place: int, precision: int, a: Word, b: Word) -> int:
    """A bit too low for the division to reach is taken from a - quotient * b."""
    quotient, remainder = _divided(builder, precision, a, b)
    if len(b) - place <= precision or precision >= max(len(a), len(b)):
        return remainder[place]
    cut = max(0, place - precision)
    products = product_terms(builder, quotient[:precision], b[: place + 1], False)
    terms = [(bit, 1 << low) for low, bit in enumerate(a[cut:])]
    terms += [(bit, -(weight >> cut)) for bit, weight in products]
    return weighted_sum(builder, terms, place - cut + 1, small_styles(builder.has_xor)[0])[-1]


def _root_bit(builder: Builder, place: int, precision: int, a: Word) -> int:
    """A step needs as many of the remainder's top bits as steps are left, and `precision` more."""
    num_steps = (len(a) + 1) // 2 - place

    def step(builder: Builder, x: Word, y: Word, allowed: int) -> tuple[int, Word]:
        steps_left = num_steps + 3 - len(x)  # x starts with three bits, and gains one a step
        return _top_step(builder, steps_left + precision + 1, x, y, allowed)

    return division.square_root(builder, a[2 * place :], step)[0][0]


def _root(a: NDArray) -> NDArray:
    return np.frompyfunc(math.isqrt, 1, 1)(a) if a.dtype == object else np.sqrt(a).astype(a.dtype)


def _quotient(a: NDArray, b: NDArray) -> NDArray:
    return np.where(b, a // np.maximum(b, 1), ~b)  # all ones for a divisor of 0, as in the circuit


def _remainder(a: NDArray, b: NDArray) -> NDArray:
    return np.where(b, a % np.maximum(b, 1), a)


OPERATIONS = [
    Operation("difference", np.subtract, lambda a, b: max(a, b) + 1, partial(_sum_bit, sign=1)),
    Operation("sum", np.add, lambda a, b: max(a, b) + 1, _sum_bit, commutes=True),
    Operation("equality", lambda a, b: (a == b).astype(np.uint64), lambda a, b: 1, _equal, 2, True),
    Operation("product", np.multiply, lambda a, b: a + b, _product_bit, commutes=True),
    Operation("quotient", _quotient, lambda a, b: a, _quotient_bit),
    Operation("remainder", _remainder, min, _remainder_bit),
    Operation("square", np.square, lambda a: 2 * a, _square_bit, num_operands=1),
    Operation("square root", _root, lambda a: (a + 1) // 2, _root_bit, num_operands=1),
]
