"""A design's cells as one netlist from all sources to all sinks, and how long its paths may be.

Clocks are ideal. A path that ends at a pin with no clock, such as a latch's, is not timed.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from semsynth.backends.yosys.module import Net, port_of
from semsynth.backends.yosys.wiring import Pin, Wiring
from semsynth.base.bits import Ints
from semsynth.design.cells.kit import Kit
from semsynth.design.timing import PORTS, clock_names
from semsynth.netlist import Netlist
from semsynth.targets.arrivals import arrival_times
from semsynth.targets.cells.library import MAX_PINS, RISE, Floats
from semsynth.targets.cells.ports import NEVER, Ends, Sources
from semsynth.targets.cells.reading import MAX_AXIS_POINTS
from semsynth.targets.cells.timing import Analysis, Timer


class Offsets(NamedTuple):
    """Added to the times of a design's sources and of its sinks, so that one bound serves all."""

    sources: Floats | float = 0.0
    sinks: Floats | float = 0.0


@dataclass(frozen=True, eq=False)
class TimedDesign:
    """The gates `part` are kept together, and no path may leave them and come back."""

    design: Wiring
    kit: Kit
    base: Timer
    arrival: Sequence[str] = ()  # as the option has them
    part: Collection[Net] = ()

    @cached_property
    def _gates(self) -> dict[Net, tuple[int, list[Net]]]:
        """The kind and the inputs of each cell of logic that has timing, in order."""
        found, design = {}, self.design
        for net, gate in design.gates.items():
            cell = design.cells[gate.cell]
            pins = cell["connections"]
            keys = ((cell["type"], pin) for pin, it in pins.items() if it == [net])
            for kind in (self.kit.kinds[it] for it in keys if it in self.kit.kinds):
                inputs = [(pins.get(it) or ["x"])[0] for it in self.kit.cells[kind].inputs]
                found[net] = kind, inputs
        stages = dict.fromkeys(self.part, 1)  # and 2 for what follows the part
        for net, gate in design.gates.items():
            stages.setdefault(net, 2 * any(stages.get(it) for it in gate.inputs))
        return {net: found[net] for net in sorted(found, key=stages.__getitem__)}

    @cached_property
    def nodes(self) -> dict[Net, int]:
        """The sources come first, and then one input for all that is constant or undriven."""
        nets = [*(pin.net for pin in self.design.sources), "x", *self._gates]
        return {net: node for node, net in enumerate(nets, 1)}

    def node(self, net: Net) -> int:
        return self.nodes.get(net, self.nodes["x"])

    @cached_property
    def kinds(self) -> Ints:
        return np.array([kind for kind, _ in self._gates.values()], np.int32)

    @cached_property
    def netlist(self) -> Netlist:
        """For timing alone, so without tables."""
        fanins = np.zeros((len(self.kinds), MAX_PINS), np.int32)
        for row, (_, inputs) in zip(fanins, self._gates.values(), strict=True):
            row[: len(inputs)] = [2 * self.node(net) for net in inputs]
        outputs = np.array([2 * self.node(pin.net) for pin in self.design.sinks], np.int32)
        tables = np.zeros(len(fanins), np.uint64)
        return Netlist(len(self.design.sources) + 1, fanins, tables, outputs)

    def timer(self, offsets: Offsets) -> Timer:
        sources, ends = self._sources, self._ends
        arrivals, tails = sources.arrivals.copy(), ends.tails.copy()
        arrivals[:-1] += np.reshape(offsets.sources, (-1, 1))
        tails[len(arrivals) :] += np.reshape(offsets.sinks, (-1, 1, 1))
        return self.base._replace(
            sources=sources._replace(arrivals=arrivals), ends=ends._replace(tails=tails)
        )

    def analysis(self, offsets: Offsets) -> Analysis:
        return Analysis(self.timer(offsets), self.netlist, self.kinds)

    @cached_property
    def periods(self) -> dict[str, float]:
        """The longest path between the flip-flops of each clock, in ns."""
        names, periods = clock_names(self.design), dict[str, float]()
        for pin, finish in zip(self.design.sinks, self._from_clocks, strict=True):
            if pin.clock and finish > NEVER / 2:
                periods[names[pin.clock]] = max(periods.get(names[pin.clock], 0), float(finish))
        return periods

    def offsets_within(self, periods: dict[str, float]) -> Offsets:
        """For a bound of the longest of these periods, under which each clock keeps its own.

        Paths from and to ports may take as long as they do now, or as that bound. One from a box
        of unknown timing may not grow at all.
        """
        design, bound, names = self.design, max(periods.values()), clock_names(self.design)
        own = [bound - periods.get(names[pin.clock], bound) for pin in design.sinks]
        is_port = [names[pin.clock] == PORTS for pin in design.sinks]
        sinks = np.where(is_port, np.minimum(0, bound - self._from_clocks), own)
        analysis, inputs = self.analysis(Offsets(0, sinks)), slice(1, 1 + len(design.sources))
        slacks = bound - (analysis.times.arrivals + analysis.outside().tails)[inputs].max(axis=1)
        sources = [
            0 if pin.clock or slack > -NEVER / 2 else slack if pin.is_direct else min(0, slack)
            for pin, slack in zip(design.sources, slacks, strict=True)
        ]
        return Offsets(np.array(sources), sinks)

    def critical_path(self) -> list[tuple[str, str, str, float]]:
        """Each net's name if it has one, its driver, its edge and when that comes."""
        analysis, design = self.analysis(Offsets()), self.design
        nets = {node: net for net, node in self.nodes.items()}
        cells = [*self.kit.cells, self.kit.conditions.driver]
        return [
            (
                design.names.get(nets.get(node, "x"), [""])[0],
                cells[analysis.times.kinds[node]].name,
                "rise" if edge == RISE else "fall",
                round(time, 4),
            )
            for node, edge, time in (analysis.critical_path() if analysis.delay else ())
        ]

    @cached_property
    def _from_clocks(self) -> Floats:
        """For each sink, when the last path from a flip-flop ends there."""
        unclocked = np.array([0 if pin.clock else NEVER for pin in self.design.sources])
        return self.analysis(Offsets(unclocked)).finishes().max(axis=1)

    def _type(self, pin: Pin) -> str:
        return self.design.cells[pin.cell]["type"] if pin.cell else ""

    @cached_property
    def _sources(self) -> Sources:
        pins, driver = self.design.sources, self.base.sources
        launches = [self.kit.kinds.get((self._type(pin), pin.name)) for pin in pins]
        constant = self.kit.library.smallest(0, 0)
        sources = Sources.of(
            [*(driver.kinds[0] if it is None else it for it in launches), constant]
        )
        sources.arrivals[[it is None for it in launches] + [False]] = driver.arrivals[0]
        if self.arrival:
            ports = self.design.module["ports"]
            bits = [
                port_of(it.name, ports[it.name]).bits[-1 - it.bit] for it in pins if not it.cell
            ]
            sources.arrivals[: len(bits)] += np.array(arrival_times(self.arrival, bits))[:, None]
        return sources

    @cached_property
    def _ends(self) -> Ends:
        pins, first = self.design.sinks, len(self.design.sources) + 1
        ends = Ends.idle(first + len(pins), MAX_AXIS_POINTS)
        clocks = {pin.clock[0] for pin in pins if pin.clock}
        for end, pin in enumerate(pins, first):
            box = self.kit.boxes.get(self._type(pin))
            if not isinstance(pin.net, int) or (pin.is_direct and pin.net in clocks):
                continue
            if box and (known := box.inputs.get(pin.name)):
                ends.fanouts[end], ends.pin_loads[end] = 1, known.capacitances
                ends.slews[end, 0, : len(known.slews)] = known.slews
                ends.tails[end, :, : len(known.slews)] = known.setups
            else:
                ends.make_port(end, self.kit.conditions.load)
            if pin.is_direct:
                ends.tails[end] = NEVER
        return ends
