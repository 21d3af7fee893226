"""Cuts one clock's logic out of a design, as a combinational problem.

What stays behind is fixed: boxes, carry chains, and all that `domains` protects. A path through
fixed gates leaves the cut at an output and comes back at an input. That input arrives later than
that output is required, so a circuit that is in time cannot close a loop.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from semsynth.anneal.care import Care
from semsynth.backends.proof.designs.equivalence import Invariant
from semsynth.backends.yosys.module import Net
from semsynth.backends.yosys.primitives import INVERTER, LUT, Gate, Level
from semsynth.backends.yosys.wiring import Wiring
from semsynth.base.bits import Ints
from semsynth.design import timing
from semsynth.design.domains import Domain, domains_of, kept_cells
from semsynth.design.logic import GateLogic, as_luts
from semsynth.design.structures import structures
from semsynth.design.timing import Constraints, Times
from semsynth.netlist import Netlist
from semsynth.netlist.basis import Basis

FAR = 1 << 12  # levels, which stand for any number


@dataclass(frozen=True, eq=False)
class Cut:
    """`gates` lie between the nets `inputs` and `outputs`. Times count from the first input."""

    design: Wiring
    gates: dict[Net, Gate]
    inputs: list[Net]
    outputs: list[Net]
    arrivals: Ints
    required: Ints
    guards: list[list[tuple[Level, ...]]]  # an output matters where all of any one set are active
    invariants: Sequence[Invariant]

    def as_gates(self, basis: Basis) -> Netlist:
        logic = GateLogic(self.gates, self.inputs, basis)
        return logic.builder.finish(map(logic.literal, self.outputs))

    def as_luts(self, num_pins: int) -> Netlist:
        return as_luts(self.gates, self.inputs, self.outputs, num_pins)

    @cached_property
    def care(self) -> Care:
        logic = GateLogic(self.gates, self.inputs)
        builder = logic.builder
        holding = [(it, logic.holds(self.design, it)) for it in self.invariants]
        readers, exact = defaultdict(set), _read_by_fixed(self.design, self.gates)
        for pin in self.design.sinks:
            readers[pin.net].add(pin.cell)
        matters = []
        for net, guards in zip(self.outputs, self.guards, strict=True):
            is_used = builder.any_of(builder.all_of(map(logic.is_active, it)) for it in guards)
            legal = [holds for it, holds in holding if all(map(it.applies_to, readers[net]))]
            matters.append(builder.all_of([is_used, *legal * (net not in exact)]))
        return Care(circuit=builder.finish(matters))


def free_domains(design: Wiring) -> list[Domain]:
    """Those with gates that may change. Logic between ports goes with a design's only clock."""
    domains = domains_of(design)
    found = list(dict.fromkeys(domains[net] for net in design.gates if net in domains))
    clocks = {*domains.values()} - {None}
    return found if len(clocks) != 1 else [*clocks][: len(found)]


