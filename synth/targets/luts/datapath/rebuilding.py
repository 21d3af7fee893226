"""Gives each word new multiplexers, where that saves LUTs and makes no path too long."""

import math
from collections import ChainMap, defaultdict
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from copy import copy
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import count

import numpy as np

from semsynth.anneal.care import Care
from semsynth.anneal.problem import UNCONSTRAINED
from semsynth.base.bits import Bits, all_rows, pack, unpack
from semsynth.logic.enumeration import enumerating
from semsynth.logic.formulas import unmapped
from semsynth.netlist import TRUE, Builder, Netlist
from semsynth.netlist.basis import AIG
from semsynth.netlist.netlist import Times, keeps_origin
from semsynth.netlist.simulate import simulate
from semsynth.netlist.truth import all_ones
from semsynth.targets.luts.datapath.network import Gate, Net, as_luts, cone_of, gates_of
from semsynth.targets.luts.datapath.selection import Control, Data, Lut, Node, any_of, selector
from semsynth.targets.luts.datapath.slices import Slice, Word, words

MAX_CASES, MAX_CONTROLS, MAX_DATA, MAX_ROWS = 4096, 40, 12, 1 << 21
CONTROL_PRICE = 0.5  # for a LUT of new control logic, much of which annealing then removes
CASE_WORK, ROW_WORK, OFFER_WORK = 1.5e5, 30, 1.5e4  # the last for each gate of the circuit


@keeps_origin
def with_new_multiplexers(
    netlist: Netlist,
    care: Care,
    num_pins: int,
    spend: Callable[[float], bool],
    max_depth: Times = UNCONSTRAINED,
    arrivals: Times = 0,
) -> Netlist:
    """LUTs, or gates, as LUTs. `spend` is told of the work done, and says whether to go on."""
    gates = gates_of(netlist)
    state = _Rebuilder(netlist, gates, care, num_pins, (max_depth, arrivals))
    for word in words(gates, (netlist.outputs >> 1).tolist()):
        if not spend(state.rebuild(word)):
            break
    return state.luts


class _Rebuilder:
    def __init__(
        self,
        given: Netlist,
        gates: dict[Net, Gate],
        care: Care,
        num_pins: int,
        times: tuple[Times, Times],
    ) -> None:
        self._inputs, self._outputs = range(1, given.first_gate), given.outputs.tolist()
        self._care, self._num_pins, self._times = care.circuit, num_pins, times
        self._serials = count(given.first_gate + given.size)
        self._take(gates, self._as_luts(gates, self._outputs))

    def _as_luts(self, gates: dict[Net, Gate], outputs: list[int]) -> Netlist:
        return as_luts(gates.values(), self._inputs, outputs, self._num_pins)

    def _take(self, gates: dict[Net, Gate], luts: Netlist) -> None:
        self._gates, self.luts = gates, luts
        self._read = {net for gate in gates.values() for net in gate.inputs}
        required, arrivals = self._times
        self._ready = defaultdict(
            int, enumerate(np.full(len(self._inputs), arrivals).tolist(), self._inputs.start)
        )
        self._due = defaultdict[Net, float](lambda: math.inf)
        for output, time in zip(self._outputs, np.full_like(self._outputs, required), strict=True):
            self._due[output >> 1] = min(self._due[output >> 1], int(time))
        for net, gate in gates.items():
            self._ready[net] = _level(gate, self._ready)
        for net, gate in reversed(gates.items()):
            for source in gate.inputs:
                self._due[source] = min(self._due[source], self._due[net] - gate.delay)

    def rebuild(self, word: Word) -> float:
        """Returns the work done."""
        word.controls.sort(key=self._ready.__getitem__)
        cases = self._cases(word) if len(word.controls) <= MAX_CONTROLS else None
        if cases is None or not cases.size:
            return CASE_WORK * MAX_CASES
        planner = _Planner(word, cases, self._ready, self._num_pins)
        wiring = _Wirer(word.controls, cases, self._num_pins, self._ready, self._serials)
        for plan, members in planner.classes():
            trial = wiring.copy()
            roots = [trial.root(it.root, plan, data) for it, data in members]
            in_time = [
                it
                for it, root in zip(members, roots, strict=True)
                if trial.ready[root] <= self._due[root]
            ]
            trial = wiring.copy()
            for it, data in in_time:
                trial.root(it.root, plan, data)
            if trial.price - wiring.price < sum(len(it.gates) for it, _ in in_time):
                wiring = trial
        work = CASE_WORK * cases.shape[1] + ROW_WORK * planner.num_rows
        if wiring.gates:
            self._offer({**self._gates, **wiring.gates})
        return work + OFFER_WORK * len(self._gates) * bool(wiring.gates)

    def _offer(self, gates: dict[Net, Gate]) -> None:
        order = TopologicalSorter({net: it.inputs for net, it in gates.items()})
        try:
            gates = {net: gates[net] for net in order.static_order() if net in gates}
        except CycleError:  # a control depends on a bit of its own word
            return
        luts = self._as_luts(gates, self._outputs)
        old, new = (it.negative_slack(*self._times) for it in (self.luts, luts))
        if new <= old and luts.size < self.luts.size:
            self._take(gates, luts)

    def _cases(self, word: Word) -> Bits | None:
        """[control, case]: the values that the controls take where some bit of the word matters."""
        builder = Builder(len(self._inputs), basis=AIG)
        cone = cone_of(self._gates, word.controls)
        logic = as_luts(cone, self._inputs, [2 * net for net in word.controls], self._num_pins)
        controls = builder.include(unmapped(logic, AIG))
        matters = TRUE
        if self._care and self._read.isdisjoint(roots := [it.root for it in word.slices]):
            cares = self._care.outputs[np.isin(np.right_shift(self._outputs, 1), roots)]
            matters = builder.any_of(
                builder.include(replace(self._care, outputs=np.unique(cares)).swept())
            )
        with enumerating(builder.finish([matters, *controls])) as solver:
            codes = solver.codes(solver.outputs[1:], solver.outputs[:1], MAX_CASES)
        places = np.arange(len(word.controls))[:, None]
        return None if codes is None else np.array(sorted(codes), np.int64) >> places & 1 == 1


