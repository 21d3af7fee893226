"""Puts a device's free multiplexers to use, where that takes fewer LUTs than annealing left.

The forms tried are the annealed network, its cones as trees, and Shannon's decomposition down to
trees. Each output then takes the form that makes the total least.
"""

from semsynth.netlist import Netlist
from semsynth.netlist.netlist import Times, keeps_origin
from semsynth.spec import Table
from semsynth.targets.luts.decomposer import Decomposer
from semsynth.targets.luts.lut_builder import LutBuilder
from semsynth.targets.luts.mux_trees import ConeTrees

MAX_WORK = 3_000_000  # LUTs visited while trying outputs one by one
MAX_COLLAPSED_LUTS = 5000  # a LUT's cones take up to a millisecond


@keeps_origin
def with_wide_muxes(
    netlist: Netlist,
    table: Table | None,
    max_tiers: int,
    max_depth: int | None,
    arrivals: Times = 0,
) -> Netlist:
    """The netlist, or one that takes fewer of the device's LUTs. `table` gives more forms."""
    builder = LutBuilder(netlist.num_inputs, netlist.num_pins)
    given = builder.include(netlist)
    forms: list[list[int]] = []
    if netlist.size <= MAX_COLLAPSED_LUTS:
        cones = ConeTrees(builder.finish(given), builder, max_tiers)
        forms += cones.collapsed(), cones.roms()
    if table:
        decomposer = Decomposer(table, builder)
        widths = range(netlist.num_pins + 1, netlist.num_pins + 1 + max_tiers)
        forms += map(decomposer.shannon, widths)

    def is_early(outputs: list[int]) -> bool:
        return max_depth is None or builder.finish(outputs).delay_after(arrivals) <= max_depth

    forms = [given, *filter(is_early, forms)]
    num_trials = MAX_WORK // len(forms) // (1 + sum(map(builder.cost, forms)))
    choices = [(index, literal) for form in forms for index, literal in enumerate(form)]

    def improved(outputs: list[int]) -> list[int]:
        for index, literal in choices[:num_trials]:
            trial = [*outputs[:index], literal, *outputs[index + 1 :]]
            outputs = min(outputs, trial, key=builder.cost)
        return outputs

    mixes = sorted([*forms, *map(improved, forms)], key=builder.cost)
    best = next(filter(is_early, mixes), given)
    return builder.finish(best)
