"""Static timing analysis with a library's tables: rising and falling edges, slews and loads.

As in OpenSTA before placement, a net has the worst slew of all its arcs, its wire is estimated from
its fan-out, and an input's driver adds only the delay that its load causes.

Beside each arrival time this keeps a *path sum*: that of exp(sharpness * delay) over all paths to
the node. Its logarithm is a smooth arrival time, which the move on cells can take slopes of.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from semsynth.base.bits import Ints
from semsynth.base.kernel import inlined, integer, kernel, subroutine
from semsynth.netlist import Netlist
from semsynth.targets.cells.cell_netlist import Step
from semsynth.targets.cells.library import DELAY, MAX_PINS, SLEW, Cell, Conditions, Floats, Library
from semsynth.targets.cells.ports import NEVER, Ends, Sources
from semsynth.targets.cells.waveform import MAX_RATIO, PROBED_LOAD, STEPS_PER_UNIT, slew_factors

SLEW_WEIGHT = 0.3  # about what a ns of slew adds to the delay of the next cell
MARGIN = 1.003  # on every delay, to stay on the slow side of OpenSTA's iterations
LISTED_FANOUTS = 256  # beyond, a wire's length follows the slope


class Timer(NamedTuple):
    """A library as arrays by kind of cell, and what lies around the circuit."""

    num_pins: Ints
    capacitances: Floats  # [kind, pin, edge]
    max_loads: Floats
    max_fanouts: Floats
    axes: Floats  # [kind, 0 for slews or 1 for loads, place], padded with infinity
    tables: NDArray[np.float32]  # as in a Cell
    has_arc: NDArray[np.bool_]  # [kind, pin, input edge, output edge]
    slew_factors: Floats  # see `waveform`
    wire_lengths: Floats  # by fan-out
    wire_capacitance: float
    wire_resistance: float
    sources: Sources
    ends: Ends

    @classmethod
    def of(cls, library: Library, conditions: Conditions, others: Sequence[Cell] = ()) -> "Timer":
        """For any circuit between ports. The library's kinds are followed by the `others`."""
        cells, wire = (*library.cells, *others, conditions.driver), library.wire_load
        size = max(len(axis) for cell in cells for axis in (cell.slews, cell.loads))
        capacitances = np.zeros((len(cells), MAX_PINS, 2))
        axes = np.full((len(cells), 2, size + 1), np.inf)
        tables = np.full((len(cells), MAX_PINS, 2, 2, size, size, 2), np.nan, np.float32)
        for kind, cell in enumerate(cells):
            num_pins, rows, columns = len(cell.inputs), len(cell.slews), len(cell.loads)
            capacitances[kind, :num_pins] = cell.capacitances
            axes[kind, 0, :rows], axes[kind, 1, :columns] = cell.slews, cell.loads
            tables[kind, :num_pins, :, :, :rows, :columns] = cell.timing
        tables[..., DELAY] *= 1 if library.is_gates else MARGIN
        fanouts = np.arange(LISTED_FANOUTS)
        outside = fanouts - fanouts.clip(wire.fanouts[0], wire.fanouts[-1])
        lengths = np.interp(fanouts, wire.fanouts, wire.lengths) + wire.slope * outside
        arrivals = np.array(conditions.arrivals or [0.0])
        sources, ends = Sources.of([len(cells) - 1] * len(arrivals)), Ends.idle(2)
        sources.arrivals[:] = arrivals[:, None] - _unloaded_delays(axes[-1], tables[-1, 0])
        ends.make_port(1, conditions.load)
        return cls(
            num_pins=np.array([len(cell.inputs) for cell in cells], np.int32),
            capacitances=capacitances,
            max_loads=np.array([cell.max_load for cell in cells]),
            max_fanouts=np.array([cell.max_fanout for cell in cells]),
            axes=axes,
            tables=tables,
            has_arc=~np.isnan(tables[..., 0, 0, DELAY]),
            slew_factors=slew_factors(library),
            wire_lengths=lengths.clip(0) * (fanouts > 0),
            wire_capacitance=float(wire.capacitance),
            wire_resistance=float(wire.resistance),
            sources=sources,
            ends=ends,
        )

    def fitted(self, num_inputs: int, num_outputs: int) -> "Timer":
        """For a circuit of that shape. If it was made for any, it has one end of each side."""
        if len(self.ends.fanouts) == num_inputs + num_outputs:
            return self
        inputs = np.arange(num_inputs) % len(self.sources.kinds)
        sides = np.repeat([0, 1], [num_inputs, num_outputs])
        sources = Sources._make(part[inputs] for part in self.sources)
        return self._replace(sources=sources, ends=Ends(*(part[sides] for part in self.ends)))