class _Planner:
    """Sorts a word's slices into classes that do the same with their data in every case."""

    def __init__(self, word: Word, cases: Bits, ready: Mapping[Net, int], num_pins: int) -> None:
        self._word, self._cases, self._ready, self._num_pins = word, cases, ready, num_pins
        self.num_rows = 0

    def classes(self) -> Iterator[tuple[Node, list[tuple[Slice, list[Net]]]]]:
        """A plan for each, and its slices with their data. The largest comes first."""
        found = defaultdict(list)
        for own in self._word.slices:
            if listed := self._listed(own):
                functions, modes, data = listed
                found[functions.tobytes(), modes.tobytes()].append((own, data, functions, modes))
        for members in sorted(found.values(), key=len, reverse=True):
            _, _, functions, modes = members[0]
            times = np.max([[self._ready[net] for net in it[1]] for it in members], axis=0)
            order = np.argsort(-times, kind="stable")
            cases = [_mask(modes == mode) for mode in range(len(functions))]
            late_first = functions.transpose(0, *(1 + order))
            if plan := selector(late_first, cases, order.tolist(), self._num_pins):
                yield plan, [it[:2] for it in members]

    def _listed(self, own: Slice) -> tuple[Bits, np.ndarray, list[Net]] | None:
        """Its distinct functions, that of each case, and its data by the cases that read them."""
        places = [place for place, it in enumerate(self._word.controls) if it in own.leaves]
        controls = [self._word.controls[place] for place in places]
        data = [it for it in own.leaves if it not in controls]
        values, which = np.unique(self._cases[places], axis=1, return_inverse=True)
        num_rows = values.shape[1] << len(data)
        if not (places and 2 <= len(data) <= MAX_DATA and num_rows <= MAX_ROWS):
            return None
        self.num_rows += num_rows
        rows = (
            np.repeat(values, 1 << len(data), axis=1),
            np.tile(all_rows(len(data)), values.shape[1]),
        )
        luts = as_luts(own.gates, controls + data, [2 * own.root], self._num_pins)
        table = unpack(simulate(luts, pack(np.vstack(rows))), num_rows).reshape(
            -1, *[2] * len(data)
        )
        which = which.ravel()
        reads = [
            np.diff(table, axis=1 + it).reshape(len(table), -1).any(axis=1)
            for it in range(len(data))
        ]
        order = sorted(range(len(data)), key=lambda it: np.take(reads[it], which).tobytes())
        table = table.transpose(0, *(1 + it for it in order))
        keys = [it.tobytes() for it in table]
        distinct = {key: mode for mode, key in enumerate(sorted(set(keys)))}
        functions = np.stack([table[keys.index(key)] for key in distinct])
        return (
            functions,
            np.array([distinct[key] for key in keys])[which],
            [data[it] for it in order],
        )


