"""The functions at a program's nodes, each a truth table as in `Netlist`: AND is 0b1000."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from semsynth.netlist import AND, XOR, Builder

OR, NAND, NOR, XNOR = 0b1110, 0b0111, 0b0001, 0b1001
MUX = 0b1101_1000  # of (select, if one, if zero)
BASIC = (AND, OR, NAND, NOR)
_ANDS = (*BASIC, 0b0010, 0b0100, 0b1101, 0b1011)


class FunctionSet(NamedTuple):
    arity: int
    functions: tuple[int, ...]
    free_inverters: bool = False  # whether a leaf may be inverted without a node


FUNCTION_SETS = {
    "basic": FunctionSet(2, BASIC),
    "two-input": FunctionSet(2, tuple(range(16))),
    "three-input": FunctionSet(3, tuple(range(256))),
    "aig": FunctionSet(2, _ANDS, free_inverters=True),
    "xaig": FunctionSet(2, (*_ANDS, XOR, XNOR), free_inverters=True),
}


@cache
def cofactors(function: int, arity: int) -> tuple[int, int]:
    """The function with its last operand at 0, and at 1."""
    half = 1 << arity - 1
    return function & (1 << half) - 1, function >> half


def evaluate(function: int, operands: Sequence[int], ones: int) -> int:
    """The semantics of a node, from those of its operands and of the constant 1."""
    if len(operands) == 1:
        return operands[0] ^ ones if function == 0b01 else (0, 0, operands[0], ones)[function]
    low, high = cofactors(function, len(operands))
    *rest, last = operands
    return evaluate(low, rest, ones) ^ last & evaluate(low ^ high, rest, ones)


def build(builder: Builder, function: int, literals: Sequence[int]) -> int:
    """The literal of a node's gates: at most one gate for two operands."""
    if not literals:
        return function
    if function == MUX and len(literals) == 3:
        return builder.mux(*literals)
    *rest, last = literals
    if_zero, if_one = (build(builder, half, rest) for half in cofactors(function, len(literals)))
    return builder.mux(last, if_one, if_zero)
