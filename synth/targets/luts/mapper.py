"""Covers a gate netlist with LUTs, by priority cuts.

Each gate keeps its few best cuts, made from those of its fan-ins, and the best cuts that the
outputs reach are the LUTs. Passes rank cuts first by depth, then, within the depth allowed, by area
flow, and last by the exact number of LUTs that a cut adds. After Mishchenko, Cho, Chatterjee and
Brayton, "Combinational and sequential mapping with priority cuts", ICCAD 2007.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from semsynth.base.kernel import inlined, kernel, popcount
from semsynth.netlist import Netlist
from semsynth.netlist.cones import Cones, cone_word
from semsynth.netlist.hashing import hashed_luts
from semsynth.netlist.netlist import Times, keeps_origin
from semsynth.targets.luts.inversions import without_inversions

NUM_CUTS = 12
QUICK_GATES = 10_000  # so few get every pass, even when time is up
UNBOUNDED = 1 << 30

# A cut's rank is its area flow plus these prices for each level and each leaf.
DEPTH_PASSES = ((1e9, 1e6), (1e9, 1e-3))
FLOW_PASSES = ((1e-2, 1e-3),) * 2
NUM_EXACT_PASSES = 2


class _Cover(NamedTuple):
    """Arrays by node. A cut lists its leaves in falling order, padded with at least one 0."""

    cuts: NDArray[np.int32]  # [node, rank, leaf]; rank 0 is chosen, and the last is the node itself
    level: NDArray[np.int32]
    required: NDArray[np.int32]  # the highest level that keeps the depth bound
    fanouts: NDArray[np.int32]  # among the chosen LUTs and the outputs
    flow: NDArray[np.float64]  # the LUTs of the node's cone, divided among their fan-outs


@keeps_origin
def map_to_luts(
    netlist: Netlist,
    num_pins: int,
    max_depth: Times | None,
    should_stop: Callable[[], bool] = lambda: False,
    arrivals: Times = 0,
) -> Netlist:
    """Few LUTs within `max_depth` levels, or within the fewest found if that is out of reach."""
    if max_depth is not None and np.any(max_depth) and netlist.size <= QUICK_GATES:
        # The passes for depth would tie it to their levels, even where it needs no help.
        free = map_to_luts(netlist, num_pins, None)
        if not free.negative_slack(max_depth, arrivals):
            return free
    first, num_nodes = netlist.first_gate, netlist.first_gate + netlist.size
    sources, roots = np.ascontiguousarray(netlist.fanins >> 1), netlist.outputs >> 1
    cover = _trivial_cover(netlist, num_pins)
    cover.level[1:first] = arrivals
    expected_fanouts = np.bincount(np.append(sources, roots), minlength=num_nodes).clip(1.0)
    ranks, signatures = np.zeros(NUM_CUTS + 1), np.zeros((2, NUM_CUTS + 1), np.uint64)

    def settle() -> None:
        reached = (
            cover.level[roots] if isinstance(max_depth, np.ndarray) else cover.level[roots].max()
        )
        depth = UNBOUNDED if max_depth is None else np.maximum(max_depth, reached)
        cover.required[:], cover.fanouts[:] = UNBOUNDED, np.bincount(roots, minlength=num_nodes)
        np.minimum.at(cover.required, roots, depth)
        _trace_back(cover, first)

    for prices in DEPTH_PASSES * (max_depth is not None) + FLOW_PASSES + (None,) * NUM_EXACT_PASSES:
        if prices:
            _rank_cuts(cover, sources, expected_fanouts, *prices, ranks, signatures)
        else:
            _recover_area(cover, first, np.zeros(num_nodes, np.int32))
        settle()
        if prices not in DEPTH_PASSES:  # their duplicates would make shared gates look private
            expected_fanouts = ((expected_fanouts + 2 * cover.fanouts) / 3).clip(1.0)
        if netlist.size > QUICK_GATES and should_stop():
            break
    return _chosen_luts(netlist, cover, num_pins)


def smallest_cuts(netlist: Netlist, num_leaves: int) -> tuple[NDArray, NDArray]:
    """Each gate's cuts with the fewest leaves, [gate, cut, leaf], and its table over each.

    Leaves are padded with 0, and so are the cuts.
    """
    cover, first = _trivial_cover(netlist, num_leaves), netlist.first_gate
    sources, no_flow = np.ascontiguousarray(netlist.fanins >> 1), np.full(len(cover.flow), np.inf)
    scratch = np.zeros(NUM_CUTS + 1), np.zeros((2, NUM_CUTS + 1), np.uint64)
    _rank_cuts(cover, sources, no_flow, 0.0, 1.0, *scratch)
    cuts = np.ascontiguousarray(cover.cuts[first:, :NUM_CUTS, :num_leaves])
    gates, ranks = np.nonzero(cuts[..., 0])
    tables, found = np.zeros(cuts.shape[:2], np.uint64), np.zeros(len(gates), np.uint64)
    _cut_tables(Cones.of(netlist), first + gates, cuts[gates, ranks], found)
    tables[gates, ranks] = found
    return cuts, tables


def _trivial_cover(netlist: Netlist, num_pins: int) -> _Cover:
    """A LUT for each gate."""
    first, num_nodes = netlist.first_gate, netlist.first_gate + netlist.size
    cover = _Cover(
        cuts=np.zeros((num_nodes, NUM_CUTS + 1, num_pins + 1), np.int32),
        level=np.zeros(num_nodes, np.int32),
        required=np.full(num_nodes, UNBOUNDED, np.int32),
        fanouts=np.zeros(num_nodes, np.int32),
        flow=np.zeros(num_nodes),
    )
    cover.cuts[:, NUM_CUTS, 0] = np.arange(num_nodes)
    cover.cuts[first:, 0, :2] = np.sort(netlist.fanins >> 1)[:, ::-1]
    return cover


@keeps_origin
def tidied(netlist: Netlist) -> Netlist:
    """The same LUTs as a device takes them: no inverted literals, idle pins or duplicates."""
    return without_inversions(hashed_luts(netlist))


def _chosen_luts(netlist: Netlist, cover: _Cover, num_pins: int) -> Netlist:
    first, copies = netlist.first_gate, netlist.literals
    roots = first + np.flatnonzero(cover.fanouts[first:])
    cuts, tables = cover.cuts[roots, 0, :num_pins], np.zeros(len(roots), np.uint64)
    _cut_tables(Cones.of(netlist), roots, np.ascontiguousarray(cuts), tables)
    copies[roots] = copies[first : first + len(roots)].copy()
    return tidied(Netlist(netlist.num_inputs, copies[cuts], tables, netlist.outputs_among(copies)))


@kernel
def _cut_tables(cones: Cones, roots: NDArray, cuts: NDArray, tables: NDArray) -> None:
    for index in range(len(roots)):
        tables[index] = cone_word(cones, roots[index], cuts[index], 0)


@kernel
def _rank_cuts(
    cover: _Cover,
    sources: NDArray,
    expected_fanouts: NDArray,
    level_price: float,
    leaf_price: float,
    ranks: NDArray,
    signatures: NDArray,
) -> None:
    """Rebuild each gate's cuts. Its last choice competes too, so one is always shallow enough."""
    cuts, first = cover.cuts, len(cover.cuts) - len(sources)
    trial = cuts[0, 0]  # the constant has no cuts of its own
    for node in range(first, len(cuts)):
        kept, left, right = cuts[node], sources[node - first, 0], sources[node - first, 1]
        for index in range(NUM_CUTS + 1):
            signatures[0, index] = _signature(cuts[left, index])
            signatures[1, index] = _signature(cuts[right, index])
        count = 0
        for pair in range(-1, (NUM_CUTS + 1) ** 2):
            of_left, of_right = divmod(pair, NUM_CUTS + 1)
            union = signatures[0, of_left] | signatures[1, of_right]
            if pair >= 0 and popcount(union) >= len(trial):
                continue
            a = cuts[left, of_left] if pair >= 0 else kept[0]
            b = cuts[right, of_right] if pair >= 0 else kept[0]
            size = _unite(a, b, trial)
            if size == 0:
                continue
            level = _level_of(cover, trial)
            if count and level > cover.required[node]:
                continue
            rank = _flow_of(cover, trial) + level_price * level + leaf_price * size
            count = _insert(kept, ranks, count, trial, rank)
        for index in range(count, NUM_CUTS):
            kept[index, 0] = 0
        cover.level[node] = _level_of(cover, kept[0])
        cover.flow[node] = _flow_of(cover, kept[0]) / expected_fanouts[node]


