"""Puts buffers on nets that carry too much. The annealer then sizes them, and moves their loads."""

import numpy as np

from semsynth.base.bits import Ints
from semsynth.netlist import Netlist
from semsynth.netlist.truth import NOT
from semsynth.targets.cells.library import BUFFER, Floats, Library
from semsynth.targets.cells.timing import Analysis, Timer

MAX_TIERS = 12
FILLING = 0.85  # of a limit, which leaves room for the error in sharing a wire among its pins


def buffered(
    library: Library, timer: Timer, netlist: Netlist, kinds: Ints, max_load: float = np.inf
) -> tuple[Netlist, Ints]:
    """The netlist and its kinds, with each net within `max_load` and its driver's limits."""
    limits = np.minimum(timer.max_loads, max_load)
    for _ in range(MAX_TIERS):
        times = Analysis(timer, netlist, kinds).times
        loads = times.loads.max(axis=1)
        tier = _Tier(library, timer, netlist, kinds, limits)
        is_crowded = times.fanouts > timer.max_fanouts[times.kinds]
        for node in np.flatnonzero(is_crowded | (loads > limits[times.kinds])).tolist():
            tier.relieve(node, loads[node], times.kinds[node])
        if not tier.added:
            break
        netlist, kinds = tier.finish()
    return netlist, kinds


class _Tier:
    """One more level of buffers. A *sink* is a place among all the pins and then the outputs."""

    def __init__(
        self, library: Library, timer: Timer, netlist: Netlist, kinds: Ints, limits: Floats
    ) -> None:
        self._library, self._timer, self._limits = library, timer, limits
        self._netlist, self._kinds = netlist, kinds
        self._sources = np.append(netlist.fanins, netlist.outputs) >> 1
        ends = np.ones(len(netlist.outputs))
        pins = timer.capacitances[kinds, : netlist.num_pins].max(axis=2)
        self._loads = np.append(pins, timer.ends.port_loads[-1] * ends)
        heights = netlist.heights[netlist.first_gate :].repeat(netlist.num_pins)
        self._sinks = np.lexsort(
            [np.append(heights, -ends), self._sources]
        )  # the least urgent first
        self._starts = self._sources[self._sinks].searchsorted(np.arange(len(netlist.levels) + 1))
        self.added: list[tuple[int, int, int]] = []  # the net, and the kind and fan-in of a cell

    def relieve(self, node: int, load: float, driver: int) -> None:
        sinks = self._sinks[self._starts[node] : self._starts[node + 1]]
        loads = self._loads[sinks] + (load - self._loads[sinks].sum()) / len(sinks)
        max_fanouts, excess = self._timer.max_fanouts, len(sinks) - self._timer.max_fanouts[driver]
        while len(sinks) and (load > FILLING * self._limits[driver] or excess > 0):
            chain = self._repeater(loads[0])
            own_load = self._timer.capacitances[chain[0], 0].max()
            count = loads.cumsum().searchsorted(FILLING * self._limits[chain[-1]])
            moved = loads[: (count := int(max(1, min(count, max_fanouts[chain[-1]]))))].sum()
            helps = moved > 2 * own_load or (excess > 0 and count > 1)
            if not helps or loads[0] > self._limits[chain[-1]]:
                return
            source = node
            for kind in chain:
                self.added.append((node, kind, source))
                source = len(self._netlist.levels) + len(self.added) - 1
            self._sources[sinks[:count]] = source
            sinks, loads, load = sinks[count:], loads[count:], load - moved + own_load
            excess -= count - 1

    def _repeater(self, load: float) -> list[int]:
        """The smallest buffer that can drive the load, or else two inverters."""
        families = self._library.families
        sizes = families.get((1, BUFFER)) or families[1, NOT]
        last = next((kind for kind in sizes if self._limits[kind] >= load), sizes[-1])
        return [last] if (1, BUFFER) in families else [sizes[0], last]

    def finish(self) -> tuple[Netlist, Ints]:
        """Each new cell comes right after the driver of its net."""
        old, first = self._netlist, self._netlist.first_gate
        nets, new_kinds, sources = np.array(self.added, np.int32).T
        pins, outputs = np.split(self._sources, [old.fanins.size])
        new_pins = np.pad(sources[:, None], ((0, 0), (0, old.num_pins - 1)))
        order = np.argsort(np.append(first + np.arange(old.size), nets), kind="stable")
        copies = 2 * np.append(np.arange(first), first + np.argsort(order)).astype(np.int32)
        fanins = copies[np.vstack([pins.reshape(old.fanins.shape), new_pins])[order]]
        kinds = np.append(self._kinds, new_kinds)[order]
        return Netlist(old.num_inputs, fanins, self._library.tables[kinds], copies[outputs]), kinds
