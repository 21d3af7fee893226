"""Designs for the tests of writers and proofs."""

import subprocess
from dataclasses import replace

import numpy as np
from hypothesis import strategies as st
from support import netlists, seeds, truth_strings

from semsynth.backends import Design, for_disk, prepare, write_atomically
from semsynth.netlist import Builder, Netlist
from semsynth.spec import Spec, Table

HOSTILE = (
    *("a b", 'say "hi"', "it's", "two\nlines", "*/", "/*", "//", "</script>", "=cmd", "größe"),
    *("输入", "back\\", "`define", "$true", "#hash", ".end", "a;b", "%d", "{}", "&amp;", "--", "_"),
    *("input", "in", "In", "class", "this", "signal", "signature", "m", "n0", "N1", "r0", "self"),
    *("clk", "en", "rst", "2A", "~OE", "a", "A", "a[0]", "a<1>", "gap[0]", "gap[2]", "dut"),
    *("synopsys translate_off", "coding: rot13", "natural", "rtl", "(*", "x\0y", "a,b", "[3]"),
)


def design_of(netlist, name="dut", stages=0, **names):
    """A design whose table is whatever the netlist computes."""
    on = np.array([list(map(int, row)) for row in truth_strings(netlist)], bool)
    spec = replace(Spec.from_table(Table.from_bits(on), "dut.pla"), **names)
    return Design(spec, netlist, name, "semsynth dut.pla", stages)


def write(design, paths, **options):
    """`Result.write`, for a bare design."""
    files = prepare(design, paths, **options)
    write_atomically(for_disk(files))
    return files


def adder(stages=0):
    """s = a + b, on two bits each."""
    builder = Builder(4)
    a1, a0, b1, b0 = builder.inputs
    carry, half = builder.and_(a0, b0), builder.xor(a1, b1)
    top = builder.or_(builder.and_(a1, b1), builder.and_(half, carry))
    netlist = builder.finish([top, builder.xor(half, carry), builder.xor(a0, b0)])
    inputs, outputs = ("a[1]", "a[0]", "b[1]", "b[0]"), ("s[2]", "s[1]", "s[0]")
    return design_of(netlist, "adder", stages, inputs=inputs, outputs=outputs)


def random_netlist(seed, num_inputs=5, num_gates=40, num_outputs=4, num_pins=2):
    """Gates or LUTs, with a constant and an input among the outputs."""
    rng = np.random.default_rng(seed)
    first = 1 + num_inputs
    fanins = np.zeros((num_gates, num_pins), np.int32)
    for gate, pins in enumerate(fanins):
        width = 2 if num_pins == 2 else rng.integers(1, min(num_pins, num_inputs) + 1)
        nodes = np.arange(1, first + gate)[-3 * num_inputs :]
        pins[:width] = 2 * rng.choice(nodes, width, replace=False)
    if num_pins == 2:
        fanins ^= rng.integers(2, size=fanins.shape, dtype=np.int32)
        tables = rng.choice(np.array([0b1000, 0b0110], np.uint64), num_gates)
    else:
        tables = rng.integers(1 << (1 << num_pins), size=num_gates, dtype=np.uint64)
    last = 2 * np.arange(first + num_gates - num_outputs + 2, first + num_gates)
    return Netlist(num_inputs, fanins, tables, np.array([*last, 1, 2], np.int32)).swept()


def hostile_designs(stages=0):
    """Between them they have every hostile name as an input, and each has them all as outputs."""
    for start in range(0, len(HOSTILE), 10):
        inputs = HOSTILE[start : start + 10]
        netlist = random_netlist(start, len(inputs), 70, len(HOSTILE))
        source = "dir/a */ b\n`x <b>\\"
        design = design_of(netlist, inputs=inputs, outputs=HOSTILE, source=source)
        yield replace(
            design, name='my "table"\n*/ é', command=" ".join(HOSTILE) + "\\", stages=stages
        )


lut_netlists = st.builds(
    random_netlist, seeds, num_gates=st.just(8), num_pins=st.sampled_from([4, 6])
)
any_netlists = netlists() | lut_netlists


def run(*command, cwd):
    """The output of a program that must succeed."""
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout + result.stderr
