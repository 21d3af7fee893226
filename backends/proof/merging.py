"""Adds a netlist to a circuit, and merges each of its nodes into an equal one that is there.

This is SAT sweeping for two circuits that differ only locally. Random simulation proposes a twin,
and a solver is told only the gates nearest to the pair, and more of them if those are not enough.
Unlike a general sweep, it spends nothing on the nodes within a LUT, or within the first circuit.
"""

import random
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import islice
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
        self._equals = dict[int, int]()  # old nodes, and old literals that stand in for them
        self._twins = defaultdict[int, list[int]](list)
        for node in sorted({*self._nodes} - {0}):
            literal = 2 * node | self._values[node] & 1
            self._twins[hash(self._value(literal))].append(literal)

    def add(self, table: int, pins: list[int]) -> int:
        self._budget.report(0)
        literal = looked_up(self._circuit, table, pins)
        self._simulate_new_gates()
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
        """The literal itself, if none is proven equal. Any of them may be the one that is read."""
        is_old = literal >> 1 < self._num_old
        equal = [literal] * is_old
        for twin in (it for it in twins if it != literal):
            tries = self._tries(literal, twin, is_needed=not equal)
            if any(self._solver.can_differ(literal, twin, CONFLICTS) is False for _ in tries):
                equal.append(twin)
        for other in equal[1:]:
            self._equals[other >> 1] = equal[0] ^ other & 1
            self._shared.add(other >> 1)
        self._num_misses += bool(twins and not equal)
        return equal[0] if equal else literal

    def _tries(self, literal: int, twin: int, *, is_needed: bool) -> Iterator[None]:
        """Each tells the solver more about the pair."""
        _, (nearest, *further), max_misses = self._effort
        scope, pair = self._scopes.get(twin >> 1), [literal >> 1, twin >> 1]
        if len(self._solver.gates) > MAX_TOLD and not (scope and scope is self._last_scope):
            self._solver, self._last_scope = NearSolver(), None
        self._tell(pair, *nearest)
        yield
        if scope:
            self._tell_scope(scope)
            self._tell(pair[:1], 0, MAX_TOLD)
            yield
        for reach in further if is_needed and self._num_misses < max_misses else ():
            self._tell(pair, *reach)
            yield

    def _tell_gate(self, node: int) -> None:
        self._solver.add_gate(node, self._fanins[node])
        for pin in self._fanins[node] if self._equals else ():
            if pin >> 1 in self._equals:
                self._solver.add_equality(pin & ~1, self._equals[pin >> 1])

    def _tell_scope(self, scope: Scope) -> None:
        if scope is self._last_scope:
            return
        waiting = [self._nodes[node] for node in (*scope.window, *scope.feed.tolist())]
        seen, self._last_scope = set(self._nodes), scope
        while waiting:
            self._tell_gate(node := waiting.pop())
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
            self._tell_gate(node)
            for pin in self._fanins[node]:
                if pin >> 1 not in seen:
                    seen.add(pin >> 1)
                    (shared if pin >> 1 in self._shared else own).append(pin >> 1)
