"""Yosys's cells for sums, comparisons and shifts, as uses of an adder or a shifter."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from semsynth.backends.proof.cells.word_cells import COMPARISONS, extended
from semsynth.backends.yosys.module import Cell, number
from semsynth.logic.words.adders import Word
from semsynth.logic.words.shared_units import Shift, Sum
from semsynth.netlist import FALSE, TRUE

_SUMS = "$add", "$sub"
_SHIFTS = "$shl", "$sshl", "$shr", "$sshr"
MIN_WIDTH = 4


class Operator(NamedTuple):
    """`places` has, for each bit of the cell's result, its place in the unit's, or None for 0."""

    use: Sum | Shift
    places: list[int | None]


def operator_cells(cells: Sequence[Cell]) -> Iterator[tuple[Cell, dict[str, list]]]:
    """Each with its operands. Those of `a + b + carry` or `a - b - borrow` are A, B and C."""
    sums = {tuple(it["connections"]["Y"]): it for it in cells if it["type"] in _SUMS}
    for cell in cells:
        kind, pins = cell["type"], cell["connections"]
        if kind not in (*_SUMS, *COMPARISONS, *_SHIFTS):
            continue
        operands = {"A": pins["A"], "B": pins["B"]}
        inner = sums.get(tuple(pins["A"])) if kind in _SUMS else None
        if inner and inner["type"] == kind and _adds_a_bit(cell, inner):
            operands = {pin: inner["connections"][pin] for pin in "AB"} | {"C": pins["B"][:1]}
        is_wiring = kind in _SHIFTS and all(isinstance(net, str) for net in pins["B"])
        if max(map(len, operands.values())) >= MIN_WIDTH and not is_wiring:
            yield cell, operands


def _adds_a_bit(cell: Cell, inner: Cell) -> bool:
    is_signed = number(cell, "A_SIGNED") or number(inner, "A_SIGNED")
    is_whole = number(inner, "Y_WIDTH") >= number(cell, "Y_WIDTH")
    return is_whole and not is_signed and set(cell["connections"]["B"][1:]) <= {"0"}


def operator_of(cell: Cell, operands: Mapping[str, Word], used: range) -> Operator:
    """Only the `used` bits of its result need be right."""
    kind, signed = cell["type"], number(cell, "A_SIGNED")
    width = number(cell, "Y_WIDTH")
    if kind in _SHIFTS:
        return _shift(kind, signed, operands, width, used)
    size = used.stop if kind in _SUMS else 1 + max(map(len, operands.values()))
    a, b = (extended(operands[pin], size, signed, FALSE) for pin in "AB")
    carry = operands.get("C", [FALSE])[0]
    if kind != "$add":
        b, carry = [bit ^ 1 for bit in b], carry ^ TRUE
    if kind in _SUMS:
        return Operator(Sum(a, b, carry), [it if it in used else None for it in range(width)])
    # The sign of a - b says a < b, and that of a - b - 1 says a <= b.
    use = Sum(a, b, TRUE * (kind in ("$lt", "$ge")), kind in ("$ge", "$gt"))
    return Operator(use, [size - 1, *[None] * (width - 1)])


def _shift(
    kind: str, signed: int, operands: Mapping[str, Word], width: int, used: range
) -> Operator:
    word = extended(operands["A"], max(len(operands["A"]), width), signed, FALSE)
    fill, distance = word[-1] if kind == "$sshr" and signed else FALSE, list(operands["B"])
    while distance and distance[-1] == FALSE:
        distance.pop()
    is_left = kind.endswith("l")
    order = used[::-1] if is_left else used
    word = word[: used.stop][::-1] if is_left else word[used.start :]
    length = len(used) + (1 << len(distance)) - 1  # of what can reach the result
    word = word[:length]
    while len(word) > len(used) and word[-1] == fill:
        word.pop()
    rotates = len(word) == length < 2 * len(used) and word[len(used) :] == word[: -len(used)]
    use = Shift(word[: len(used)] if rotates else word, distance, fill, rotates)
    return Operator(use, [order.index(it) if it in used else None for it in range(width)])
