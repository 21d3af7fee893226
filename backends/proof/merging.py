"""Adds a netlist to a circuit, and merges each of its nodes into an equal one that is there.

This is SAT sweeping for two circuits that differ only locally. Random simulation proposes a twin,
and a solver is told only the gates nearest to the pair, and more of them if those are not enough.
Unlike a general sweep, it spends nothing on the nodes within the first circuit, and the solver
knows a LUT by its table, without the nodes within it.
"""

import random
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import partial, reduce
from itertools import islice
from operator import and_
from typing import NamedTuple

from semsynth.backends.proof.circuit import Circuit
from semsynth.backends.proof.limit import TimeLimit
from semsynth.backends.proof.lookup import clauses_of, looked_up
from semsynth.backends.proof.model import add_netlist
from semsynth.backends.proof.solver import Clauses, NearSolver, and_clauses
from semsynth.netlist import Netlist
from semsynth.netlist.netlist import Scope

NUM_ROWS = 8192
MAX_TOLD = 45_000  # clauses; a solver that knows more is slower than a new one
MAX_KEPT = 2_000_000  # clauses, in the solvers of scopes that may be needed again
MAX_TWINS = 12  # a node with more is like them by chance
CONFLICTS = 3000
_ALL_ROWS = (1 << NUM_ROWS) - 1


class Effort(NamedTuple):
    reaches: Sequence[tuple[int, int]]  # for each try, the shared nodes and all the clauses told
    max_misses: int  # after so many, the circuits are too far apart for any but the first reach


QUICK = Effort([(0, 1200), (30, 4500), (200, 15_000), (1200, 60_000)], 100)
THOROUGH = Effort([*QUICK.reaches, (5000, 150_000)], 400)


class _Definition(NamedTuple):
    literals: Sequence[int]  # of a node's pins, and then its own
    clauses: Clauses


Luts = dict[int, _Definition]  # by node


class Older(NamedTuple):
    """A circuit, with the literals among which twins are looked for.

    If those are a netlist's nodes, its `scopes` say which gates show each to be equal to its twin.
    """

    circuit: Circuit
    twins: Sequence[int]
    scopes: Sequence[Scope] = ()
    luts: Luts | None = None
    outputs: Sequence[int] = ()  # each is preferred to a literal that is found equal to it

    @classmethod
    def of(cls, netlist: Netlist) -> "Older":
        circuit, luts = Circuit(netlist.num_inputs), Luts()
        nodes, outputs = add_netlist(netlist, circuit, partial(_add_lut, circuit, luts))
        return cls(circuit, nodes, netlist.scopes, luts, outputs)


def add_merged(
    netlist: Netlist, older: Older, budget: TimeLimit, effort: Effort = QUICK
) -> list[int]:
    """Returns the literal of each output."""
    merger = _Merger(older, effort, budget)
    outputs = add_netlist(netlist, older.circuit, merger.add)[1]
    for place, old in enumerate(older.outputs):
        if merger.stand_in(old) == outputs[place]:
            outputs[place] = old
    return outputs


def _add_lut(circuit: Circuit, luts: Luts, table: int, pins: list[int]) -> int:
    first_new, literal = circuit.num_nodes, looked_up(circuit, table, pins)
    if literal >> 1 >= first_new:
        luts[literal >> 1] = _Definition([*pins, literal], clauses_of(table, len(pins)))
    return literal


