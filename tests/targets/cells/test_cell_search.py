from dataclasses import replace
from functools import reduce

import numpy as np
import pytest
from cell_support import TINY, edited
from hypothesis import given
from hypothesis import strategies as st
from support import is_right, netlists, seeds, table_of, tables, truth_strings

import semsynth
from semsynth.anneal import optimise
from semsynth.anneal.budget import Budget, Monitor
from semsynth.anneal.care import Care
from semsynth.anneal.partition import Partition
from semsynth.base.errors import InputError, LimitError
from semsynth.flow.search import search
from semsynth.netlist import Builder
from semsynth.netlist.simulate import simulate
from semsynth.options import Options
from semsynth.spec import Spec
from semsynth.targets.cells import cell_target
from semsynth.targets.cells.adders import with_adders
from semsynth.targets.cells.buffering import buffered
from semsynth.targets.cells.frame import window_timer
from semsynth.targets.cells.timing import Analysis, Timer
from semsynth.targets.depth import UNBOUNDED, DepthGoal

MULTIPLIER = table_of(lambda row: (row >> 3) * (row & 7), 6, 6)
CHOICES = [
    {"liberty": TINY},
    {"liberty": TINY, "dont_use": ["buf*", "tie*", "n*2_?"]},
    {"target": "nand"},
    {"target": "nor"},
]
targets = st.sampled_from(CHOICES).map(lambda choice: Options(**choice).cell_target())


def searched(table, **options):
    """Without Yosys, which only the default bound needs."""

    options = Options(**{"effort": 0.1, "jobs": 1, **options})
    return search(Spec.from_table(table), options, Monitor())


def is_of_cells(netlist):
    """Each gate has its cell's table and just its pins, and nothing is inverted or constant."""
    return (
        all(
            table == cell.table
            and [pin > 0 for pin in pins] == [at < len(cell.inputs) for at in range(len(pins))]
            for cell, table, pins in zip(netlist.cells, netlist.tables, netlist.fanins, strict=True)
        )
        and not (netlist.fanins % 2).any()
        and not (netlist.outputs % 2).any()
        and netlist.outputs.all()
    )


def adder(width):
    builder = Builder(2 * width + 1)
    carry, sums = builder.inputs[-1], []
    for a, b in zip(builder.inputs[:width], builder.inputs[width:-1], strict=True):
        sums.append(builder.xor(half := builder.xor(a, b), carry))
        carry = builder.mux(half, carry, a)
    return builder.finish([*sums, carry])


@given(netlists(), targets, st.sampled_from([None, 0]))
def test_mapping_keeps_the_function(gates, target, bound):
    cells = target.mapped(gates, bound)
    assert is_of_cells(cells) and truth_strings(cells) == truth_strings(gates)


def test_the_mapper_finds_complex_cells():
    builder = Builder(3)
    a, b, c = builder.inputs
    gates = builder.finish([builder.or_(builder.and_(a, b), c) ^ 1])
    assert Options(liberty=TINY).cell_target().mapped(gates, None).counts == {"aoi21_1": 1}


@given(tables(), st.sampled_from(CHOICES), st.sampled_from(["min", "none", 1000]), seeds)
def test_the_search_is_right_under_any_options(table, choice, bound, seed):
    limit = {"max_delay" if "liberty" in choice else "max_depth": bound}
    netlist = searched(table, effort=0.02, seed=seed, **choice, **limit).netlist
    assert is_of_cells(netlist) and is_right(netlist, table) and not netlist.num_overloaded


@pytest.mark.parametrize(
    ("function", "num_inputs", "num_outputs", "least"),
    [(lambda row: row.bit_count() & 1, 2, 1, 4), (lambda row: row.bit_count(), 3, 2, 9)],
)
def test_the_known_least_numbers_of_nands_are_found(function, num_inputs, num_outputs, least):
    assert (
        searched(table_of(function, num_inputs, num_outputs), target="nand", effort=3).size == least
    )


def test_a_cell_of_six_inputs_is_found():
    table = table_of(lambda row: int(not row & row >> 1 & 0b10101), 6)
    assert searched(table, liberty=TINY, max_delay=None, effort=3).netlist.counts == {"aoi222_1": 1}


