import numpy as np
from cover_support import meaning
from hypothesis import strategies as st

from semsynth.anneal import optimise
from semsynth.anneal.care import Care
from semsynth.anneal.moves.gate_resubstitution import move_for
from semsynth.anneal.moves.lut_resubstitution import LUT_MOVE
from semsynth.base.bits import all_rows, pack, unpack
from semsynth.netlist.basis import XAIG
from semsynth.netlist.simulate import simulate
from semsynth.spec import Spec, bus
from semsynth.targets.luts.mapper import map_to_luts

pin_counts = st.sampled_from([2, 4, 6])


def with_pins(netlist, num_pins, max_depth=None):
    return netlist if num_pins == 2 else map_to_luts(netlist, num_pins, max_depth)


def move_of(start, basis=XAIG):
    return LUT_MOVE if start.is_mapped else move_for(basis)


def optimised(starts, spec, budget, basis):
    return optimise.optimise(starts, Care.of_spec(spec), move_of(starts[0], basis), budget)


def random_pla(seed, num_inputs=21, num_rows=16, num_outputs=4, **options):
    rng = np.random.default_rng(seed)
    cubes = rng.choice(3, (num_rows, num_inputs), p=[0.25, 0.25, 0.5]).astype(np.uint8)
    values = rng.choice([1, 2, 3], (num_rows, num_outputs), p=[0.4, 0.1, 0.5]).astype(np.uint8)
    inputs, outputs = bus("x", num_inputs), bus("y", num_outputs)
    return Spec(inputs=inputs, outputs=outputs, cubes=cubes, values=values, **options)


def obeys_wide(netlist, spec):
    """Whether the netlist is right for `spec` under several settings of its further inputs."""
    rng, own = np.random.default_rng(0), np.tile(all_rows(spec.num_inputs), 16)
    spare = rng.random((netlist.num_inputs - spec.num_inputs, own.shape[1])) < 0.5
    values = unpack(simulate(netlist, pack(np.vstack([own, spare]))), own.shape[1])
    wanted = np.array([["01-".index(cell) for cell in it * 16] for it in meaning(spec)])
    return (values + wanted != 1).all()