@inlined
def _signature(cut: NDArray) -> np.uint64:
    """A bit for each leaf, which shows most unions to be too large; all bits for no cut."""
    bits = np.uint64(0) if cut[0] else ~np.uint64(0)
    for leaf in cut:
        bits |= np.uint64(leaf != 0) << np.uint64(leaf & 63)
    return bits


@inlined
def _unite(a: NDArray, b: NDArray, union: NDArray) -> int:
    """Write the leaves of both cuts to `union`, and return their number, or 0 if too many."""
    in_a = in_b = size = 0
    for pin in range(len(union)):
        leaf = union[pin] = max(a[in_a], b[in_b])
        size += leaf != 0
        in_a += leaf != 0 and a[in_a] == leaf
        in_b += leaf != 0 and b[in_b] == leaf
    return size if size < len(union) else 0


@inlined
def _insert(kept: NDArray, ranks: NDArray, count: int, cut: NDArray, rank: float) -> int:
    """Put a cut in its place, unless a better one needs only its leaves. Returns the new count."""
    place = 0
    while place < count and ranks[place] <= rank:
        shared = 0
        for leaf in cut:
            shared += leaf != 0 and kept[place, shared] == leaf
        if kept[place, shared] == 0:
            return count
        place += 1
    if place == NUM_CUTS:
        return count
    for index in range(min(count, NUM_CUTS - 1), place - 1, -1):
        ranks[index] = ranks[index - 1] if index > place else rank
        for pin in range(len(cut)):
            kept[index, pin] = kept[index - 1, pin] if index > place else cut[pin]
    return min(count + 1, NUM_CUTS)