def _unloaded_delays(axes: Floats, arcs: NDArray) -> Floats:
    """By edge, of a driver with no load and an ideal input."""
    down, across = ([high / (high - low), low / (low - high)] for low, high in axes[:, :2])
    return np.fmax.reduce(down @ arcs[:, :, :2, :2, DELAY] @ across)


class Times(NamedTuple):
    """Arrays by node, and then by edge. Node 0 stands for the input of every driver."""

    kinds: Ints
    fanouts: Ints
    loads: Floats
    wire_delays: Floats
    arrivals: Floats
    slews: Floats
    resistances: Floats  # what a pF more adds to the delay, here and in the next cell
    path_sums: Floats
    arc_delays: Floats  # [node, pin, input edge, output edge]
    arc_sums: Floats  # likewise, each arc's part of the path sum

    @classmethod
    def empty(cls, num_nodes: int) -> "Times":
        by_arc = np.zeros((2, num_nodes, MAX_PINS, 2, 2))
        return cls(*np.zeros((2, num_nodes), np.int32), *np.zeros((6, num_nodes, 2)), *by_arc)


class Wiring(NamedTuple):
    """A circuit whose cells are in `Times.kinds`."""

    first_gate: int
    order: Ints  # of its nodes
    fanins: Ints  # [node, pin] of literals
    outputs: Ints


class Outside(NamedTuple):
    """By node, and then by edge."""

    fanouts: Ints
    loads: Floats
    tails: Floats


class Analysis:
    """The timing of a netlist whose gates are cells of those `kinds`."""

    def __init__(self, timer: Timer, netlist: Netlist, kinds: Ints) -> None:
        first, num_nodes = netlist.first_gate, netlist.first_gate + netlist.size
        self.times = Times.empty(num_nodes)
        self.times.kinds[first:] = kinds
        fanins = np.vstack([np.zeros((first, netlist.num_pins), np.int32), netlist.fanins])
        self.timer = timer = timer.fitted(netlist.num_inputs, len(netlist.outputs))
        self._wiring = Wiring(first, np.arange(num_nodes, dtype=np.int32), fanins, netlist.outputs)
        self.num_overloaded, self.delay = _analyse(timer, self.times, self._wiring)

    def outside(self, gates: range = range(0)) -> Outside:
        """What reads each node, apart from those gates."""
        count = len(self.times.kinds)
        tails, loads, whole_tails = np.zeros((3, count, 2))
        found = Outside(np.zeros(count, np.int32), loads, tails)
        _look_outside(
            self.timer, self.times, self._wiring, gates.start, gates.stop, found, whole_tails
        )
        return found

    def finishes(self) -> Floats:
        """[output, edge]: when its path ends, tail and all."""
        finishes = np.zeros((len(self._wiring.outputs), 2))
        _find_finishes(self.timer, self.times, self._wiring, finishes)
        return finishes

    def critical_path(self) -> tuple[Step, ...]:
        times, (first, _, fanins, outputs) = self.times, self._wiring
        place, edge = divmod(int(self.finishes().argmax()), 2)
        node, steps = int(outputs[place] >> 1), []
        while times.arrivals[node, edge] > NEVER / 2:
            steps.append(Step(node, edge, float(times.arrivals[node, edge])))
            if node < first:
                break
            sources = fanins[node] >> 1
            through = times.arrivals[sources] + times.arc_delays[node, : len(sources), :, edge]
            through[~self.timer.has_arc[times.kinds[node], : len(sources), :, edge]] = -np.inf
            pin, edge = divmod(int(through.argmax()), 2)
            node = int(sources[pin])
        return tuple(steps[::-1])


@kernel
def _analyse(timer: Timer, times: Times, wiring: Wiring) -> tuple[int, float]:
    return add_loads(timer, times, wiring), propagate(timer, times, wiring, 0.0)


@kernel
def _find_finishes(timer: Timer, times: Times, wiring: Wiring, finishes: Floats) -> None:
    for output in range(len(finishes)):
        end, node = wiring.first_gate - 1 + output, wiring.outputs[output] >> 1
        for edge in range(2):
            finishes[output, edge] = times.arrivals[node, edge] + tail(
                timer, times, end, node, edge
            )


