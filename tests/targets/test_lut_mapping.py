from functools import reduce

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import is_right, netlists, table_of, tables, truth_strings

from semsynth.netlist import TRUE, Builder
from semsynth.netlist.basis import AIG
from semsynth.spec import Table
from semsynth.targets.luts.decomposer import lut_starts
from semsynth.targets.luts.devices import DEVICES
from semsynth.targets.luts.lut_builder import LutBuilder
from semsynth.targets.luts.mapper import map_to_luts, tidied
from semsynth.targets.luts.wide_muxes import with_wide_muxes

pin_counts = st.sampled_from([4, 6])


def fits_a_device(netlist):
    """Devices have no inverters, on pins or on outputs."""
    outputs = netlist.outputs[netlist.outputs != TRUE]
    return not (netlist.fanins & 1).any() and not (outputs & 1).any()


def random_table(num_inputs, num_outputs):
    return Table.from_bits(np.random.default_rng(1).random((num_outputs, 1 << num_inputs)) < 0.5)


@given(netlists(max_inputs=9, max_gates=80), pin_counts, st.sampled_from([0, 3, None]))
def test_mapping_keeps_the_function(netlist, num_pins, max_depth):
    mapped = map_to_luts(netlist, num_pins, max_depth)
    assert mapped.num_pins == num_pins and fits_a_device(mapped)
    assert truth_strings(mapped) == truth_strings(tidied(mapped)) == truth_strings(netlist)
    if max_depth is not None:
        assert mapped.depth <= max(max_depth, map_to_luts(netlist, num_pins, 0).depth)


@pytest.mark.parametrize(("num_pins", "size", "depth"), [(4, 5, 2), (6, 3, 2)])
def test_parity_of_16_maps_to_its_optimum(num_pins, size, depth):
    builder = Builder(16, basis=AIG)
    parity = builder.finish([builder.parity_of(builder.inputs)])
    mapped = map_to_luts(parity, num_pins, 0)
    assert mapped.depth == depth and size <= mapped.size <= 5


def test_each_polarity_of_an_output_takes_a_lut():
    builder = LutBuilder(2, 4)
    a, b = builder.inputs
    both = builder.lut([a, b], 0b1000)
    netlist = builder.finish([both, both ^ 1, both ^ 1, a, a ^ 1, TRUE])
    assert truth_strings(netlist) == ["0001", "1110", "1110", "0011", "1100", "1111"]
    assert netlist.size == 3 and fits_a_device(netlist)


@given(tables(max_inputs=9), pin_counts)
def test_starts_are_right(table, num_pins):
    starts = list(lut_starts(table, num_pins=num_pins, aim=0))
    assert starts and all(is_right(start, table) and fits_a_device(start) for start in starts)


@pytest.mark.parametrize("modulus", [2, 3, 5])
def test_functional_decomposition_is_right_on_counters(modulus):
    table = table_of(lambda row: row.bit_count() % modulus == 0, 13)
    functional = next(lut_starts(table, num_pins=4))
    assert is_right(functional, table)
    assert functional.size <= {2: 4, 3: 11, 5: 28}[modulus]


def test_decoded_selects_take_three_inputs_in_two_levels():
    table = random_table(10, 1)
    *_, shannon, decoded = lut_starts(table, num_pins=4, aim=5)
    assert (shannon.depth, decoded.depth) == (1 + 6, 1 + 4) and is_right(decoded, table)


def test_a_four_way_choice_takes_two_lut4s():
    *_, shannon = lut_starts(random_table(8, 1), num_pins=4)
    assert shannon.size == 16 + 5 * 2


@given(tables(max_inputs=9), st.sampled_from(["ecp5", "xilinx", "gowin"]))
def test_wide_multiplexers_keep_the_function_and_never_cost(table, name):
    start = next(lut_starts(table, num_pins=DEVICES[name].num_pins))
    for known, max_depth in (table, None), (None, None), (table, start.depth):
        wide = with_wide_muxes(start, known, len(DEVICES[name].muxes), max_depth)
        assert is_right(wide, table) and fits_a_device(wide)
        assert wide.num_counted <= start.size
        assert max_depth is None or wide.depth <= max_depth


@pytest.mark.parametrize(("name", "luts"), [("ecp5", 17), ("xilinx", 4), ("gowin", 16)])
def test_a_random_rom_takes_only_its_leaves(name, luts):
    table, device = random_table(8, 3), DEVICES[name]
    start = next(lut_starts(table, num_pins=device.num_pins))
    assert with_wide_muxes(start, table, len(device.muxes), None).num_counted == 3 * luts
    assert with_wide_muxes(start, table, len(device.muxes), start.depth).depth <= start.depth


X = [np.arange(1 << 11) >> bit & 1 for bit in range(11)]


def rom(*address):
    return np.random.default_rng(3).integers(2, size=256)[reduce(lambda a, b: 2 * a + b, address)]


@pytest.mark.parametrize(
    ("name", "outputs", "luts"),
    [
        ("gowin", [rom(*X[::2]), rom(*X[1::2])], 4 + 2),  # inputs that interleave
        ("xilinx", [rom(*X[:8]), 1 - rom(*X[:8])], 4 + 1),  # an inverter, not a second ROM
        ("ecp5", [rom(X[0] & X[4], *X[1:4], *X[5:7])], 1 + 4),  # logic before the address
        ("gowin", [rom(X[0] ^ X[9], *X[1:7], X[7] | X[8] & X[10])], 2 + 16),
        ("xilinx", [np.choose(4 * X[8] + 2 * X[9] + X[10], X[:8])], 2),  # an 8:1 choice
    ],
)
def test_hidden_roms_take_only_their_leaves(name, outputs, luts):
    table, device = Table.from_bits(np.array(outputs, bool)), DEVICES[name]
    *_, start = lut_starts(table, num_pins=device.num_pins)
    wide = with_wide_muxes(start, table, len(device.muxes), None)
    assert is_right(wide, table) and wide.num_counted <= luts


@pytest.mark.parametrize("max_depth", [None, 5])
def test_a_rotator_takes_a_lut_for_each_multiplexer(max_depth):
    builder = Builder(37)
    word = builder.inputs[5:]
    for stage, bit in enumerate(builder.inputs[:5]):
        word = [builder.mux(bit, word[at - (1 << stage)], word[at]) for at in range(32)]
    assert map_to_luts(builder.finish(word), 4, max_depth).size == 5 * 32