@inlined
def _level_of(cover: _Cover, cut: NDArray) -> int:
    level = 0
    for pin in range(len(cut)):
        level = max(level, cover.level[cut[pin]])
    return level + 1


@inlined
def _flow_of(cover: _Cover, cut: NDArray) -> float:
    flow = 1.0
    for pin in range(len(cut)):
        flow += cover.flow[cut[pin]]
    return flow


@kernel
def _trace_back(cover: _Cover, first: int) -> None:
    """Carry fan-outs and required levels from the outputs down through the chosen cuts."""
    for node in range(len(cover.cuts) - 1, first - 1, -1):
        if cover.fanouts[node]:
            for leaf in cover.cuts[node, 0]:
                cover.fanouts[leaf] += 1
                cover.required[leaf] = min(cover.required[leaf], cover.required[node] - 1)


@kernel
def _recover_area(cover: _Cover, first: int, queue: NDArray) -> None:
    """Give each gate the cut that adds the fewest LUTs to those already in use."""
    for node in range(first, len(cover.cuts)):
        kept, in_use = cover.cuts[node], cover.fanouts[node] > 0
        if in_use:
            _count_fanouts(cover, kept[0], -1, first, queue)
        best, fewest = 0, UNBOUNDED
        for index in range(NUM_CUTS):
            if kept[index, 0] and _level_of(cover, kept[index]) <= cover.required[node]:
                added = _count_fanouts(cover, kept[index], 1, first, queue)
                _count_fanouts(cover, kept[index], -1, first, queue)
                if added < fewest:
                    best, fewest = index, added
        for pin in range(kept.shape[1]):
            kept[0, pin], kept[best, pin] = kept[best, pin], kept[0, pin]
        cover.level[node] = _level_of(cover, kept[0])
        if in_use:
            _count_fanouts(cover, kept[0], 1, first, queue)


@inlined
def _count_fanouts(cover: _Cover, cut: NDArray, change: int, first: int, queue: NDArray) -> int:
    """Reference or dereference a cut's leaves. Returns how many LUTs come into use or leave it."""
    done = found = 0
    while True:
        for leaf in cut:
            cover.fanouts[leaf] += change
            if leaf >= first and cover.fanouts[leaf] == (change > 0):
                queue[found] = leaf
                found += 1
        if done == found:
            return found
        cut = cover.cuts[queue[done], 0]
        done += 1
