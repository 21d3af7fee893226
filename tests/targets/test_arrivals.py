import numpy as np
import pytest
from hypothesis import given
from support import netlists, seeds, table_of, truth_strings

import semsynth
from semsynth.anneal.budget import Monitor
from semsynth.base.errors import LimitError
from semsynth.flow.search import search
from semsynth.logic.sop_balancing import sop_balance
from semsynth.netlist.balance import balance
from semsynth.netlist.basis import XAIG
from semsynth.options import Options
from semsynth.report import summary
from semsynth.spec import Spec

ADDER = Spec.from_table(table_of(lambda row: (row >> 4) + (row >> 1 & 7) + (row & 1), 7, 4))
CARRY = {ADDER.inputs[-1]: 20}


def searched(**options):
    return search(ADDER, Options(effort=0.1, jobs=1, **options), Monitor())


@given(netlists(), seeds)
def test_balancing_keeps_the_function_and_is_no_later(gates, seed):
    arrivals = np.random.default_rng(seed).integers(6, size=gates.num_inputs, dtype=np.int32)
    for found in balance(gates, arrivals), sop_balance(gates, 0, basis=XAIG, arrivals=arrivals):
        assert truth_strings(found) == truth_strings(gates)
        assert found.delay_after(arrivals) <= gates.delay_after(arrivals)


@pytest.mark.parametrize(("target", "least"), [("xaig", 22), ("aig", 22), ("lut4", 21)])
def test_a_late_carry_enters_last(target, least):
    late = searched(target=target, arrival=CARRY, max_depth="min")
    assert late.finish == least and f"comes at level {least}" in summary(late.record())
    arrivals = late.options.arrival_levels(ADDER.inputs)
    assert searched(target=target, max_depth="none").netlist.delay_after(arrivals) > least


def test_the_bound_counts_from_the_first_input():
    with pytest.raises(LimitError, match="the shallowest has 22 levels"):
        searched(arrival=CARRY, max_depth=21)
    with pytest.raises(semsynth.InputError, match="take no account of --arrival"):
        searched(arrival=CARRY, stages=1)
