"""Trades annealed outputs for plain ROMs where a device's free multiplexers make those smaller."""

from semsynth.luts.builder import LutBuilder
from semsynth.luts.devices import Device
from semsynth.luts.starts import Decomposer
from semsynth.netlist import Netlist
from semsynth.spec import Table

MAX_WORK = 3_000_000  # LUTs visited while trying outputs one by one


def with_wide_muxes(
    netlist: Netlist, table: Table, device: Device, max_depth: int | None
) -> Netlist:
    """The netlist, or a mix of its outputs and ROMs that takes fewer of the device's LUTs."""
    builder = LutBuilder(table.num_inputs, device.num_pins)
    decomposer = Decomposer(table, builder)
    forms = [builder.include(netlist)]
    for num_tiers in range(1, 1 + len(device.muxes)):
        rom = decomposer.shannon(device.num_pins + num_tiers)
        if max_depth is None or builder.finish(rom).depth <= max_depth:
            forms.append(rom)
    num_trials = MAX_WORK // len(forms) // (1 + sum(map(builder.cost, forms)))
    choices = [(index, literal) for form in forms for index, literal in enumerate(form)]

    def improved(outputs: list[int]) -> list[int]:
        for index, literal in choices[:num_trials]:
            trial = [*outputs[:index], literal, *outputs[index + 1 :]]
            outputs = min(outputs, trial, key=builder.cost)
        return outputs

    return builder.finish(min(map(improved, forms), key=builder.cost))
