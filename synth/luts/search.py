"""The search for a LUT circuit: map every start, choose a depth, and anneal the LUTs.

Annealed gates map to a better start mainly for large circuits, and to a worse one for ROM-like
tables. So they get a small share of the budget, and then race the other starts.
"""

from collections.abc import Callable, Sequence

from semsynth.luts.builder import tidied
from semsynth.luts.devices import DEVICES, lut_count
from semsynth.luts.mapper import map_to_luts
from semsynth.luts.starts import lut_starts
from semsynth.luts.wide import with_wide_muxes
from semsynth.netlist import Netlist
from semsynth.refine.budget import Budget
from semsynth.refine.flatten import flatten_to
from semsynth.spec import Table

Refine = Callable[[Sequence[Netlist], Budget, int | None], Netlist]

GATE_SHARE = 0.12
NUM_RACERS = 8
GOOD_SIZE = 3  # times the smallest start's size: larger starts rarely catch up
FLATTENED_GATES = 2500  # in all, beyond the smallest start; flattening takes 0.3 ms a gate
SPARE_LEVELS = 0.2  # by default, as a fraction of the least depth


def synthesize_luts(
    gate_starts: Sequence[Netlist],
    table: Table | None,
    refine: Refine,
    budget: Budget,
    *,
    num_pins: int,
    device: str | None = None,
    max_depth: int | str | None = "default",
) -> Netlist:
    """The smallest LUT circuit found within `max_depth`, or else the least late one.

    `refine(starts, budget, max_depth)` anneals gates or LUTs. A complete `table` adds starts of
    its own, and the device's wide multiplexers. `max_depth` may be "min" or "default".
    """
    gate_starts = sorted(gate_starts, key=lambda start: start.size)
    starts = [map_to_luts(start, num_pins, 0) for start in _good(gate_starts, 2 * GOOD_SIZE)]
    starts += lut_starts(table, num_pins=num_pins) if table else []
    if max_depth is not None and budget.left:
        starts += [map_to_luts(flat, num_pins, 0) for flat in _flattened(gate_starts)]
    bound = _bound(starts, max_depth)
    if budget.left:
        # A LUT covers about half as many levels of gates as it has pins.
        gates = refine(gate_starts, budget.part(GATE_SHARE), bound and bound * num_pins // 2 + 1)
        starts.append(map_to_luts(gates, num_pins, bound))
        if bound is not None and starts[-1].depth > bound:
            starts += [map_to_luts(flat, num_pins, bound) for flat in _flattened([gates])]

    def rank(netlist: Netlist) -> tuple[int, int]:
        return 0 if bound is None else max(netlist.depth, bound), lut_count(netlist, device)

    best = min(starts, key=rank)
    if budget.left:
        # A start that is slightly late may yet work its way down.
        others = [start for start in _good(starts, GOOD_SIZE) if start is not best]
        others.sort(key=lambda start: (rank(start)[0] > rank(best)[0] + 1, start.size))
        best = min(tidied(refine([best, *others][:NUM_RACERS], budget, bound)), best, key=rank)
    if table and device and DEVICES[device].muxes:
        # Wide multiplexers are far quicker than LUTs, so only a bound that was asked for holds.
        best = with_wide_muxes(
            best, table, DEVICES[device], None if max_depth == "default" else bound
        )
    return best


def _good(starts: Sequence[Netlist], factor: int) -> list[Netlist]:
    smallest = min(start.size for start in starts)
    return [start for start in starts if start.size <= factor * smallest]


def _flattened(gate_starts: Sequence[Netlist]) -> list[Netlist]:
    """The shallowest forms of the smallest start and, while work lasts, of the shallow ones."""
    chosen, gates_left = [gate_starts[0]], FLATTENED_GATES
    for start in sorted(gate_starts[1:], key=lambda start: start.depth):
        if start.size <= gates_left:
            chosen.append(start)
            gates_left -= start.size
    return [flatten_to(start, 0, xor=True) for start in chosen]


def _bound(starts: Sequence[Netlist], max_depth: int | str | None) -> int | None:
    if not isinstance(max_depth, str):
        return max_depth
    if max_depth == "min":
        return min(start.depth for start in starts)
    least = min(start.depth for start in _good(starts, GOOD_SIZE))
    return least + int(SPARE_LEVELS * least)
