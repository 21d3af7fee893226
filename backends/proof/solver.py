"""Circuits in SAT solvers, which keep what they learn from one question to the next."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np

from semsynth.backends.proof.circuit import Circuit
from semsynth.backends.proof.simulation import Point
from semsynth.netlist import FALSE

# Over a gate's pins and then its output: 2k is the k-th of those, and 2k + 1 its inverse.
Clauses = Sequence[Sequence[int]]


class Solver:
    """A whole circuit, in CaDiCaL."""

    def __init__(self, circuit: Circuit, cadical: Any) -> None:
        self._inputs, self._cadical = circuit.inputs, cadical
        cadical.add_clause([-_variable(FALSE)])
        for fanins, literal in circuit.gates.items():
            cadical.append_formula(
                _over(map(_variable, [*fanins, literal]), and_clauses(len(fanins)))
            )

    def can_hold(self, literals: Sequence[int], conflicts: int) -> bool | None:
        """Whether they can all be true at once. None if that takes more than `conflicts`."""
        assumptions = [*map(_variable, literals)]
        verdict = _solved(self._cadical, assumptions, conflicts)
        if verdict is False:
            self._cadical.add_clause([-assumption for assumption in assumptions])
        return verdict

    def point(self) -> Point:
        """The input value behind the last yes."""
        model = set(self._cadical.get_model()[: 1 + len(self._inputs)])
        return np.array([_variable(bit) in model for bit in self._inputs], np.bool_)


@contextmanager
def solving(circuit: Circuit) -> Iterator[Solver]:
    from pysat.solvers import Cadical195

    with Cadical195() as cadical:
        yield Solver(circuit, cadical)


class NearSolver:
    """Some gates of a circuit, in MiniSat, which is quick to start. Any other node is free."""

    def __init__(self) -> None:
        from pysat.solvers import Minisat22

        self._minisat, self.gates, self.num_clauses = Minisat22(), set[int](), 0
        self._variables: dict[int, int] = {}
        self._minisat.add_clause([-self._variable(FALSE)])

    def add_gate(self, node: int, literals: Sequence[int], clauses: Clauses) -> None:
        self.gates.add(node)
        self.num_clauses += len(clauses)
        self._add(literals, clauses)

    def add_equality(self, a: int, b: int) -> None:
        self._add([a, b], and_clauses(1))

    def can_differ(self, a: int, b: int, conflicts: int) -> bool | None:
        """None if that takes more than `conflicts`."""
        for case in (a, b ^ 1), (a ^ 1, b):
            verdict = _solved(self._minisat, [*map(self._variable, case)], conflicts)
            if verdict is not False:
                return verdict
        return False

    def _add(self, literals: Sequence[int], clauses: Clauses) -> None:
        for clause in _over(map(self._variable, literals), clauses):
            self._minisat.add_clause(clause)

    def _variable(self, literal: int) -> int:
        variable = self._variables.setdefault(literal >> 1, 1 + len(self._variables))
        return -variable if literal & 1 else variable


def _solved(solver: Any, assumptions: list[int], conflicts: int) -> bool | None:
    import pysolvers

    solver.conf_budget(conflicts)
    try:
        return solver.solve_limited(assumptions=assumptions)
    except pysolvers.error:  # its way of reporting Ctrl-C
        raise KeyboardInterrupt from None


@lru_cache(64)
def and_clauses(num_pins: int) -> Clauses:
    pins, gate = range(0, 2 * num_pins, 2), 2 * num_pins
    return [[gate, *(pin ^ 1 for pin in pins)], *([gate ^ 1, pin] for pin in pins)]


def _over(variables: Iterable[int], clauses: Clauses) -> list[list[int]]:
    signed = [it for plain in variables for it in (plain, -plain)]
    return [[signed[it] for it in clause] for clause in clauses]


def _variable(literal: int) -> int:
    """A literal as SAT solvers write it: variables count from 1, and a sign inverts."""
    return -(literal // 2 + 1) if literal & 1 else literal // 2 + 1
