"""Proves a circuit right by way of stepping stones, if it shares too little with its reference.

The stones are forms that a search went through. They are only hints: each is proven against an
earlier one, so a wrong stone costs time and changes no verdict. A sweep may leap over many at once.
Where sweeps are slow, as in multipliers, each stone is merged into the one before it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

from semsynth.backends.proof.cells.ternary import Value
from semsynth.backends.proof.circuit import Circuit
from semsynth.backends.proof.limit import TimeLimit
from semsynth.backends.proof.loose_words import Sets
from semsynth.backends.proof.merging import QUICK, THOROUGH, Older, add_merged
from semsynth.backends.proof.miter import Miter
from semsynth.backends.proof.model import add_netlist
from semsynth.base.children import usable_cores
from semsynth.base.processes import Processes
from semsynth.netlist import TRUE, Netlist

MAX_SLOW_SWEEPS = 2  # that run out of time, before all else is merged
MAX_WORKERS, MIN_WORKERS_GATES = 8, 20_000  # in all steps, for a process to be worth starting


def holds_step_by_step(
    wanted: Sequence[Sets],
    circuit: Circuit,
    outputs: Sequence[Value],
    stones: Sequence[Netlist],
    budget: TimeLimit,
) -> bool:
    """Whether the first stone is as wanted, each is as the one before, and so are the outputs."""
    cares = [TRUE if off == on ^ 1 else circuit.any([off, on]) for off, on in wanted]
    judge = _Judge(*circuit.cone(cares), replace(budget, progress=None))
    pairs = [(stones[at], stones[at + 1]) for at in _short_steps(stones, judge, budget)]
    ends = [(stones[0], [(on, off ^ 1) for off, on in wanted]), (stones[-1], outputs)]
    steps = [(*circuit.cone([*chain(*values)]), stone) for stone, values in ends]
    is_long = sum(new.size for _, new in pairs) >= MIN_WORKERS_GATES
    workers = Processes(min(MAX_WORKERS, usable_cores())) if is_long else None
    try:
        agreed = (workers.map if workers else map)(judge.follows, pairs)
        if not all(judge.fits_logic(*step) for step in steps):
            return False
        for done, agrees in enumerate(agreed):
            budget.report(done / len(pairs))
            if not agrees:
                return False
        return True
    finally:
        if workers:
            workers.kill()


def _short_steps(stones: Sequence[Netlist], judge: "_Judge", budget: TimeLimit) -> list[int]:
    """The places of the stones from which no sweep gets to the next. Leaps that fail are halved."""
    leaps, left, num_slow = [(0, len(stones) - 1)] * (len(stones) > 1), list[int](), 0
    while leaps:
        first, last = leaps.pop()
        budget.report(first / len(stones))
        if num_slow < MAX_SLOW_SWEEPS:
            miter = judge.miter_of(stones[first], stones[last])
            if miter.is_settled_soon() and miter.counterexample() is None:
                continue
            num_slow += miter.is_slow
        middle = (first + last) // 2
        if middle == first:
            left.append(first)
        else:
            leaps += (middle, last), (first, middle)
    return left


@dataclass(frozen=True)
class _Judge:
    """Compares circuits where their outputs matter: that is, where `cares` of `care` are true."""

    care: Circuit
    cares: list[int]
    budget: TimeLimit

    def miter_of(self, old: Netlist, new: Netlist) -> Miter:
        both = Circuit(old.num_inputs)
        values = [(it, it) for it in add_netlist(old, both)[1]]
        return Miter(both, self._faults(both, add_netlist(new, both)[1], values), self.budget)

    def follows(self, pair: tuple[Netlist, Netlist]) -> bool:
        old = Older.of(pair[0])
        return self._agrees(pair[1], old, [(it, it) for it in old.outputs])

    def fits_logic(self, circuit: Circuit, rails: list[int], stone: Netlist) -> bool:
        values = list(zip(rails[::2], rails[1::2], strict=True))
        old = Older(circuit, range(0, 2 * circuit.num_nodes, 2), outputs=rails[::2])
        return self._agrees(stone, old, values)

    def _agrees(self, stone: Netlist, old: Older, values: Sequence[Value]) -> bool:
        for effort in QUICK, THOROUGH:
            both = old.circuit.copy()
            new = add_merged(stone, old._replace(circuit=both), self.budget, effort)
            faults = self._faults(both, new, values)
            if not faults or set(self.cares) != {TRUE}:  # then they may rightly differ
                break
        return Miter(both, faults, self.budget).counterexample() is None

    def _faults(self, both: Circuit, new: list[int], values: Sequence[Value]) -> list[int]:
        matters = both.include(self.care, both.inputs)
        return [
            both.all([matters[where], both.parity([literal, it])])
            for where, literal, value in zip(self.cares, new, values, strict=True)
            for it in value
            if it != literal
        ]
