import numpy as np
import pytest
from anneal_support import move_of, obeys_wide, optimised, pin_counts, with_pins
from cover_support import specs, widened
from hypothesis import given, settings
from hypothesis import strategies as st
from support import is_right, netlists, seeds, table_of, truth_strings

from semsynth.anneal import optimise, windows
from semsynth.anneal.budget import Budget
from semsynth.anneal.care import Care
from semsynth.anneal.partition import Partition
from semsynth.anneal.problem import Rows
from semsynth.anneal.windows import anneal_windows
from semsynth.logic.cubes.verbatim import verbatim
from semsynth.netlist import Builder
from semsynth.netlist.basis import XAIG
from semsynth.spec import Spec


def use_small_windows(patch, num_gates):
    patch.setattr(windows, "SCALES", [windows.Scale(num_gates, 2 * num_gates, num_gates)])
    patch.setattr(windows, "SETUP_WORK", 1e5)


@settings(max_examples=60)
@given(netlists(max_inputs=8, max_gates=120), pin_counts, st.integers(2, 40), seeds)
def test_a_partition_is_the_same_circuit_in_runs_that_read_only_earlier_roots(
    netlist, num_pins, window_size, seed
):
    partition = Partition(with_pins(netlist, num_pins), window_size, np.random.default_rng(seed))
    whole = partition.netlist
    assert truth_strings(whole) == truth_strings(netlist)
    covered = [node for run in partition.runs for node in run]
    assert covered == list(range(whole.first_gate, whole.first_gate + whole.size))
    readable = set(range(1, whole.first_gate))
    for run in partition.runs:
        window, _ = partition.surrounded(run, window_size, window_size)
        assert len(run) <= window_size and readable.issuperset(window.leaves.tolist())
        readable.update(window.roots.tolist())


@settings(max_examples=40)
@given(netlists(max_inputs=8, max_gates=120), st.sampled_from([2, 4]), st.integers(4, 40), seeds)
def test_windows_keep_the_function_and_the_depth(netlist, num_pins, window_gates, seed):
    start = with_pins(netlist, num_pins)
    depth = start.depth + seed % 2
    with pytest.MonkeyPatch.context() as patch:
        use_small_windows(patch, window_gates)
        result = anneal_windows(
            start, move_of(start), Budget.of(work=2e7), max_depth=depth, seed=seed
        )
    assert truth_strings(result) == truth_strings(netlist)
    assert result.size <= start.size and result.depth <= depth


def test_windows_on_a_listed_table():
    table = table_of(lambda x: (x * x >> 3 & 15) if x % 3 else None, 9, 4)
    start = verbatim(Spec.from_table(table), basis=XAIG)
    assert start.size > max(scale.window for scale in windows.SCALES)
    result = anneal_windows(start, move_of(start), Budget.of(work=4e8), rows=Rows.listed(table))
    assert is_right(result, table) and result.size < start.size / 2


@settings(max_examples=40)
@given(specs(), st.sampled_from([2, 4]), st.integers(4, 20))
def test_windows_of_a_wide_table_use_only_its_dont_cares(spec, num_pins, window_gates):
    start = with_pins(verbatim(widened(spec), basis=XAIG), num_pins)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(optimise, "MAX_WHOLE_GATES", 0)
        use_small_windows(patch, window_gates)
        result = optimised([start], widened(spec), Budget.of(work=8e6), basis=XAIG)
    assert obeys_wide(result, spec) and result.size <= start.size


def test_windows_gain_from_the_values_that_never_occur(monkeypatch):
    """Where input 0 is 1, each XOR with it is an inverter. Without that, no gate can go."""
    use_small_windows(monkeypatch, 10)
    builder = Builder(31)
    first, *others = builder.inputs
    start = builder.finish([builder.xor(first, other) for other in others])
    everywhere = anneal_windows(start, move_of(start), Budget.of(work=2e8))
    if_first = anneal_windows(
        start, move_of(start), Budget.of(work=2e8), care=builder.finish([first])
    )
    assert (everywhere.size, if_first.size) == (30, 0)
    assert if_first.outputs.tolist() == [other ^ 1 for other in others]


@given(netlists(max_gates=60), pin_counts, seeds)
def test_each_port_may_have_its_own_time_and_care(gates, num_pins, seed):
    rng, start = np.random.default_rng(seed), with_pins(gates, num_pins)
    arrivals = rng.integers(4, size=start.num_inputs, dtype=np.int32)
    required = start.earliest(arrivals)[start.outputs >> 1] + np.int32(seed % 2)
    builder = Builder(start.num_inputs)
    care = builder.finish(rng.choice([1, *builder.inputs], len(start.outputs)).tolist())
    with pytest.MonkeyPatch.context() as patch:
        use_small_windows(patch, 8)
        result = optimise.optimise(
            [start],
            Care(circuit=care),
            move_of(start),
            Budget.of(work=3e7),
            max_depth=required,
            arrivals=arrivals,
        )
    assert result.negative_slack(required, arrivals) == 0 and result.size <= start.size
    for rows in zip(*map(truth_strings, (care, start, result)), strict=True):
        assert all(old == new for matters, old, new in zip(*rows, strict=True) if matters == "1")


def test_windows_gain_from_the_care_of_each_output(monkeypatch):
    use_small_windows(monkeypatch, 10)
    builder = Builder(60)
    enables, data = builder.inputs[:30], builder.inputs[30:]
    start = builder.finish(map(builder.and_, enables, data))
    care = Care(circuit=builder.finish(enables)).for_windows
    assert anneal_windows(start, move_of(start), Budget.of(work=2e8), care=care).size == 0
