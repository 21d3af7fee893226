"""The multiplexers of a word take fewer LUTs with new control signals."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import seeds

from semsynth.anneal.care import Care
from semsynth.logic.formulas import unmapped
from semsynth.netlist import Builder
from semsynth.netlist.basis import XAIG
from semsynth.netlist.simulate import simulate
from semsynth.targets.luts.datapath.rebuilding import with_new_multiplexers
from semsynth.targets.luts.datapath.selection import Control, Data, selector
from semsynth.targets.luts.mapper import map_to_luts


def value(node, case, data):
    if isinstance(node, Data):
        return data[node.place]
    if isinstance(node, Control):
        return node.ones >> case & 1
    return node.table >> sum(value(it, case, data) << k for k, it in enumerate(node.pins)) & 1


def luts_in(node, num_pins):
    pins = getattr(node, "pins", ())
    assert len(pins) <= num_pins
    return (len(pins) > 1) + sum(luts_in(it, num_pins) for it in pins)


@given(seeds, st.integers(2, 6), st.sampled_from([4, 6]))
def test_a_selector_has_each_case_s_function(seed, num_data, num_pins):
    rng, columns = np.random.default_rng(seed), np.indices([2] * num_data, np.bool_)
    operations = np.logical_or, np.logical_or, np.logical_or, np.logical_xor, np.logical_and
    sums = (columns[rng.random(num_data) < 0.3] for _ in range(rng.integers(1, 7)))
    functions = np.array([operations[rng.integers(5)].reduce(it) for it in sums])
    cases = [1 << it for it in range(len(functions))]
    if node := selector(functions, cases, range(num_data), num_pins):
        luts_in(node, num_pins)
        for (case, *data), wanted in np.ndenumerate(functions):
            assert value(node, case, data) == wanted


@pytest.mark.parametrize(("num_data", "num_luts"), [(2, 1), (4, 2), (6, 3), (8, 4)])
def test_a_lut4_chooses_between_two_inputs(num_data, num_luts):
    functions = np.indices([2] * num_data, np.bool_)
    node = selector(functions, [1 << it for it in range(num_data)], range(num_data), 4)
    assert luts_in(node, 4) == num_luts


@settings(max_examples=10)
@given(seeds, st.booleans())
def test_a_word_of_gates_or_luts_keeps_its_function_in_two_luts_a_bit(seed, is_mapped):
    rng, builder = np.random.default_rng(seed), Builder(3 + 4 * 16)
    selects, data = (
        builder.inputs[:3],
        np.reshape(builder.inputs[3:], (16, 4)) ^ rng.integers(2, size=4),
    )
    outputs = []
    for value, *others in data.tolist():
        for select, other in zip(selects, others, strict=True):
            value = builder.mux(select, other, value)
        outputs.append(value)
    gates = builder.finish(outputs)
    plain = map_to_luts(gates, 4, None)
    luts = with_new_multiplexers(plain if is_mapped else gates, Care(), 4, bool)
    rows = rng.integers(1 << 64, size=(gates.num_inputs, 8), dtype=np.uint64)
    assert (simulate(unmapped(luts, XAIG), rows) == simulate(gates, rows)).all()
    assert luts.size <= 2 * 16 + 4 < 3 * 16 <= plain.size
