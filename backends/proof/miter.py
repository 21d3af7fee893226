"""Searches a wide circuit for an input value on which a fault, one of its literals, is true.

Equal parities are merged first, and random values find most faults. Then each round sweeps with
more effort than the last, gives the open faults to a solver for a moment, simulates those with few
inputs, and probes for a rare one. What remains is split by fault and then by case.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import reduce
from operator import or_

import numpy as np

from semsynth.backends.proof.circuit import Circuit
from semsynth.backends.proof.limit import TimeLimit
from semsynth.backends.proof.parities import with_parities_merged
from semsynth.backends.proof.probing import probed
from semsynth.backends.proof.simulation import Point, all_values, random_values, where_any
from semsynth.backends.proof.solver import solving
from semsynth.backends.proof.sweeping import swept
from semsynth.netlist import FALSE

SIMULATION = "exhaustive simulation of the netlist that Yosys read back"
YOSYS_SAT = "Yosys SAT"
SPLIT_SAT = "SAT, split by output and case, on the netlist that Yosys read back"

# For each round: a sweep's conflicts for a pair of nodes, gates times rows to simulate (2**36 take
# a second or two), and pairs to probe. Fewer conflicts are slower: each pair that stays apart
# makes all those after it hard.
ROUNDS = (1_000, 1 << 36, 32), (10_000, 1 << 39, 256), (100_000, 1 << 42, 2048)
SOON_SECONDS, SOON_SECONDS_PER_GATE = 5.0, 1e-4
QUICK_CONFLICTS, CONFLICTS_PER_CASE = 1_000, 20_000


class Miter:
    """`faults` are those still open, and `method` names the last step that was taken.

    It `is_slow` if a sweep has run out of time.
    """

    def __init__(self, circuit: Circuit, faults: Iterable[int], budget: TimeLimit) -> None:
        self.method, self.budget = YOSYS_SAT, budget
        self._point: Point | None = None
        self._rounds, self.is_slow = list(ROUNDS), False
        self._keep(circuit, faults)
        self._keep(*with_parities_merged(self.circuit, self.faults))

    def counterexample(self) -> Point | None:
        while self._rounds and not self._is_settled_in_a_round(self.budget.left / 2):
            pass
        if self._is_open:
            self._solve(CONFLICTS_PER_CASE, may_split=True)
        return self._point

    def is_settled_soon(self) -> bool:
        """By a round whose time grows with the circuit."""
        seconds = SOON_SECONDS + SOON_SECONDS_PER_GATE * self.circuit.num_nodes
        return self._is_settled_in_a_round(min(seconds, self.budget.left))

    def _is_settled_in_a_round(self, seconds: float) -> bool:
        """`seconds` is the most that the sweep may take."""
        conflicts, work, num_pairs = self._rounds.pop(0)
        self.budget.report(0)
        if self._is_open:
            self._point = where_any(self.circuit, self.faults, random_values(self.circuit))
        if self._is_open:
            if result := swept(self.circuit, self.faults, conflicts, seconds):
                self.method = YOSYS_SAT
                self._keep(*result)
            self.is_slow |= not result
        if self._is_open:
            self._solve(QUICK_CONFLICTS, may_split=False)
        if self._is_open:
            self._simulate(work)
        if self._is_open:
            self._point = probed(self.circuit, self.faults, num_pairs, self.budget)
        return not self._is_open

    @property
    def _is_open(self) -> bool:
        return bool(self.faults) and self._point is None

    def _keep(self, circuit: Circuit, faults: Iterable[int]) -> None:
        left = [fault for fault in dict.fromkeys(faults) if fault != FALSE]
        self.circuit, self.faults = circuit.cone(left)

    def _simulate(self, work: int) -> None:
        """Exhaustively, for each set of faults whose inputs are few enough."""
        circuit, left = self.circuit, list[int]()
        for support, faults in sorted(self._by_support(), key=lambda it: len(it[0])):
            if len(circuit.gates) << len(support) > 64 * work:
                left += faults
                continue
            cone, copies = circuit.cone(faults, support)
            if (cost := cone.num_nodes << len(support)) > work:
                left += faults
                continue
            self.method, work = SIMULATION, work - cost
            if (point := where_any(cone, copies, all_values(cone, self.budget))) is not None:
                self._point = np.zeros(len(circuit.inputs), np.bool_)
                self._point[support] = point
                return
        self._keep(circuit, left)

    def _by_support(self) -> Iterator[tuple[list[int], list[int]]]:
        """(inputs, faults that depend on no others)."""
        places = range(len(self.circuit.inputs))
        supports = [0, *(1 << place for place in places)]
        for fanins in self.circuit.gates:
            supports.append(reduce(or_, [supports[pin >> 1] for pin in fanins]))
        groups: dict[int, list[int]] = {}
        for fault in sorted(self.faults, key=lambda it: -supports[it >> 1].bit_count()):
            own = supports[fault >> 1]
            near = (it for it in groups if own | it == it and (it ^ own).bit_count() < 3)
            groups.setdefault(next(near, own), []).append(fault)
        for support, faults in groups.items():
            yield [place for place in places if support >> place & 1], faults

    def _solve(self, conflicts: int, *, may_split: bool) -> None:
        """Unless it may split, it stops at the first fault that takes more than `conflicts`."""
        self.method, circuit, faults = SPLIT_SAT, self.circuit, self.faults
        fanouts = Counter(pin & ~1 for fanins in circuit.gates for pin in fanins)
        splits = sorted(circuit.inputs, key=lambda bit: -fanouts[bit])
        done, cases = 0.0, [[fault] for fault in reversed(faults)]
        with solving(circuit) as solver:
            while cases:
                self.budget.report(done / len(faults) * may_split)
                case = cases.pop()
                verdict = solver.can_hold(case, conflicts)
                if verdict:
                    self._point = solver.point()
                    return
                if verdict is not None:
                    done += 0.5 ** (len(case) - 1)
                elif may_split:
                    split = splits[len(case) - 1]
                    cases += [*case, split], [*case, split ^ 1]
                else:
                    self._keep(circuit, faults[-1 - len(cases) :])
                    return
        self.faults = []
