"""Operators that are never needed at once share a unit, and the module keeps its function."""

from itertools import count, islice
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from support import seeds

import semsynth
from semsynth.backends.proof.cells.evaluate import evaluate
from semsynth.backends.proof.cells.function import nets_on
from semsynth.backends.proof.circuit import Circuit
from semsynth.backends.yosys.module import Module, ModulePort
from semsynth.hdl.sharing import shared_starts
from semsynth.hdl.structure import and_gates
from semsynth.hdl.usual import usual_run
from semsynth.netlist.basis import XAIG
from semsynth.netlist.simulate import simulate
from semsynth.options import Options

KINDS = ["$add", "$sub", "$lt", "$le", "$gt", "$ge", "$shl", "$sshl", "$shr", "$sshr"]


def cell(kind, signed=0, **pins):
    parameters = {f"{pin}_WIDTH": f"{len(nets):b}" for pin, nets in pins.items()}
    return {
        "type": kind,
        "parameters": parameters | {"A_SIGNED": str(signed), "B_SIGNED": str(signed)},
        "port_directions": dict.fromkeys(pins, "input") | {"Y": "output"},
        "connections": pins,
    }


def random_alu(rng):
    """A chain of multiplexers over operators of any widths, some of which feed others."""
    fresh = count(2)
    a, b, selects = ([*islice(fresh, size)] for size in (8, 8, 5))
    words, cells, chosen = [a, b, a + a, [*a[2:], "0"]], [], b
    for select in selects:
        kind, signed = str(rng.choice(KINDS)), int(rng.integers(2))
        left, right = (words[rng.integers(len(words))] for _ in "AB")
        right = right[: rng.integers(1, 5)] if "sh" in kind else right[: rng.integers(4, 17)]
        result = [*islice(fresh, int(rng.choice([8, 9, 16])))]
        cells.append(cell(kind, signed, A=left, B=right, Y=result))
        if kind in ("$add", "$sub") and rng.random() < 0.5:
            inner, result = result, [*islice(fresh, len(result))]
            cells.append(cell(kind, int(rng.integers(2)), A=inner, B=b[-1:], Y=result))
        words += [result] * (rng.random() < 0.2)
        others, chosen = chosen, [*islice(fresh, 8)]
        arm = result[:8] if rng.random() < 0.6 else result[-8:]
        cells.append(cell("$pmux", A=others, B=arm, S=[select], Y=chosen))
    ports = [ModulePort("x", "input", a + b + selects), ModulePort("y", "output", chosen)]
    return Module(None, "alu", ports, cells)


@settings(max_examples=150)
@given(seeds)
def test_sharing_keeps_the_function(seed):
    module = random_alu(rng := np.random.default_rng(seed))
    inputs, outputs = (nets_on(module.ports, it) for it in ("input", "output"))
    circuit = Circuit(len(inputs))
    values = evaluate(module, circuit, inputs, outputs).outputs
    rows = rng.integers(1 << 64, size=(len(inputs), 64), dtype=np.uint64)
    wanted = simulate(and_gates(circuit, [it for it, _ in values]), rows)
    for start in shared_starts(module, XAIG):
        assert (simulate(start, rows) == wanted).all()


UNITS = """
module units (input [15:0] a, b, input [2:0] op, output reg [15:0] y);
    wire [31:0] turned = {{a, a}} >> b[3:0];
    always @* case (op) {} endcase
endmodule
"""


@pytest.mark.parametrize(
    ("arms", "share"),
    [
        ("0: y = a + b; 1: y = a - b - op[2]; 2: y = a > b; default: y = b - a;", 0.8),
        ("0: y = a << b[3:0]; 1: y = $signed(a) >>> b[3:0]; default: y = turned[15:0];", 0.7),
    ],
)
def test_one_unit_takes_far_fewer_luts_than_yosys_s_several(project, arms, share):
    Path("units.v").write_text(UNITS.format(arms))
    spec, options = semsynth.read("units.v"), {"target": "lut4", "max_depth": "none"}
    result = semsynth.synthesize(spec, effort=0.02, **options)
    (usual,) = usual_run(spec, Options(**options)).wait(lambda: False)
    assert result.proven and result.netlist.origin == "shared operators"
    assert result.size <= share * usual.size
