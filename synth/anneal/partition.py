"""Cuts a circuit into windows that follow its structure, and finds what lies around each.

Windows grow from the outputs back. A window takes a gate only once all its fan-outs are taken, so
windows are runs of a topological order and can all change at once without making a loop. Of those
gates it takes the one that adds the fewest leaves, which follows reconvergence and shared support.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from semsynth.base.bits import Bits, Ints, Words
from semsynth.base.kernel import inlined, integer, kernel, random_below, random_state
from semsynth.netlist import Netlist

MAX_SIBLINGS = 24  # of a leaf's fan-outs, the most that are considered
LEAF_PRICE, NOISE = 64, 48  # in choosing a gate; each step that it has waited is worth 1 / PATIENCE
PATIENCE = 2


class _Wiring(NamedTuple):
    sources: Ints  # [gate, pin] of nodes
    starts: Ints  # where each node's fan-outs begin in `fanouts`
    fanouts: Ints

    @classmethod
    def of(cls, netlist: Netlist) -> "_Wiring":
        sources = np.ascontiguousarray(netlist.fanins >> 1)
        counts = np.bincount(sources.ravel() + 1, minlength=netlist.first_gate + netlist.size + 1)
        gates = np.argsort(sources.ravel(), kind="stable") // netlist.num_pins + netlist.first_gate
        return cls(sources, np.cumsum(counts, dtype=np.int32), gates.astype(np.int32))


@dataclass(frozen=True)
class Window:
    """A part of a circuit, whose nodes `leaves` are its inputs and `roots` its outputs."""

    leaves: Ints
    roots: Ints
    netlist: Netlist

    @classmethod
    def of(cls, whole: Netlist, gates: Ints, roots: Ints, more_leaves: Ints) -> "Window":
        """`gates` are nodes, in rising order."""
        places = gates - whole.first_gate
        fanins, tables = whole.fanins[places], whole.tables[places]
        leaves = np.setdiff1d(np.append(fanins >> 1, more_leaves), np.append(gates, 0))
        nodes = np.hstack([0, leaves, gates])
        by_number = np.argsort(nodes).astype(np.int32)

        def renamed(literals: Ints) -> Ints:
            return 2 * by_number[np.searchsorted(nodes[by_number], literals >> 1)] | literals & 1

        part = Netlist(len(leaves), renamed(fanins), tables, renamed(2 * roots))
        return cls(leaves.astype(np.int32), roots, part)


class Partition:
    """`netlist` is the circuit in a new order, in which each of the `runs` of nodes is a window.

    Of the outputs that `may_hide`, those that no other window reads are `is_private`: they are not
    offered as divisors, so they need only be right where those outputs matter.
    """

    def __init__(
        self,
        netlist: Netlist,
        window_size: int,
        rng: np.random.Generator,
        may_hide: bool | Bits = False,
    ) -> None:
        netlist = netlist.swept()
        first, end = netlist.first_gate, netlist.first_gate + netlist.size
        last_size = int(rng.integers(window_size // 2, window_size + 1))
        cuts = [first, *range(end - last_size, first, -window_size)[::-1], end]
        self.runs = [range(start, stop) for start, stop in pairwise(cuts)]
        self.netlist = netlist = _reordered(netlist, np.array(cuts, np.int32), rng)
        self._wiring = _Wiring.of(netlist)
        run_of = np.searchsorted(cuts, np.arange(end), side="right")
        sources, drivers = self._wiring.sources, netlist.outputs >> 1
        is_shared = run_of == 0
        is_shared[sources[run_of[sources] != run_of[first:, None]]] = True
        is_shared[drivers[~np.broadcast_to(may_hide, drivers.shape)]] = True
        self._is_root = is_shared.copy()
        self._is_root[drivers] = True
        self.is_private = self._is_root & ~is_shared

    def window(self, run: range, more_leaves: Ints | None = None) -> Window:
        gates = np.arange(run.start, run.stop, dtype=np.int32)
        more_leaves = gates[:0] if more_leaves is None else more_leaves
        return Window.of(self.netlist, gates, gates[self._is_root[gates]], more_leaves)

    def surrounded(self, run: range, max_gates: int, max_divisors: int) -> tuple[Window, Ints]:
        """The window with more leaves to serve as divisors, and the gates that feed its leaves."""
        found = np.zeros(run.start + 1, np.int32)
        is_inner = np.zeros(run.start, np.bool_)
        num_leaves, count = _surround(self._wiring, run.start, run.stop, max_gates, found, is_inner)
        near = found[num_leaves:count][::-1]  # the last found are gates over the leaves
        window = self.window(run, near[(self._is_root & ~self.is_private)[near]][:max_divisors])
        return window, np.flatnonzero(is_inner).astype(np.int32)


def _reordered(netlist: Netlist, cuts: Ints, rng: np.random.Generator) -> Netlist:
    wiring, first = _Wiring.of(netlist), netlist.first_gate
    waiting = np.diff(wiring.starts)
    waiting[:first] = -1
    sinks = rng.permutation(np.flatnonzero(waiting == 0))
    ready, order = np.zeros((2, len(waiting)), np.int32)
    ready[: len(sinks)] = sinks
    scratch = np.zeros((4, len(waiting)), np.int32)
    _grow(
        wiring,
        cuts,
        waiting,
        ready,
        len(sinks),
        order,
        *scratch,
        random_state(int(rng.integers(1 << 32))),
    )
    copies, gates = netlist.literals, order[first:]
    copies[gates] = netlist.literals[first:]
    fanins = netlist.fanins[gates - first]
    fanins = copies[fanins >> 1] ^ fanins & 1
    return Netlist(first - 1, fanins, netlist.tables[gates - first], netlist.outputs_among(copies))


@kernel
def _grow(
    wiring: _Wiring,
    cuts: Ints,
    waiting: Ints,  # for each gate, its fan-outs that are not taken; -1 once it is
    ready: Ints,  # a stack of the gates that had none
    num_ready: int,
    order: Ints,
    leaf_of: Ints,  # the last window that read each node
    offered_to: Ints,
    offers: Ints,
    prices: Ints,
    random: Words,
) -> None:
    first = len(waiting) - len(wiring.sources)
    for window in range(len(cuts) - 1, 0, -1):
        num_offers = 0
        for place in range(cuts[window] - 1, cuts[window - 1] - 1, -1):
            best, least = -1, 1 << 30
            for index in range(num_offers):
                price = prices[index] - LEAF_PRICE * (leaf_of[offers[index]] == window)
                for source in wiring.sources[offers[index] - first]:
                    price += LEAF_PRICE * (source != 0 and leaf_of[source] != window)
                if price < least:
                    best, least = index, price
            if best >= 0:
                gate, num_offers = offers[best], num_offers - 1
                offers[best], prices[best] = offers[num_offers], prices[num_offers]
            else:
                while waiting[ready[num_ready - 1]]:
                    num_ready -= 1
                gate = ready[num_ready - 1]
            order[place], waiting[gate] = gate, -1
            for source in wiring.sources[gate - first]:
                waiting[source] -= 1
                ready[num_ready] = source
                num_ready += waiting[source] == 0
                start, count = _some_fanouts(wiring, source, random)
                count *= source != 0 and leaf_of[source] != window
                leaf_of[source] = window
                for index in range(start - 1, start + count):
                    other = wiring.fanouts[index] if index >= start else source
                    if waiting[other] == 0 and offered_to[other] != window:
                        offers[num_offers], offered_to[other] = other, window
                        prices[num_offers] = (
                            random_below(random, NOISE) + (cuts[window] - place) // PATIENCE
                        )
                        num_offers += 1


@inlined
def _some_fanouts(wiring: _Wiring, node: int, random: Words) -> tuple[int, int]:
    count = integer(wiring.starts[node + 1] - wiring.starts[node])
    skipped = random_below(random, max(1, count - MAX_SIBLINGS + 1))
    return wiring.starts[node] + skipped, min(count, MAX_SIBLINGS)


@kernel
def _surround(
    wiring: _Wiring, start: int, stop: int, max_gates: int, found: Ints, is_inner: Bits
) -> tuple[int, int]:
    """List a run's leaves, the nodes behind them breadth first, and then gates over all those.

    Returns how many leaves there are, and how many nodes. `is_inner` marks the gates among them
    whose fan-ins are listed too.
    """
    sources, first = wiring.sources, len(wiring.starts) - 1 - len(wiring.sources)
    is_found = np.zeros(start, np.bool_)
    is_found[0] = True
    count = num_leaves = num_gates = 0
    for step in range(start - stop, start):
        if step == 0:
            num_leaves = count
        if step >= 0 and (step == count or num_gates == max_gates):
            break
        node = stop + step if step < 0 else found[step]
        if node >= first:
            if step >= 0:
                is_inner[node], num_gates = True, num_gates + 1
            for source in sources[node - first]:
                if source < start and not is_found[source]:
                    found[count], is_found[source], count = source, True, count + 1
    index = 0
    while index < count and num_gates < 2 * max_gates:
        node, index = found[index], index + 1
        for gate in wiring.fanouts[wiring.starts[node] : wiring.starts[node + 1]][
            : 8 * MAX_SIBLINGS
        ]:
            fits = gate < start and not is_inner[gate]
            for source in sources[gate - first]:
                fits = fits and is_found[source]
            if fits:
                is_inner[gate], num_gates = True, num_gates + 1
                found[count], count = gate, count + (not is_found[gate])
                is_found[gate] = True
    return num_leaves, count
