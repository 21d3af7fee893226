"""A LUT as few gates, since sweeping slows with every node that the other side does not have.

The table is split on the pin that leaves its cofactors with the fewest pins. A function and its
inverse share their gates, which finds the XORs of arithmetic.
"""

from collections.abc import Sequence
from functools import lru_cache

from semsynth.backends.proof.circuit import Circuit
from semsynth.netlist import FALSE
from semsynth.netlist.truth import all_ones, depends_on, pin_tables

MAX_PINS = 6
_ONES, _PINS = all_ones(MAX_PINS), pin_tables(MAX_PINS)


def looked_up(circuit: Circuit, table: int, pins: Sequence[int]) -> int:
    """Bit k of `table` is the value where the pins spell k, the first being the low bit."""
    plan, output = _plan(table & all_ones(len(pins)), len(pins))
    return circuit.include(plan, pins)[output]


@lru_cache(1 << 16)
def clauses_of(table: int, num_pins: int) -> list[tuple[int, ...]]:
    """A LUT in CNF, without inner nodes. Its pins and then its output are literals 0, 2, ..."""
    on = (table & all_ones(num_pins)) * (_ONES // all_ones(num_pins))
    return [
        (2 * num_pins ^ is_off, *(literal ^ 1 for literal in cube))
        for is_off, rows in enumerate([on, on ^ _ONES])
        for cube in _cover(rows, rows, num_pins)[0]
    ]


@lru_cache(1 << 16)
def _cover(least: int, most: int, num_pins: int) -> tuple[list[tuple[int, ...]], int]:
    """Minato and Morreale's irredundant cubes between two tables, and the table of their sum."""
    if not least or most == _ONES:
        return ([()], _ONES) if least else ([], 0)
    pin = num_pins - 1
    (least0, least1), (most0, most1) = _cofactors(least, pin), _cofactors(most, pin)
    cubes0, sum0 = _cover(least0 & ~most1, most0, pin)
    cubes1, sum1 = _cover(least1 & ~most0, most1, pin)
    cubes, rest = _cover(least0 & ~sum0 | least1 & ~sum1, most0 & most1, pin)
    cubes = [*((*it, 2 * pin + 1) for it in cubes0), *((*it, 2 * pin) for it in cubes1), *cubes]
    return cubes, sum0 & ~_PINS[pin] | sum1 & _PINS[pin] | rest


@lru_cache(1 << 16)
def _plan(table: int, num_pins: int) -> tuple[Circuit, int]:
    plan, built = Circuit(num_pins), {0: FALSE}

    def literal(table: int) -> int:
        if table & 1:
            return literal(table ^ _ONES) ^ 1
        if table not in built:
            pin = min(_support(table), key=lambda pin: _pins_left(*_cofactors(table, pin)))
            if_zero, if_one = map(literal, _cofactors(table, pin))
            built[table] = _multiplexer(plan, plan.inputs[pin], if_one, if_zero)
        return built[table]

    return plan, literal(table * (_ONES // all_ones(num_pins)))


def _multiplexer(circuit: Circuit, select: int, if_one: int, if_zero: int) -> int:
    """`if_zero` is never the constant 1."""
    if if_one ^ 1 == FALSE:
        return circuit.any([select, if_zero])
    return circuit.any([circuit.all([select, if_one]), circuit.all([select ^ 1, if_zero])])


def _cofactors(table: int, pin: int) -> tuple[int, int]:
    low, high = table & ~_PINS[pin], table & _PINS[pin]
    return low | low << (1 << pin), high | high >> (1 << pin)


def _pins_left(low: int, high: int) -> int:
    return len(_support(low)) + (low != high ^ _ONES) * len(_support(high))


@lru_cache(1 << 16)
def _support(table: int) -> list[int]:
    return [pin for pin in range(MAX_PINS) if depends_on(table, pin, MAX_PINS)]