@kernel
def _look_outside(
    timer: Timer, times: Times, wiring: Wiring, start: int, stop: int, found: Outside, tails: Floats
) -> None:
    for node in range(len(tails)):
        tails[node, 0] = tails[node, 1] = found.tails[node, 0] = found.tails[node, 1] = NEVER
    for end in range(len(timer.ends.fanouts)):
        node = end_node(wiring, end)
        found.fanouts[node] += timer.ends.fanouts[end]
        for edge in range(2):
            found.loads[node, edge] += timer.ends.pin_loads[end, edge] + timer.ends.port_loads[end]
            longest = max(tails[node, edge], tail(timer, times, end, node, edge))
            tails[node, edge] = found.tails[node, edge] = longest
    for node in range(len(tails) - 1, wiring.first_gate - 1, -1):
        kind, is_outside = times.kinds[node], not start <= node < stop
        for pin in range(timer.num_pins[kind]):
            source = wiring.fanins[node, pin] >> 1
            found.fanouts[source] += is_outside
            for given in range(2):
                longest = NEVER
                for edge in range(2):
                    if timer.has_arc[kind, pin, given, edge]:
                        delay = times.arc_delays[node, pin, given, edge]
                        longest = max(longest, delay + tails[node, edge])
                tails[source, given] = max(tails[source, given], longest)
                if is_outside:
                    found.loads[source, given] += timer.capacitances[kind, pin, given]
                    found.tails[source, given] = max(found.tails[source, given], longest)


@inlined
def end_node(wiring: Wiring, end: int) -> int:
    output = end + 1 - wiring.first_gate
    return end + 1 if output < 0 else integer(wiring.outputs[output] >> 1)


@inlined
def tail(timer: Timer, times: Times, end: int, node: int, edge: int) -> float:
    low, along, _ = _locate(timer.ends.slews, end, 0, times.slews[node, edge])
    below, above = timer.ends.tails[end, edge, low], timer.ends.tails[end, edge, low + 1]
    return below + along * (above - below)


@subroutine
def add_loads(timer: Timer, times: Times, wiring: Wiring) -> int:
    """Find each net's fan-out, load and wire delay. Returns how many nets are overloaded."""
    for node in wiring.order:
        times.fanouts[node] = times.loads[node, 0] = times.loads[node, 1] = 0
        if node < wiring.first_gate:
            times.kinds[node] = timer.sources.kinds[node - 1] if node else 0
            continue
        kind = times.kinds[node]
        for pin in range(timer.num_pins[kind]):
            source = wiring.fanins[node, pin] >> 1
            times.fanouts[source] += timer.capacitances[kind, pin, 0] > 0  # a twin has no pins
            for edge in range(2):
                times.loads[source, edge] += timer.capacitances[kind, pin, edge]
    for end in range(len(timer.ends.fanouts)):
        node = end_node(wiring, end)
        times.fanouts[node] += timer.ends.fanouts[end]
        for edge in range(2):
            times.loads[node, edge] += timer.ends.pin_loads[end, edge]
    for node in wiring.order:
        add_wire(timer, times, node)
    for end in range(len(timer.ends.fanouts)):
        for edge in range(2):
            times.loads[end_node(wiring, end), edge] += timer.ends.port_loads[end]
    num_overloaded = 0
    for node in wiring.order:
        kind = times.kinds[node]
        is_crowded = times.fanouts[node] > timer.max_fanouts[kind]
        num_overloaded += is_crowded or worst_load(times, node) > timer.max_loads[kind]
    return num_overloaded


@inlined
def worst_load(times: Times, node: int) -> float:
    return max(times.loads[node, 0], times.loads[node, 1])


@inlined
def add_wire(timer: Timer, times: Times, node: int) -> None:
    """The wire is a star, with an equal branch for each fan-out."""
    lengths, fanouts = timer.wire_lengths, integer(times.fanouts[node])
    length = lengths[min(fanouts, len(lengths) - 1)]
    length += max(0, fanouts - len(lengths) + 1) * (lengths[-1] - lengths[-2])
    for edge in range(2):
        times.loads[node, edge] += length * timer.wire_capacitance
        resistance = length * timer.wire_resistance
        times.wire_delays[node, edge] = resistance * times.loads[node, edge] / max(1, fanouts) ** 2