class Cutter:
    """Makes cuts of one domain. `free` has the gates that may change, `loose` the structures."""

    def __init__(
        self,
        design: Wiring,
        domain: Domain,
        constraints: Constraints,
        invariants: Sequence[Invariant] = (),
    ) -> None:
        domains, self.design = domains_of(design), design
        is_alone = len({*domains.values()} - {None}) < 2
        own = {net for net, it in domains.items() if it == domain or (it is None and is_alone)}
        self._usable = own | {net for net, it in domains.items() if it is None}
        fixed = kept_cells(design) | {it.cell for net, it in design.gates.items() if net not in own}
        all_structures = structures(design)
        self.loose = [cells for cells in all_structures if fixed.isdisjoint(cells)]
        fixed = fixed.union(*all_structures)
        self.free = {
            net
            for net, gate in design.gates.items()
            if gate.cell not in fixed and gate.kind in (LUT, INVERTER)
        }
        self._arrivals, self._ends = constraints.arrivals(design), constraints.required(design)
        self._invariants = [
            it
            for it in invariants
            if all(design.registers[name].output in own for name in it.registers)
        ]

    @cached_property
    def slack(self) -> Times:
        ready = timing.earliest(self.design, self._arrivals)
        due = timing.latest(self.design, self._ends)
        return {net: due[net] - ready[net] for net in self.design.gates}

    def whole(self, patience: float = 0.5, *, is_safe: bool = True) -> Cut | None:
        """Of the free gates. If it `is_safe`, less those that are in time only by a fraction of a
        level: the annealer takes them to be late, and may then make them so.

        A path that is not yet among the longest may not join them: routing makes the slowest of
        many such paths slower than the slowest of a few.
        """
        ready = timing.earliest(self.design, self._arrivals, self.free)
        ends = {net: it - (ready[net] <= it - 1) for net, it in self._ends.items()}
        nets = self.free
        if is_safe:
            due = timing.latest(self.design, self._ends, self.free)
            nets = {net for net in nets if ready[net] <= due[net]}
        return self.cut(nets, patience, ends=ends)

    def nets_of(self, cells: Collection[str]) -> set[Net]:
        return {net for net, gate in self.design.gates.items() if gate.cell in cells}

    def cut(
        self,
        nets: Collection[Net],
        patience: float = 0.5,
        *,
        is_exact: bool = False,
        ends: Times | None = None,
    ) -> Cut | None:
        """Of these gates, if they drive anything. `patience` is the share of a path's slack that
        goes to its part before a fixed gate. If it `is_exact`, its outputs matter everywhere.
        """
        design, ends = self.design, dict(ends or self._ends)
        gates = {net: gate for net, gate in design.gates.items() if net in nets}
        due = timing.latest(design, ends, self.free & gates.keys())
        times = _schedule(design, gates, self._arrivals, due, patience)
        for net in _read_by_fixed(design, gates):
            ends[net] = min(times[net], ends.get(net, math.inf))
        if not (outputs := [net for net in gates if net in ends]):
            return None
        guards = _guards(design, gates, outputs, set() if is_exact else self._usable)
        invariants = [] if is_exact else self._invariants
        read = [net for gate in gates.values() for net in gate.inputs]
        read += [net for sets in guards for levels in sets for net, _ in levels]
        for invariant in invariants:
            read += [design.registers[name].output for name in invariant.registers]
        driven = self._arrivals.keys() | design.gates.keys()
        inputs = [net for net in dict.fromkeys(read) if net in driven and net not in gates]
        first = math.floor(min([0, *(times[net] for net in inputs if times[net] > -math.inf)]))
        starts = np.ceil([max(times[net], first) - first for net in inputs]).astype(np.int32)
        stops = np.floor([max(ends[net], first) - first for net in outputs]).astype(np.int32)
        return Cut(design, gates, inputs, outputs, starts, stops, guards, invariants)


def _read_by_fixed(design: Wiring, gates: Collection[Net]) -> set[Net]:
    fixed = (gate for net, gate in design.gates.items() if net not in gates)
    return {net for gate in fixed for net in gate.inputs if net in gates}


def _schedule(
    design: Wiring, gates: Collection[Net], arrivals: Times, due: Times, patience: float
) -> Times:
    """When fixed gates get each net of the cut, and when their own outputs are then ready."""
    times = defaultdict(lambda: -math.inf, arrivals)
    inside = Times()  # the same within the cut, where no slack is handed out
    for net, gate in design.gates.items():
        if net not in gates:
            last = max([times[it] for it in gate.inputs], default=-math.inf)
            times[net] = max(times[net], last + gate.delay)
            continue
        last = max([-FAR, *(inside.get(it, times[it]) for it in gate.inputs)])
        time = inside[net] = (math.ceil(last) if gate.kind == LUT else last) + gate.delay
        slack = min(due[net], time + FAR) // 1 - time
        times[net] = math.ceil(time) + math.floor(patience * slack if slack > 0 else slack)
    return times


def _guards(
    design: Wiring, gates: Collection[Net], outputs: list[Net], usable: set[Net]
) -> list[list[tuple[Level, ...]]]:
    guards = defaultdict[Net, dict[tuple[Level, ...], None]](dict)
    for net in _read_by_fixed(design, gates):
        guards[net][()] = None
    for pin in (it for it in design.sinks if it.net in gates):
        levels = design.boxes[pin.cell].guards.get(pin.name, ()) if pin.cell else ()
        guards[pin.net][
            tuple(it for it in levels if it[0] in usable and isinstance(it[0], int))
        ] = None
    return [list(guards[net]) for net in outputs]