def test_annealing_gains_and_area_trades_against_delay():
    mapped = searched(MULTIPLIER, liberty=TINY, max_delay="none", effort=0)
    small, fast = (
        searched(MULTIPLIER, liberty=TINY, max_delay=it, effort=0.3) for it in ("none", "min")
    )
    assert small.area < 0.8 * mapped.area and fast.delay < 0.7 * min(small.delay, mapped.delay)
    bound = round(1.25 * fast.delay, 3)
    between = searched(MULTIPLIER, liberty=TINY, max_delay=bound, effort=0.3)
    assert between.delay <= bound and small.area < between.area < fast.area


def test_a_bound_out_of_reach_is_refused_with_the_delay_reached():
    with pytest.raises(
        LimitError, match=r"--max-delay 0.05 was found; the fastest takes 0\.\d{3} ns"
    ):
        searched(MULTIPLIER, liberty=TINY, max_delay=0.05)


def test_a_late_input_enters_last():
    table = table_of(lambda row: int(row == 255), 8)
    late = {Spec.from_table(table).inputs[2]: 20}
    assert (
        searched(table, target="nand", max_depth="min", arrival=late, effort=3).netlist.delay == 22
    )


def test_max_fanout_is_observed(tmp_path):
    library = edited(tmp_path, "direction : output;", r"\g<0> max_fanout : 3;")
    netlist = searched(MULTIPLIER, liberty=library, max_delay=None, effort=0.05).netlist
    assert max(netlist.fanout_counts()[1:]) == 3 and not netlist.num_overloaded


@given(seeds)
def test_a_window_is_timed_as_in_the_whole(seed):
    rng, target = np.random.default_rng(seed), Options(liberty=TINY).cell_target()
    partition = Partition(target._tagged(target.mapped(adder(6), 0)), 12, rng)
    whole, run = partition.netlist, partition.runs[rng.integers(len(partition.runs))]
    analysis = Analysis(Timer.of(*Options(liberty=TINY).cells), whole, target.tags.kinds(whole))
    window = partition.window(run)
    nodes, kinds = np.hstack([0, window.leaves, run]), target.tags.kinds(window.netlist)
    timer = window_timer(analysis, window.netlist, kinds, nodes, analysis.delay, 1)
    alone = Analysis(timer, window.netlist, kinds)
    assert alone.times.arrivals[1:] == pytest.approx(analysis.times.arrivals[nodes[1:]], rel=0.01)
    slacks = analysis.delay - analysis.times.arrivals - analysis.outside().tails
    assert analysis.delay - alone.finishes().max() == pytest.approx(slacks[run].min(), abs=0.005)


def test_a_heavy_load_gets_a_strong_cell():
    table = table_of(lambda row: 1 - row, 1)
    light, heavy = (searched(table, liberty=TINY, max_delay=None, load=it) for it in (0.01, 0.15))
    assert (light.netlist.counts, heavy.netlist.counts) == ({"inv_1": 1}, {"inv_4": 1})


def test_delay_is_read_from_the_tables():
    """An inverter between the driver and 10.5 fF, worked by hand from tiny.lib."""
    result = searched(table_of(lambda row: 1 - row, 1), liberty=TINY, max_delay=None, load=0.0105)
    # The driver takes 9 ps more with 2.5 fF, and falls in 23 ps; the inverter then rises in 70 ps.
    assert result.delay == pytest.approx(0.081, abs=0.002)


@pytest.mark.parametrize("dont_use", [(), "buf*"])
def test_buffers_keep_each_net_within_its_limit(dont_use):
    options = Options(liberty=TINY, dont_use=dont_use)
    builder, (library, conditions) = Builder(9), options.cells
    first, *others = builder.inputs
    pairs = [builder.xor(a, b) for a in others for b in others if a < b]
    gates = builder.finish([builder.and_(first, it ^ flip) for it in pairs for flip in (0, 1)])
    cells, timer = options.cell_target().mapped(gates, None), Timer.of(library, conditions)
    assert not cells.num_overloaded
    netlist, kinds = buffered(library, timer, cells, cells.cell_kinds, 0.02)
    assert Analysis(timer, netlist, kinds).times.loads.max() <= 0.02
    assert truth_strings(netlist) == truth_strings(gates)


