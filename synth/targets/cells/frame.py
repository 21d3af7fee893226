"""A part of a circuit of cells within the rest, which stays as it is while the part changes."""

from dataclasses import dataclass

import numpy as np

from semsynth.anneal.partition import Window
from semsynth.anneal.windows import joined
from semsynth.base.bits import Ints
from semsynth.netlist import Netlist
from semsynth.targets.cells.ports import NEVER, Ends, Sources
from semsynth.targets.cells.timing import SLEW_WEIGHT, Analysis, Timer

LEAF_SLACK = 0.002  # of the bound, which a window may always add to paths that pass it by


@dataclass(frozen=True, eq=False)
class Frame:
    """The part is the `gates` of `whole`, with the inputs `leaves` and the outputs `roots`."""

    timer: Timer
    whole: Netlist
    kinds: Ints
    gates: range
    leaves: Ints
    roots: Ints

    def part(self) -> tuple[Netlist, Ints]:
        """As it stands in the whole, with its kinds."""
        whole, (start, stop) = self.whole, (self.gates.start, self.gates.stop)
        copies = np.zeros(whole.first_gate + whole.size, np.int32)
        copies[[*self.leaves, *self.gates]] = 2 * np.arange(1, 1 + len(self.leaves) + stop - start)
        rows = slice(start - whole.first_gate, stop - whole.first_gate)
        fanins, outputs = copies[whole.fanins[rows] >> 1], copies[self.roots]
        return Netlist(len(self.leaves), fanins, whole.tables[rows], outputs), self.kinds[rows]

    def analysis(self, part: Netlist, kinds: Ints) -> Analysis:
        """Of the whole, with this in the place of the part."""
        whole, nodes = self.whole, self.whole.literals >> 1
        sides = nodes[whole.first_gate : self.gates.start], nodes[self.gates.stop :]
        before, after = (Window.of(whole, gates, gates, gates[:0]) for gates in sides)
        filled, _ = joined(whole, [before, Window(self.leaves, self.roots, part), after])
        parts = self.kinds[: len(sides[0])], kinds, self.kinds[whole.size - len(sides[1]) :]
        return Analysis(self.timer, filled, np.concatenate(parts))

    def nodes(self, part: Netlist) -> Ints:
        """What each node of a part is in its analysis."""
        return np.hstack([0, self.leaves, self.gates.start + np.arange(part.size)]).astype(np.int32)


def window_timer(
    whole: Analysis, window: Netlist, kinds: Ints, nodes: Ints, bound: float, share: float
) -> Timer:
    """Times a window, whose nodes are those `nodes` of the whole, as if it were still in it.

    To be within the bound by this timer is to use at most that share of each path's slack, or to
    make up that share of its lateness.
    """
    leaves, gates = np.split(nodes[1:], [window.num_inputs])
    at_ends, times = np.append(leaves, nodes[window.outputs >> 1]), whole.times
    outside = whole.outside(range(gates[0], gates[-1] + 1))
    slacks = bound - times.arrivals[at_ends] - outside.tails[at_ends]
    slacks[: len(leaves)] = slacks[: len(leaves)].clip(LEAF_SLACK * bound / share)
    due = np.where(slacks < -NEVER / 2, times.arrivals[at_ends] + share * slacks, -NEVER)
    ends = Ends.idle(len(at_ends))
    ends.fanouts[:], ends.pin_loads[:] = outside.fanouts[at_ends], outside.loads[at_ends]
    rises = SLEW_WEIGHT * (ends.slews[:, :, :2] - times.slews[at_ends, :, None])
    ends.tails[:] = bound - due[..., None] + rises
    timer = whole.timer._replace(sources=Sources.of(times.kinds[leaves]), ends=ends)
    alone, inputs = Analysis(timer, window, kinds).times, slice(1, window.first_gate)
    timer.sources.arrivals[:] = times.arrivals[leaves] - alone.arrivals[inputs]
    timer.sources.slews[:] = times.slews[leaves] - alone.slews[inputs]
    return timer