class _Merger:
    def __init__(self, older: Older, effort: Effort, budget: TimeLimit) -> None:
        (circuit, twins, scopes, luts, _), rng = older, random.Random(0)
        self._luts = dict(luts or {})
        self._circuit, self._solver, self._effort = circuit, NearSolver(), effort
        self._budget, self._nodes = budget, [literal >> 1 for literal in twins]
        self._scopes = {self._nodes[node]: it for it in scopes for node in it.window}
        self._scope_solvers: dict[range, NearSolver] = {}  # the last that was used is last
        self._values = [0, *(rng.getrandbits(NUM_ROWS) for _ in circuit.inputs)]
        self._fanins: list[tuple[int, ...]] = [()] * len(self._values)
        self._simulate_new_gates()
        self._num_old, self._num_misses = circuit.num_nodes, 0
        self._shared = set[int]()  # the old nodes that the netlist has too
        self._equals = dict[int, int]()  # old nodes, and old literals that stand in for them
        self._twins = defaultdict[int, list[int]](list)
        for node in sorted({*self._nodes} - {0}):
            literal = 2 * node | self._values[node] & 1
            self._twins[hash(self._value(literal))].append(literal)

    def add(self, table: int, pins: list[int]) -> int:
        self._budget.report(0)
        literal = _add_lut(self._circuit, self._luts, table, pins)
        self._simulate_new_gates()
        sign = self._value(literal) & 1
        twins = self._twins.get(hash(self._value(literal ^ sign)), [])
        if len(twins) <= MAX_TWINS:
            literal = self._proven_twin(literal ^ sign, twins) ^ sign
        if literal >> 1 < self._num_old:
            self._shared.add(literal >> 1)
        return literal

    def stand_in(self, literal: int) -> int:
        return self._equals.get(literal >> 1, literal & ~1) ^ literal & 1

    def _value(self, literal: int) -> int:
        return self._values[literal >> 1] ^ _ALL_ROWS * (literal & 1)

    def _simulate_new_gates(self) -> None:
        count = self._circuit.num_nodes - len(self._values)
        for fanins in reversed(list(islice(reversed(self._circuit.gates), count))):
            self._fanins.append(fanins)
            self._values.append(reduce(and_, map(self._value, fanins)))

    def _proven_twin(self, literal: int, twins: list[int]) -> int:
        """The literal itself, if none is proven equal. Any of them may be the one that is read."""
        is_old = literal >> 1 < self._num_old
        equal = [literal] * is_old
        for twin in (it for it in twins if it != literal):
            tries = self._tries(literal, twin, is_needed=not equal)
            if any(solver.can_differ(literal, twin, CONFLICTS) is False for solver in tries):
                equal.append(twin)
        for other in equal[1:]:
            self._equals[other >> 1] = equal[0] ^ other & 1
            self._shared.add(other >> 1)
        self._num_misses += bool(twins and not equal)
        return equal[0] if equal else literal

    def _tries(self, literal: int, twin: int, *, is_needed: bool) -> Iterator[NearSolver]:
        """Solvers that know more and more about the pair."""
        (nearest, *further), max_misses = self._effort
        scope, pair = self._scopes.get(twin >> 1), [literal >> 1, twin >> 1]
        if self._solver.num_clauses > MAX_TOLD:
            self._solver = NearSolver()
        yield self._tell(self._solver, pair, *nearest)
        if scope:
            yield self._tell(self._solver_of(scope), pair[:1], 0, MAX_TOLD)
        for reach in further if is_needed and self._num_misses < max_misses else ():
            yield self._tell(self._solver, pair, *reach)

    def _tell_gate(self, solver: NearSolver, node: int) -> tuple[Sequence[int], int]:
        """Returns its pins, and the number of its clauses."""
        if not (fanins := self._fanins[node]):
            return (), 0
        literals, clauses = self._luts.get(node) or ([*fanins, 2 * node], and_clauses(len(fanins)))
        if node not in solver.gates:
            solver.add_gate(node, literals, clauses)
        for pin in literals[:-1] if self._equals else ():
            if pin >> 1 in self._equals:
                solver.add_equality(pin & ~1, self._equals[pin >> 1])
        return literals[:-1], len(clauses)

    def _solver_of(self, scope: Scope) -> NearSolver:
        """The netlist has its own order, so it comes back to a scope again and again."""
        kept = self._scope_solvers
        if not (solver := kept.pop(scope.window, None)):
            while sum(it.num_clauses for it in kept.values()) > MAX_KEPT:
                del kept[next(iter(kept))]
            solver, seen = NearSolver(), set(self._nodes)
            waiting = [self._nodes[node] for node in (*scope.window, *scope.feed.tolist())]
            while waiting:
                pins, _ = self._tell_gate(solver, waiting.pop())
                waiting += (inner := {pin >> 1 for pin in pins} - seen)
                seen |= inner
        kept[scope.window] = solver
        return solver

    def _tell(
        self, solver: NearSolver, roots: list[int], max_shared: int, max_clauses: int
    ) -> NearSolver:
        """The gates back to the nodes that both sides share, and then some of those."""
        own, shared, seen = deque(roots), deque[int](), set(roots)
        while max_clauses > 0 and (own or (shared and max_shared)):
            max_shared -= not own
            pins, num_clauses = self._tell_gate(solver, (own or shared).popleft())
            max_clauses -= num_clauses
            for pin in pins:
                if pin >> 1 not in seen:
                    seen.add(pin >> 1)
                    (shared if pin >> 1 in self._shared else own).append(pin >> 1)
        return solver
