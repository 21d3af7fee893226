"""Adds a netlist to a circuit, and merges each of its nodes into an equal one that is there.

This is SAT sweeping for two circuits that differ only locally. Random simulation proposes a twin,
and a solver is told only the gates nearest to the pair, and more of them if those are not enough.
Unlike a general sweep, it spends nothing on the nodes within a LUT, or within the first circuit.
"""

import random
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import islice, product
from operator import and_
from typing import NamedTuple

from semsynth.backends.proof.circuit import Circuit
from semsynth.backends.proof.limit import TimeLimit
from semsynth.backends.proof.lookup import looked_up
from semsynth.backends.proof.model import add_netlist
from semsynth.backends.proof.solver import NearSolver
from semsynth.netlist import Netlist
from semsynth.netlist.netlist import Scope

NUM_ROWS = 8192
MAX_TOLD = 15_000  # gates; a solver that knows more is slower than a new one
CONFLICTS = 3000
_ALL_ROWS = (1 << NUM_ROWS) - 1


class Effort(NamedTuple):
    max_twins: int  # a node with more is like them by chance
    reaches: Sequence[tuple[int, int]]  # for each try, the shared nodes and all the gates told
    max_misses: int  # after so many, the circuits are too far apart for any but the first reach


QUICK = Effort(4, [(0, 400), (30, 1500), (200, 5000), (1200, 20_000)], 100)
THOROUGH = Effort(12, [*QUICK.reaches, (5000, 50_000)], 400)


class Older(NamedTuple):
    """A circuit, with the literals among which twins are looked for.

    If those are a netlist's nodes, its `scopes` say which gates show each to be equal to its twin.
    """

    circuit: Circuit
    twins: Sequence[int]
    scopes: Sequence[Scope] = ()


def add_merged(
    netlist: Netlist, older: Older, budget: TimeLimit, effort: Effort = QUICK
) -> list[int]:
    """Returns the literal of each output."""
    return add_netlist(netlist, older.circuit, _Merger(older, effort, budget).add)[1]


class _Merger:
    def __init__(self, older: Older, effort: Effort, budget: TimeLimit) -> None:
        (circuit, twins, scopes), rng = older, random.Random(0)
        self._circuit, self._solver, self._effort = circuit, NearSolver(), effort
        self._budget, self._nodes = budget, [literal >> 1 for literal in twins]
        self._scopes = {self._nodes[node]: it for it in scopes for node in it.window}
        self._last_scope: Scope | None = None
        self._values = [0, *(rng.getrandbits(NUM_ROWS) for _ in circuit.inputs)]
        self._fanins: list[tuple[int, ...]] = [()] * len(self._values)
        self._simulate_new_gates()
        self._num_old, self._num_misses = circuit.num_nodes, 0
        self._shared = set[int]()  # the old nodes that the netlist has too
        self._twins = defaultdict[int, list[int]](list)
        for node in sorted({*self._nodes} - {0}):
            literal = 2 * node | self._values[node] & 1
            self._twins[hash(self._value(literal))].append(literal)

    def add(self, table: int, pins: list[int]) -> int:
        self._budget.report(0)
        literal = looked_up(self._circuit, table, pins)
        self._simulate_new_gates()
        if literal >> 1 >= self._num_old:
            sign = self._value(literal) & 1
            twins = self._twins.get(hash(self._value(literal ^ sign)), [])
            if len(twins) <= self._effort.max_twins:
                literal = self._proven_twin(literal ^ sign, twins) ^ sign
        if literal >> 1 < self._num_old:
            self._shared.add(literal >> 1)
        return literal

    def _value(self, literal: int) -> int:
        return self._values[literal >> 1] ^ _ALL_ROWS * (literal & 1)

    def _simulate_new_gates(self) -> None:
        count = self._circuit.num_nodes - len(self._values)
        for fanins in reversed(list(islice(reversed(self._circuit.gates), count))):
            self._fanins.append(fanins)
            self._values.append(reduce(and_, map(self._value, fanins)))

    def _proven_twin(self, literal: int, twins: list[int]) -> int:
        """The literal itself, if none is proven equal."""
        for twin in self._tries(literal, twins):
            if self._solver.can_differ(literal, twin, CONFLICTS) is False:
                return twin
        self._num_misses += bool(twins)
        return literal

    def _tries(self, literal: int, twins: list[int]) -> Iterator[int]:
        """Twins, each after the solver has been told more about it."""
        _, (nearest, *further), max_misses = self._effort
        scopes = [self._scopes.get(twin >> 1) for twin in twins]
        is_in_scope = any(it and it is self._last_scope for it in scopes)
        if len(self._solver.gates) > MAX_TOLD and scopes and not is_in_scope:
            self._solver, self._last_scope = NearSolver(), None
        for twin in twins:
            self._tell([literal >> 1, twin >> 1], *nearest)
            yield twin
        for twin, scope in zip(twins, scopes, strict=True):
            if scope and scope is not self._last_scope:
                self._tell_scope(scope)
                yield twin
        is_hopeless = self._num_misses >= max_misses or (self._scopes and self._effort is QUICK)
        for reach, twin in product([] if is_hopeless else further, twins):
            self._tell([literal >> 1, twin >> 1], *reach)
            yield twin

    def _tell_scope(self, scope: Scope) -> None:
        waiting = [self._nodes[node] for node in (*scope.window, *scope.feed.tolist())]
        seen, self._last_scope = set(self._nodes), scope
        while waiting:
            self._solver.add_gate(node := waiting.pop(), self._fanins[node])
            waiting += (inner := {pin >> 1 for pin in self._fanins[node]} - seen)
            seen |= inner

    def _tell(self, roots: list[int], max_shared: int, max_gates: int) -> None:
        """The gates back to the nodes that both sides share, and then some of those."""
        own, shared, seen = deque(roots), deque[int](), set(roots)
        for _ in range(max_gates):
            if not own and not (shared and max_shared):
                return
            max_shared -= not own
            node = (own or shared).popleft()
            self._solver.add_gate(node, self._fanins[node])
            for pin in self._fanins[node]:
                if pin >> 1 not in seen:
                    seen.add(pin >> 1)
                    (shared if pin >> 1 in self._shared else own).append(pin >> 1)
