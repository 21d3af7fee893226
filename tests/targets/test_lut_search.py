from functools import reduce

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import is_right, table_of, tables

import semsynth
from semsynth.anneal.budget import Budget
from semsynth.anneal.care import Care
from semsynth.base.errors import InputError, LimitError
from semsynth.netlist import Builder
from semsynth.spec import Spec
from semsynth.targets.depth import UNBOUNDED
from semsynth.targets.luts import lut_target

MULTIPLIER = Spec.from_table(table_of(lambda row: (row >> 4) * (row & 15), 8, 8))


@settings(max_examples=15)
@given(
    tables(max_inputs=7),
    st.sampled_from([{"target": "lut4"}, {"target": "lut6"}, {"device": "ecp5"}]),
    st.sampled_from(["default", "min", "none", 5]),
    st.sampled_from([0, 0.003]),
)
def test_the_search_is_right_under_any_options(table, choice, max_depth, effort):
    spec = Spec.from_table(table)
    result = semsynth.synthesize(spec, max_depth=max_depth, effort=effort, prove=False, **choice)
    assert is_right(result.netlist, table)
    assert max_depth != 5 or result.depth <= 5


def test_depth_trades_against_size():
    least, default, unbounded = (
        semsynth.synthesize(MULTIPLIER, target="lut4", max_depth=depth, effort=0.1, prove=False)
        for depth in ("min", "default", "none")
    )
    assert default.depth <= least.depth + 2 < unbounded.depth
    assert unbounded.size < default.size < least.size


def test_a_depth_out_of_reach_is_refused():
    with pytest.raises(LimitError, match="no circuit within --max-depth 1"):
        semsynth.synthesize(MULTIPLIER, device="ice40", max_depth=1, effort=0.01)


def test_threads_do_not_change_the_result():
    one, two = (
        semsynth.synthesize(MULTIPLIER, target="lut4", effort=0.05, jobs=jobs, prove=False).netlist
        for jobs in (1, 2)
    )
    assert one.fanins.tolist() == two.fanins.tolist() and one.tables.tolist() == two.tables.tolist()


@pytest.mark.parametrize("options", [{"xor_cost": 0.5}, {"xor_cost": 2, "device": "ice40"}])
def test_an_xor_cost_that_cannot_apply_is_refused(options):
    with pytest.raises(InputError, match="--xor-cost"):
        semsynth.synthesize(MULTIPLIER, **options)


def test_a_large_circuit_goes_on_from_the_start_of_fewest_luts_not_gates(monkeypatch):
    monkeypatch.setattr(lut_target, "MAPPED_GATES", 0)  # as if each start were that large
    monkeypatch.setattr(lut_target, "MAX_RESTRUCTURED", 0)
    builder, width = Builder(4 + 4 * 250), 250
    a, b, c, d, *data = builder.inputs
    words = [data[4 * bit : 4 * bit + 4] for bit in range(width)]
    low, high = builder.and_(a, b), builder.and_(c, d)
    trees = [
        builder.mux(high, builder.mux(low, z, y), builder.mux(low, x, w)) for w, x, y, z in words
    ]

    def minterm(row):
        return reduce(builder.and_, (it ^ 1 ^ row >> at & 1 for at, it in enumerate([a, c, b, d])))

    def is_chosen(way):
        rows = (row for row in range(16) if (row & 5 == 5) + 2 * (row & 10 == 10) == way)
        return builder.any_of(map(minterm, rows))

    sums = [builder.any_of(map(builder.and_, map(is_chosen, range(4)), it)) for it in words]
    starts = [builder.finish(sums), builder.finish(trees)]
    assert starts[0].size < starts[1].size
    care, budget = Care.of_circuit(starts[0], None), Budget.of(work=1e7)
    luts = lut_target.Luts(6).smallest(starts, care, budget, depth=UNBOUNDED, table=None, seed=0)
    assert luts.size <= width + 2
