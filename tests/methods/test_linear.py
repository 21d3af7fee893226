"""Sums of inputs are rebuilt from fewer XORs, whatever reads them."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from support import seeds

from semsynth.methods import linear
from semsynth.netlist import Builder
from semsynth.netlist.simulate import simulate
from semsynth.targets.luts.mapper import map_to_luts


def sums(builder, matrix):
    return [builder.parity_of(np.compress(row, builder.inputs).tolist()) for row in matrix]


@settings(max_examples=20)
@given(seeds, st.sampled_from([12, 70]), st.sampled_from([2, 4, 6]))
def test_every_start_keeps_the_function(seed, num_inputs, arity):
    rng, builder = np.random.default_rng(seed), Builder(num_inputs)
    matrix = rng.random((14, num_inputs)) < 0.7
    matrix[:, 1], matrix[:, 2] = matrix[:, 0], False
    first, second, *others = (it ^ int(rng.integers(2)) for it in sums(builder, matrix))
    same = builder.xor(first, builder.xor(first ^ 1, builder.inputs[2]))
    given = builder.finish([builder.xor(builder.and_(first, second), same), same, *others])
    rows = rng.integers(1 << 64, size=(num_inputs, 4), dtype=np.uint64)
    for start in linear.linear_starts(given, arity, work=1e5):
        assert (simulate(start, rows) == simulate(given, rows)).all()


def test_a_dense_matrix_takes_far_fewer_luts_and_the_first_start_is_shallow():
    builder = Builder(24)
    given = builder.finish(sums(builder, np.random.default_rng(0).random((24, 24)) < 0.5))
    plain, shallow, _, small = (
        map_to_luts(it, 4, None) for it in (given, *linear.linear_starts(given, 4, work=1e7))
    )
    assert small.size <= 0.65 * plain.size and shallow.depth < small.depth