@subroutine
def propagate(timer: Timer, times: Times, wiring: Wiring, sharpness: float) -> float:
    """Time every node, once the loads are known. Returns the longest delay."""
    for edge in range(2):
        times.arrivals[0, edge], times.slews[0, edge], times.path_sums[0, edge] = 0, 0, 1
    for node in wiring.order[1:]:
        time_cell(timer, times, node, node, times.kinds[node], wiring.fanins[node], sharpness)
        if node < wiring.first_gate:
            for edge in range(2):
                times.arrivals[node, edge] += timer.sources.arrivals[node - 1, edge]
                times.slews[node, edge] += timer.sources.slews[node - 1, edge]
                times.path_sums[node, edge] = math.exp(sharpness * times.arrivals[node, edge])
    delay = 0.0
    for end in range(len(timer.ends.fanouts)):
        node = end_node(wiring, end)
        for edge in range(2):
            delay = max(delay, times.arrivals[node, edge] + tail(timer, times, end, node, edge))
    return delay


@inlined
def time_cell(
    timer: Timer, times: Times, slot: int, net: int, kind: int, pins: Ints, sharpness: float
) -> None:
    """Store in `slot` the times of a cell that reads `pins`, and drives the load of node `net`."""
    for edge in range(2):
        column, across, width = _locate(timer.axes, kind, 1, times.loads[net, edge])
        probed, _, probed_width = _locate(timer.axes, kind, 1, PROBED_LOAD * times.loads[net, edge])
        relative_load = times.loads[net, edge] / probed_width
        arrival, slew, resistance, path_sum = NEVER, 0.0, 0.0, 0.0
        for pin in range(timer.num_pins[kind]):
            source = np.uint32(pins[pin] >> 1)
            for given in range(2):
                times.arc_sums[slot, pin, given, edge] = 0
                if not timer.has_arc[kind, pin, given, edge]:
                    continue
                row, down, _ = _locate(timer.axes, kind, 0, times.slews[source, given])
                table = timer.tables[kind, pin, given, edge]
                delay, delay_rise = _look_up(table, row, down, column, across, DELAY)
                own_slew, slew_rise = _look_up(table, row, down, column, across, SLEW)
                delay += times.wire_delays[net, edge]
                times.arc_delays[slot, pin, given, edge] = delay
                arrival = max(arrival, times.arrivals[source, given] + delay)
                rc_time = abs(_look_up(table, row, down, probed, 0.0, DELAY)[1]) * relative_load
                slew = max(slew, own_slew * _slew_factor(timer, rc_time / max(own_slew, 1e-9)))
                resistance = max(resistance, delay_rise + SLEW_WEIGHT * slew_rise)
                part = times.path_sums[source, given] * math.exp(sharpness * delay)
                times.arc_sums[slot, pin, given, edge] = part
                path_sum += part
        times.arrivals[slot, edge], times.slews[slot, edge] = arrival, slew
        times.resistances[slot, edge], times.path_sums[slot, edge] = resistance / width, path_sum


@inlined
def _slew_factor(timer: Timer, ratio: float) -> float:
    steps = STEPS_PER_UNIT * min(ratio, MAX_RATIO)
    low = np.uint32(steps)
    below, above = timer.slew_factors[low], timer.slew_factors[np.uint32(low + 1)]
    return below + (steps - low) * (above - below)


@inlined
def _locate(axes: Floats, kind: int, axis: int, value: float) -> tuple[np.uint32, float, float]:
    """The interval that holds a value or is nearest, how far along it that is, and its width."""
    points, low = axes[np.uint32(kind), axis], 0
    while value > points[np.uint32(low + 1)] and points[np.uint32(low + 2)] < np.inf:
        low += 1
    width = points[np.uint32(low + 1)] - points[np.uint32(low)]
    return np.uint32(low), (value - points[np.uint32(low)]) / width, width


@inlined
def _look_up(
    table: NDArray, row: int, down: float, column: int, across: float, part: int
) -> tuple[float, float]:
    """The value between four entries, and how much it rises from one load to the next."""
    below, beside = np.uint32(row + 1), np.uint32(column + 1)
    left = table[row, column, part] + down * (table[below, column, part] - table[row, column, part])
    right = table[row, beside, part] + down * (
        table[below, beside, part] - table[row, beside, part]
    )
    return left + across * (right - left), right - left
