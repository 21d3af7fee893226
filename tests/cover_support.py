"""Random Specs of every kind, and what they mean, worked out row by row."""

import itertools

import numpy as np
from hypothesis import strategies as st
from support import seeds, truth_strings

from semsynth.spec import Cell, Spec, bus


def spec_of(rows, **options):
    """A Spec from lines such as "1-0 1~", where ~ says nothing."""
    cubes, values = (
        np.array([["01-~".index(cell) for cell in row.split()[part]] for row in rows], np.uint8)
        for part in (0, 1)
    )
    inputs, outputs = bus("x", cubes.shape[1]), bus("y", values.shape[1])
    return Spec(inputs=inputs, outputs=outputs, cubes=cubes, values=values, **options)


@st.composite
def specs(draw, max_inputs=7, max_rows=14):
    rng = np.random.default_rng(draw(seeds))
    num_inputs, num_outputs = rng.integers(1, max_inputs + 1), rng.integers(1, 5)
    num_rows, free = rng.integers(max_rows + 1), rng.choice([0, 0.3, 0.6])
    cubes = rng.choice(3, (num_rows, num_inputs), p=[(1 - free) / 2, (1 - free) / 2, free])
    exclusive = rng.random() < 0.15
    cells = [Cell.ONE, Cell.SILENT] if exclusive else [*Cell, Cell.ONE]
    values = rng.choice(cells, (num_rows, num_outputs))
    for a, b in itertools.product(range(num_rows), repeat=2):
        if not (cubes[a] + cubes[b] == 1).any():
            values[b, (values[a] == Cell.ONE) & (values[b] == Cell.ZERO)] = Cell.SILENT
    return Spec(
        inputs=bus("x", num_inputs),
        outputs=bus("y", num_outputs),
        cubes=cubes.astype(np.uint8),
        values=values.astype(np.uint8),
        unlisted=Cell.ZERO if exclusive else Cell(rng.integers(3)),
        exclusive=exclusive,
    )


def widened(spec, num_inputs=40):
    """The same table with unused inputs after its own, too many to list."""
    padding = (0, 0), (0, num_inputs - spec.num_inputs)
    return Spec(
        inputs=bus("x", num_inputs),
        outputs=spec.outputs,
        cubes=np.pad(spec.cubes, padding, constant_values=Cell.FREE),
        values=spec.values,
        unlisted=spec.unlisted,
        exclusive=spec.exclusive,
    )


def meaning(spec):
    """One string of 0, 1 and - per output."""
    strings = [""] * spec.num_outputs
    for point in itertools.product((0, 1), repeat=spec.num_inputs):
        matching = spec.values[(spec.cubes + np.array(point) != 1).all(axis=1)]
        for output, column in enumerate(matching.T.tolist()):
            said = [cell for cell in (Cell.ZERO, Cell.FREE, Cell.ONE) if cell in column]
            cell = column.count(Cell.ONE) % 2 if spec.exclusive else [*said, spec.unlisted][0]
            strings[output] += "01-"[cell]
    return strings


def obeys(netlist, spec):
    """Whether a netlist is right for `spec`. It may have more inputs, if it does not use them."""
    if netlist.num_inputs > spec.num_inputs:
        spare = 2 * (netlist.num_inputs - spec.num_inputs)
        first_spare, first_gate = 2 * (1 + spec.num_inputs), 2 * netlist.first_gate
        fanins, outputs = (
            np.where(old >= first_gate, old - spare, old)
            for old in (netlist.fanins, netlist.outputs)
        )
        used = np.append(netlist.fanins, netlist.outputs)
        assert not ((used >= first_spare) & (used < first_gate)).any()
        netlist = type(netlist)(spec.num_inputs, fanins, netlist.tables, outputs)
    pairs = zip("".join(meaning(spec)), "".join(truth_strings(netlist)), strict=True)
    return all(wanted in (got, "-") for wanted, got in pairs)


def pairs_spec(num_pairs, **options):
    """x0 x1 + x2 x3 + ..., whose OFF-set has 2^num_pairs cubes."""
    rows = ["--" * at + "11" + "--" * (num_pairs - 1 - at) + " 1" for at in range(num_pairs)]
    return spec_of(rows, **options)