class _Wirer:
    """Makes gates of plans. `price` counts them, and `ready` has their levels."""

    def __init__(
        self,
        controls: list[Net],
        cases: Bits,
        num_pins: int,
        ready: MutableMapping[Net, int],
        serials: Iterator[int],
    ) -> None:
        self._nets, self._num_pins, self._serials = controls, num_pins, serials
        self._columns, self._everywhere = [*map(_mask, cases)], (1 << cases.shape[1]) - 1
        self.gates, self.ready, self.price = dict[Net, Gate](), ChainMap({}, ready), 0.0
        by_cases = dict(zip(self._columns[::-1], controls[::-1], strict=True))
        self._signals = by_cases | {0: 0}

    def copy(self) -> "_Wirer":
        other = copy(self)
        other.gates, other.ready = dict(self.gates), self.ready.copy()
        other._signals = dict(self._signals)
        return other

    def root(self, root: Net, plan: Node, data: list[Net]) -> Net:
        lut = plan if isinstance(plan, Lut) else Lut((plan,), 0b10)
        return self._gate([self._built(it, data, 1) for it in lut.pins], lut.table, 1, root)

    def _built(self, node: Node, data: list[Net], price: float) -> Net:
        if isinstance(node, Data):
            return data[node.place]
        if isinstance(node, Control):
            return self._control(node)
        return self._gate([self._built(it, data, price) for it in node.pins], node.table, price)

    def _gate(self, inputs: list[Net], table: int, price: float, net: Net | None = None) -> Net:
        net = next(self._serials) if net is None else net
        gate = self.gates[net] = Gate(net, tuple(inputs), table)
        self.ready[net] = _level(gate, self.ready)
        self.price += price * gate.delay
        return net

    def _control(self, control: Control) -> Net:
        ones, zeros = control
        for signal, net in self._signals.items():
            if (signal & ones, signal & zeros) in ((ones, 0), (0, zeros)):
                return net if signal & (ones | zeros) == ones else self._gate([net], 0b01, 0)
        covers = [self._cover(ones, zeros), self._cover(zeros, ones)]
        is_inverted = int(sum(map(len, covers[1][0])) < sum(map(len, covers[0][0])))
        cubes, signal = covers[is_inverted]
        lut = any_of([self._product(cube) for cube in cubes], self._num_pins)
        lut = lut._replace(table=lut.table ^ all_ones(len(lut.pins)) * is_inverted)
        net = self._built(lut, self._nets, CONTROL_PRICE)
        self._signals[signal ^ self._everywhere * is_inverted] = net
        return net

    def _cover(self, ones: int, zeros: int) -> tuple[list[list[tuple[int, int]]], int]:
        """Cubes of (control, value), each grown from a case; and the cases that they cover."""
        cubes, covered = [], 0
        while left := ones & ~covered:
            case = left & -left
            literals = [
                (place, int(bool(it & case)), it if it & case else it ^ self._everywhere)
                for place, it in enumerate(self._columns)
            ]
            cube, inside = [], self._everywhere
            while wrong := inside & zeros:
                place, value, cases = max(
                    literals,
                    key=lambda it: (
                        (wrong & ~it[2]).bit_count() * (left & inside & it[2]).bit_count()
                    ),
                )
                cube.append((place, value))
                inside &= cases
            cubes.append(sorted(cube))
            covered |= inside
        return cubes, covered

    def _product(self, cube: list[tuple[int, int]]) -> Lut:
        misses = any_of(
            [Lut((Data(place),), 0b10 >> value) for place, value in cube], self._num_pins
        )
        return misses._replace(table=misses.table ^ all_ones(len(misses.pins)))


def _level(gate: Gate, ready: Mapping[Net, int]) -> int:
    return max((ready[it] for it in gate.inputs), default=0) + gate.delay


def _mask(bits: Bits) -> int:
    return int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")
