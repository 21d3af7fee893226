"""Finds the tables in a design, such as a ROM, a decoder or a division by a constant.

A table is many gates, carry chains included, that depend only on a few bits of registers or ports,
or on a few signals that very many gates read, as a computed address is. It goes to the search for
tables, fresh starts and all. Equal ones, as the instances of one module are, are solved once.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from semsynth.anneal.budget import Budget
from semsynth.anneal.care import Care
from semsynth.backends.yosys.module import Net
from semsynth.backends.yosys.primitives import LUT
from semsynth.backends.yosys.wiring import Wiring
from semsynth.base.bits import all_rows, pack, unpack
from semsynth.design.cutting import Cut
from semsynth.methods.regions.normal_form import NormalForm
from semsynth.methods.starts import find_starts
from semsynth.netlist import Netlist
from semsynth.netlist.basis import Basis
from semsynth.netlist.simulate import simulate
from semsynth.spec import Spec, Table
from semsynth.targets.depth import DepthGoal
from semsynth.targets.luts.devices import DEVICES
from semsynth.targets.luts.wide_muxes import with_wide_muxes
from semsynth.targets.target import Target

MAX_INPUTS, MAX_OUTPUTS = 12, 64
MIN_GATES, MIN_GATES_PER_OUTPUT = 20, 4
MAX_CANDIDATES = 200
MIN_ADDRESS_FANOUTS = 8

Supports = dict[Net, frozenset[Net] | None]


def table_regions(
    design: Wiring, free: set[Net], structures: Sequence[set[Net]]
) -> Iterator[set[Net]]:
    """Gates among the `free` ones and the structures. No two overlap, and large ones are first."""
    changeable, taken = free.union(*structures), set[Net]()
    fanouts = Counter(net for gate in design.gates.values() for net in gate.inputs)
    addresses = {net for net, count in fanouts.items() if count >= MIN_ADDRESS_FANOUTS}
    for leaves in set(), addresses:
        for region in _regions(design, _supports(design, changeable, leaves), structures, taken):
            taken |= region
            yield region


def _supports(design: Wiring, changeable: set[Net], addresses: set[Net]) -> Supports:
    """What each gate depends on, or None if that is too much. An address that is not just a
    function of other addresses is a leaf, like a register.
    """
    supports = Supports()
    for net, gate in design.gates.items():
        if net not in changeable:
            continue
        parts = [
            supports.get(it, frozenset([it])) for it in gate.inputs if it not in ("0", "1", "x")
        ]
        whole = None if None in parts else frozenset[Net]().union(*filter(None, parts))
        whole = whole if whole is not None and len(whole) <= MAX_INPUTS else None
        if net not in addresses or (whole is not None and whole <= addresses):
            supports[net] = whole
    return supports


def _regions(
    design: Wiring, supports: Supports, structures: Sequence[set[Net]], taken: set[Net]
) -> Iterator[set[Net]]:
    narrow = {net: it for net, it in supports.items() if it is not None}
    counts = Counter(narrow.values())
    totals = {
        it: sum(count for other, count in counts.items() if other <= it)
        for it, _ in counts.most_common(MAX_CANDIDATES)
    }
    for support in sorted(totals, key=totals.__getitem__, reverse=True):
        if totals[support] < MIN_GATES:
            return
        inside = {net for net, it in narrow.items() if it <= support} - taken
        inside = inside.difference(*(it for it in structures if not it <= inside))
        region = set[Net]()
        for net in (it for it in narrow if it in inside):
            if all(it in region or it not in supports for it in design.gates[net].inputs):
                region.add(net)
        read = {it for net, gate in design.gates.items() if net not in region for it in gate.inputs}
        num_outputs = len(region & read.union(pin.net for pin in design.sinks))
        size = sum(design.gates[net].kind == LUT for net in region)
        is_whole = all(it <= region or it.isdisjoint(region) for it in structures)
        if (
            is_whole
            and 0 < num_outputs <= MAX_OUTPUTS
            and size >= max(MIN_GATES, MIN_GATES_PER_OUTPUT * num_outputs)
        ):
            yield region


class ListedCut:
    def __init__(self, cut: Cut, basis: Basis) -> None:
        self.cut, self.gates, rows = cut, cut.as_gates(basis), all_rows(len(cut.inputs))
        on = unpack(simulate(self.gates, pack(rows)), rows.shape[1])
        self.table = Table.from_bits(on)
        self.form = NormalForm.of(on, np.ones(rows.shape[1], np.bool_))


@dataclass
class TableSolver:
    target: Target
    seed: int
    _known: dict[bytes, tuple[NormalForm, Netlist]] = field(default_factory=dict)

    def known(self, listed: ListedCut) -> Netlist | None:
        first, circuit = self._known.get(listed.form.key, (listed.form, None))
        return circuit and first.adapted(circuit, listed.form)

    def solved(self, listed: ListedCut, budget: Budget) -> Netlist:
        """A circuit that is about as deep as the cut allows."""
        cut, table = listed.cut, listed.table
        starts = find_starts(
            "auto",
            Spec.from_table(table),
            basis=self.target.basis,
            seed=self.seed,
            should_stop=budget.part(0.5).is_over,
        ).netlists
        depth = DepthGoal(max(1, int(np.median(cut.required)) - int(cut.arrivals.max())))
        circuit = self.target.smallest(
            [*starts, listed.gates],
            Care(table),
            budget,
            depth=depth,
            table=table,
            seed=self.seed,
        )
        self._known[listed.form.key] = listed.form, circuit
        return circuit


def on_device(circuit: Netlist, table: Table, device: str | None) -> Iterator[Netlist]:
    """The circuit, and for a device with wide multiplexers also a form that has them."""
    yield circuit
    if device and (tiers := len(DEVICES[device].muxes)):
        yield with_wide_muxes(circuit, table, tiers, None)
