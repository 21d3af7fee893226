"""Operations on integers: their values, and circuits for one bit of the result.

A circuit has a `precision`: how many places it works on, roughly. Each further place halves its
errors, until it is exact. Words are lists of literals, least significant first.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from semsynth.methods.words import division
from semsynth.methods.words.adders import Word, small_styles
from semsynth.methods.words.products import folded_square_terms, product_terms, weighted
from semsynth.methods.words.sums import Terms, weighted_sum
from semsynth.netlist import FALSE, TRUE, Builder


@dataclass(frozen=True)
class Operation:
    """`values` takes arrays of uint64 of at most 32 bits, or of Python integers."""

    name: str
    values: Callable[..., NDArray]
    width: Callable[..., NDArray | int]  # of the result, from arrays of the operands' widths
    circuit: Callable[..., int]  # (builder, place of the bit, precision, *operands)
    orders: list[list[int]]  # of the operands, those that give different results
    signed: bool = False  # whether the operands are in two's complement
    compares: bool = False  # whether the result's top bit is a comparison

    @property
    def num_operands(self) -> int:
        return len(self.orders[0])


def _padded(word: Word, width: int, signed: bool = False) -> Word:
    return word + [word[-1] if signed else FALSE] * (width - len(word))


def _sum_bit(builder: Builder, place: int, precision: int, a: Word, b: Word, sign: int = 0) -> int:
    """Of a + b; with `sign` of a - b, which is NOT (NOT a + b)."""
    a, b = _padded(a, place + 1), _padded(b, place + 1)
    carry = FALSE
    for low in range(max(0, place - precision), place):
        x, y = a[low] ^ sign, b[low]
        carry = builder.or_(builder.and_(x, y), builder.and_(builder.or_(x, y), carry))
    return builder.xor(builder.xor(a[place], b[place]), carry)


def _signed_sign(builder: Builder, _: int, precision: int, a: Word, b: Word, sign: int = 0) -> int:
    """Whether a + b, or with `sign` a - b, is negative. An inverted top bit makes each unsigned."""
    width = max(len(a), len(b))
    a, b = ([*_padded(word, width, signed=True)[:-1], word[-1] ^ 1] for word in (a, b))
    return _sum_bit(builder, width, precision, a, b, sign) ^ sign ^ 1


def _between(builder: Builder, _: int, precision: int, a: Word, b: Word, c: Word) -> int:
    width = max(len(a), len(b), len(c))
    below, within = (_sum_bit(builder, width, precision, b, bound, sign=1) for bound in (a, c))
    return builder.and_(below ^ 1, within)


def _equal(builder: Builder, _: int, precision: int, a: Word, b: Word) -> int:
    width = max(len(a), len(b))
    differ = list(map(builder.xor, _padded(a, width), _padded(b, width)))
    return builder.any_of(differ[:precision]) ^ 1


def _terms_bit(builder: Builder, place: int, terms: Terms) -> int:
    kept = [(bit, weight) for bit, weight in terms if weight % (2 << place)]
    style = small_styles(builder.has_xor)[0]
    return weighted_sum(builder, kept, place + 1, style, recode=False)[place]


def _rounded(terms_of: Callable[..., Terms]) -> Callable[..., int]:
    """The circuit of a sum of terms, with their weights rounded and a constant for the mean loss.

    The first column dropped is rounded up, and so stands in for those below it, which read the
    same inputs.
    """

    def circuit(builder: Builder, place: int, precision: int, *operands: Word) -> int:
        cut = max(0, place - precision)
        half, terms = 1 << cut >> 1, terms_of(builder, *operands)
        rounded = [(bit, weight + half >> cut) for bit, weight in terms]
        lost = sum(weight for _, weight in terms) - sum(weight << cut for _, weight in rounded)
        constant = lost // 4 + half >> cut  # an AND is 1 on a quarter of the rows
        return _terms_bit(builder, place - cut, [*rounded, (TRUE, constant)])

    return circuit


def _unheard(place: int, precision: int, other: Word) -> int:
    """How many low bits of a factor are in no term that `_rounded` keeps."""
    return max(0, place - precision - len(other))


def _product_bit(
    builder: Builder, place: int, precision: int, a: Word, b: Word, signed: bool
) -> int:
    a_cut, b_cut = _unheard(place, precision, b), _unheard(place, precision, a)
    circuit = _rounded(partial(product_terms, signed=signed))
    return circuit(builder, place - a_cut - b_cut, precision, a[a_cut:], b[b_cut:])


def _square_bit(builder: Builder, place: int, precision: int, a: Word) -> int:
    cut = max(0, _unheard(place, precision, a) - 1)  # its terms are doubled
    circuit = _rounded(partial(folded_square_terms, signed=False))
    return circuit(builder, place - 2 * cut, precision, a[cut:])


def _multiply_add(builder: Builder, a: Word, b: Word, c: Word, sign: int = 1) -> Terms:
    return product_terms(builder, a, b, False) + [(bit, sign << k) for k, bit in enumerate(c)]


def _all_bits(_: Builder, *words: Word) -> Terms:
    return [term for word in words for term in weighted(word, False)]


def _overlap_bit(builder: Builder, place: int, _: int, a: Word, b: Word) -> int:
    return _terms_bit(builder, place, [(both, 1) for both in map(builder.and_, a, b)])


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
    return _terms_bit(builder, place - cut, terms)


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


def _flag(*_: NDArray) -> int:
    return 1


def _with_carry(a: NDArray, b: NDArray) -> NDArray:
    return np.maximum(a, b) + 1


def _is_negative(values: NDArray) -> NDArray:
    return values < 0 if values.dtype == object else values >> 63


ALONE, COMMUTING, ORDERED, IN_ORDER = [[0]], [[0, 1]], [[0, 1], [1, 0]], [[0, 1, 2]]
ANY_ORDER = list(map(list, permutations(range(3))))

OPERATIONS = [
    Operation("sum", np.add, _with_carry, _sum_bit, COMMUTING),
    Operation(
        "difference", np.subtract, _with_carry, partial(_sum_bit, sign=1), ORDERED, compares=True
    ),
    Operation(
        "signed sum",
        lambda a, b: _is_negative(a + b),
        _flag,
        _signed_sign,
        COMMUTING,
        signed=True,
        compares=True,
    ),
    Operation(
        "signed difference",
        lambda a, b: _is_negative(a - b),
        _flag,
        partial(_signed_sign, sign=1),
        ORDERED,
        signed=True,
        compares=True,
    ),
    Operation("equality", np.equal, _flag, _equal, COMMUTING, compares=True),
    Operation(
        "range", lambda a, b, c: (a <= b) & (b < c), _flag, _between, ANY_ORDER, compares=True
    ),
    *(
        Operation(
            name, np.multiply, np.add, partial(_product_bit, signed=signed), COMMUTING, signed
        )
        for name, signed in [("product", False), ("signed product", True)]
    ),
    Operation(
        "dot product",
        lambda a, b: np.bitwise_count(a & b),
        lambda a, b: np.frexp(np.minimum(a, b))[1],
        _overlap_bit,
        COMMUTING,
    ),
    Operation("quotient", _quotient, lambda a, b: a, _quotient_bit, ORDERED),
    Operation("remainder", _remainder, np.minimum, _remainder_bit, ORDERED),
    Operation("square", np.square, lambda a: 2 * a, _square_bit, ALONE),
    Operation("square root", _root, lambda a: (a + 1) // 2, _root_bit, ALONE),
    Operation(
        "sum of three",
        lambda a, b, c: a + b + c,
        lambda a, b, c: _with_carry(_with_carry(a, b), c),
        _rounded(_all_bits),
        IN_ORDER,
    ),
    Operation(
        "product plus a number",
        lambda a, b, c: a * b + c,
        lambda a, b, c: _with_carry(a + b, c),
        _rounded(_multiply_add),
        IN_ORDER,
    ),
    Operation(
        "product less a number",
        lambda a, b, c: a * b - c,
        lambda a, b, c: _with_carry(a + b, c),
        _rounded(partial(_multiply_add, sign=-1)),
        IN_ORDER,
        compares=True,
    ),
]
