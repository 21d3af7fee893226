from dataclasses import replace
from functools import reduce

import numpy as np
import pytest
from anneal_support import move_of, obeys_wide, optimised, pin_counts, random_pla, with_pins
from cover_support import pairs_spec, spec_of, specs, widened
from hypothesis import given, settings
from hypothesis import strategies as st
from support import bases, is_right, netlists, truth_strings

from semsynth.anneal.budget import Budget
from semsynth.anneal.care import Care
from semsynth.anneal.chain import Chain
from semsynth.anneal.miter.circuit_sat import (
    SATISFIABLE,
    UNDECIDED,
    UNSATISFIABLE,
    UNSET,
    input_that_sets,
)
from semsynth.anneal.windows import anneal_windows
from semsynth.base.bits import all_rows, pack
from semsynth.logic.cubes.verbatim import verbatim
from semsynth.methods.covers import cover_starts
from semsynth.netlist import Builder
from semsynth.netlist.basis import AIG, XAIG
from semsynth.netlist.simulate import simulate
from semsynth.spec import Cell


@settings(max_examples=200)
@given(netlists(max_inputs=8, max_gates=60), pin_counts)
def test_the_solver_finds_a_row_with_a_one_if_there_is_any(netlist, num_pins):
    netlist = with_pins(replace(netlist, outputs=netlist.outputs[:1]).swept(), num_pins)
    ones = np.array([bit == "1" for bit in truth_strings(netlist)[0]])
    verdict, cube = input_that_sets(netlist, max_conflicts=10_000)
    assert verdict == (SATISFIABLE if ones.any() else UNSATISFIABLE)
    if ones.any():
        rows = all_rows(netlist.num_inputs).T
        assert ones[((cube == UNSET) | (cube == rows)).all(axis=1)].all()


def test_the_solver_finds_one_row_among_very_many():
    builder = Builder(300)
    verdict, cube = input_that_sets(builder.finish([builder.all_of(builder.inputs)]), 0)
    assert (verdict, cube.tolist()) == (SATISFIABLE, [1] * 300)


def test_the_solver_learns_enough_for_two_orders_of_a_parity_and_says_when_it_gave_up():
    builder = Builder(10)
    orders = builder.inputs, [*builder.inputs[::2], *builder.inputs[1::2]]
    differ = builder.finish([builder.xor(*(reduce(builder.xor, order) for order in orders))])
    verdicts = [input_that_sets(differ, conflicts)[0] for conflicts in (3, 5000)]
    assert verdicts == [UNDECIDED, UNSATISFIABLE]


@pytest.mark.parametrize("num_pins", [2, 4, 6])
def test_a_sample_far_too_small_gives_a_right_circuit_only_with_the_miter(num_pins):
    spec = random_pla(1, num_inputs=20, unlisted=Cell.ZERO)
    start = with_pins(verbatim(spec, basis=XAIG), num_pins, max_depth=0)  # which wastes LUTs
    problem = Care.of_spec(spec).problem(start, move_of(start))
    unproven = Chain(start, replace(problem, surroundings=None), 0)
    proven = Chain(start, problem, 0)
    for chain in (unproven, proven):
        chain.run(5e7, 0.1)
    assert not is_right(unproven.best, spec.table)
    assert is_right(proven.best, spec.table) and is_right(proven.current, spec.table)
    assert proven.size < start.size


@settings(max_examples=60)
@given(specs(), bases, st.sampled_from([2, 4]))
def test_wide_tables_of_every_kind(spec, basis, num_pins):
    start = with_pins(verbatim(widened(spec), basis=basis), num_pins)
    result = optimised([start], widened(spec), Budget.of(work=3e6), basis=basis)
    assert obeys_wide(result, spec) and result.size <= start.size


def test_dont_cares_are_used():
    spec = widened(spec_of(["1011 1", "1101 1", "0110 0", "0001 0"], unlisted=Cell.FREE))
    assert optimised([verbatim(spec, basis=XAIG)], spec, Budget.of(work=1e7), basis=XAIG).size == 0


def test_threads_do_not_change_the_result():
    spec = random_pla(2, num_inputs=30, num_rows=20)
    starts = list(cover_starts(spec, basis=XAIG))
    for search in (
        lambda budget: optimised(starts, spec, budget, basis=XAIG),
        lambda budget: anneal_windows(starts[0], move_of(starts[0]), budget),
    ):
        one, two = (search(Budget.of(work=1e8, jobs=jobs)) for jobs in (1, 2))
        assert one.fanins.tolist() == two.fanins.tolist()


def test_a_table_whose_off_set_explodes():
    spec = pairs_spec(40)
    builder = Builder(80, basis=AIG)
    pairs = zip(builder.inputs[::2], builder.inputs[1::2], strict=True)
    start = builder.finish(
        [builder.any_of(builder.and_(a, builder.or_(a ^ 1, b)) for a, b in pairs)]
    )
    result = optimised([start], spec, Budget.of(work=3e8), basis=AIG)
    inputs = pack(np.random.default_rng(0).random((80, 4096)) < 0.15)
    assert (simulate(result, inputs) == simulate(start, inputs)).all()
    assert (start.size, result.size) == (119, 79)