@given(netlists(max_inputs=4, max_gates=40))
def test_adders_keep_the_function_and_save_area(gates):
    target = Options(liberty=TINY).cell_target()
    cells = target.mapped(gates, None)
    cheap = [replace(it, area=1) if it.has_twins else it for it in cells.library.cells]
    library = replace(cells.library, cells=tuple(cheap))
    netlist, kinds = with_adders(library, cells, cells.cell_kinds) or (cells, cells.cell_kinds)
    assert truth_strings(netlist) == truth_strings(gates)
    assert library.areas[kinds].sum() <= cells.area


def test_a_full_adder_is_one_instance():
    result = searched(table_of(int.bit_count, 3, 2), liberty=TINY, max_delay=None)
    assert (result.size, result.area) == (1, 17)
    assert result.prepare("adder.v")[0].text.count(b"fa_1 ") == 1 and result.proven


@pytest.mark.parametrize("depth", [UNBOUNDED, DepthGoal(2500)])
def test_a_wide_circuit_is_annealed_with_a_miter(depth, monkeypatch):
    monkeypatch.setattr(optimise, "MAX_WHOLE_GATES", 90)  # so that windows come into play
    target, gates = Options(liberty=TINY, dont_use="fa_1").cell_target(), adder(16)
    cells = target.smallest([gates], Care(), Budget.of(work=4e8), depth=depth, table=None, seed=0)
    rows = np.random.default_rng(0).integers(1 << 64, size=(33, 64), dtype=np.uint64)
    assert is_of_cells(cells) and (simulate(cells, rows) == simulate(gates, rows)).all()
    assert cells.area < target.mapped(gates, depth.levels).area and not depth.excludes(cells.delay)


def test_threads_do_not_change_the_result():
    one, two = (searched(MULTIPLIER, liberty=TINY, max_delay=1, jobs=it).netlist for it in (1, 2))
    assert one.structure == two.structure and one.counts == two.counts


def test_a_library_without_timing_gives_area_alone(tmp_path):
    path = edited(tmp_path, r"(?s)timing \(\) \{.*?\n      \}", "")
    result = searched(MULTIPLIER, liberty=path, max_delay="none")
    assert result.area and result.delay is None and is_right(result.netlist, MULTIPLIER)
    with pytest.raises(InputError, match="it has no tables of delays"):
        Options(liberty=path, max_delay=1)


def test_the_cache_keeps_cells_and_knows_the_library(tmp_path):
    def cached(path):
        spec = Spec.from_table(table_of(lambda row: row >> 1 & row & 1, 2))
        return semsynth.synthesize(spec, liberty=path, effort=0, prove=False, cache=tmp_path / "c")

    first, again = (cached(edited(tmp_path, "area : 6", "area : 5")) for _ in range(2))
    assert (first.area, first.delay) == (again.area, again.delay) and first.area == 5
    assert cached(edited(tmp_path, "area : 6", "area : 4.5")).area == 4.5


@pytest.mark.parametrize("max_delay", ["min", 5.0])
def test_the_usual_flow_s_circuit_is_a_start_under_any_bound(max_delay):
    def that_of_yosys(starts, *_, **__):
        return next(it for it in starts if it.origin == "Yosys")

    options = Options(liberty=TINY, max_delay=max_delay, effort=0)
    result = search(Spec.from_table(MULTIPLIER), options, Monitor(), that_of_yosys)
    assert result.area and is_right(result.netlist, MULTIPLIER)


def test_a_start_between_the_smallest_and_the_shallowest_can_meet_a_bound(monkeypatch):
    def all_of(groups):
        builder = Builder(12)
        trees = (builder.all_of(builder.inputs[start:end]) for start, end in groups)
        return builder.finish([reduce(builder.and_, trees)])

    monkeypatch.setattr(cell_target, "MAPPED_GATES", 0)
    chain = all_of((at, at + 1) for at in range(12))
    between = all_of([(0, 4), (4, 8), (8, 10), (9, 12)]).named("between")
    shallowest = all_of([(0, 8), (5, 12)])
    assert chain.size < between.size < shallowest.size
    assert chain.depth > between.depth > shallowest.depth
    target = Options(liberty=TINY).cell_target()
    bound = DepthGoal(target.mapped(between, 0).delay)
    starts, budget = [chain, between, shallowest], Budget.of(work=0)
    found = target.smallest(starts, Care(), budget, depth=bound, table=None, seed=0)
    assert found.origin == "between"
