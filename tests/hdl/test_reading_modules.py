"""Modules as specs: what is read, what is refused, and the commands that only read."""

import codecs
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from support import netlists, truth_strings

import semsynth
from semsynth.backends.writers import aiger
from semsynth.cli import main
from semsynth.hdl.structure import in_basis, structure
from semsynth.netlist import Builder
from semsynth.netlist.basis import AIG, XAIG

HEAD = "module m (input a, input b, output reg y);\n"
FAULTS = {
    "latch.v": (HEAD + "always @*\n if (a) y = b;\nendmodule", "latch.v:2: y is a latch"),
    "reg.v": (HEAD + "\nalways @(posedge a) y <= b;\nendmodule", "reg.v:3: y is a register"),
    "ram.v": (
        HEAD + "reg r [0:1];\nalways @(posedge a) r[b] <= b;\nalways @* y = r[b];\nendmodule",
        "ram.v:3: it writes to a memory",
    ),
    "loop.v": (
        HEAD + "wire t;\nassign t = t & a | b;\nalways @* y = t;\nendmodule",
        r"loop.v:3: \w depends on itself",
    ),
    "bus.v": (HEAD + "always @* y =\n a ? b : 1'bz;\nendmodule", "bus.v:3: y can be z"),
    "missing.v": (
        "module m (input a, output y);\n// helper u();\nhelper u (a, y);\nendmodule",
        "missing.v:3: .*helper.*give its file too",
    ),
    "full.v": (
        HEAD + "always @* begin y = 0;\n(* parallel_case *) case (1) a: y = 0; b: y = 1; endcase"
        " end\nendmodule",
        "(?s)simulation and synthesis may differ.*parallel_case at full.v:3",
    ),
    "constant.v": ("module m (output y); assign y = 1; endmodule", "m has 0 input bits"),
    "reg.blif": (".model m\n.inputs a\n.outputs y\n.latch a y\n", "reg.blif:4: it has a register"),
    "loop.blif": (
        ".inputs a\n.outputs y\n.names a y y\n11 1\n",
        "loop.blif:3: y depends on itself",
    ),
}


def command(*words):
    return CliRunner().invoke(main, words, catch_exceptions=False)


def words_of(spec):
    """The output word for each input value."""
    return ["".join("01-"[cell] for cell in row) for row in spec.listed.values.tolist()]


@pytest.mark.parametrize("name", FAULTS)
def test_what_is_not_combinational_logic_is_refused_with_its_place(name, project):
    text, message = FAULTS[name]
    Path(name).write_text(text)
    with pytest.raises(semsynth.InputError, match=message):
        semsynth.read(name)


def test_files_folders_macros_and_parameters_all_count(project):
    Path("inc").mkdir()
    Path("inc/width.vh").write_text("`define WIDTH 2\n")
    Path("top.sv").write_bytes(
        codecs.BOM_UTF8 + b'`include "width.vh"\r\n'
        b"module top #(parameter K = 0) (input signed [`WIDTH-1:0] a, output [1:0] y);\r\n"
        b"gate g (a < K, y[1]); assign y[0] = `LOW; endmodule\r\n"
    )
    Path("gate.v").write_bytes(
        b"// A wire.\rmodule gate (input i, output o); assign o = i; endmodule"
    )
    files = ["top.sv", "gate.v"]
    spec = semsynth.read(files, include="inc", define={"LOW": "1'bx"}, param={"K": 1})
    assert words_of(spec) == ["1-", "0-", "1-", "1-"]  # an unsigned K would make the last two 0
    assert (spec.name, spec.parameters) == ("top", {"K": "1"})
    assert spec.files == [*files, str(Path("inc/width.vh"))]
    with pytest.raises(semsynth.InputError, match="top has no parameter J"):
        semsynth.read(files, top="top", include="inc", define="LOW", param="J=1")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("examples/parity.pla --top m", "--top applies only to HDL"),
        ("examples/alu.v --lsb-first", "--lsb-first does not apply to HDL"),
        ("examples/alu.v examples/parity.pla", "only a module can have several files"),
        ("examples/alu.v --param WIDTH=1));", "give a Verilog number"),
        ("examples/alu.v -D 1=2", "which is no name"),
        ("examples/alu.v -I nowhere", "-I needs a folder"),
        ("examples/alu.v --top cpu --param WIDTH=2", "it has no module cpu"),
    ],
)
def test_bad_options_are_refused(arguments, message, project):
    done = command("info", *arguments.split())
    assert done.exit_code == 2
    assert message in done.output


@given(netlists(basis=AIG))
def test_the_structure_of_an_aiger_file_keeps_its_function(tmp_path, netlist):
    (path := tmp_path / "n.aig").write_bytes(aiger.encoded(netlist, []))
    (form,) = structure(semsynth.read(path)).forms
    assert truth_strings(in_basis(form, XAIG)) == truth_strings(netlist)
    assert in_basis(form, XAIG).size <= netlist.size


def test_xors_are_recognised_among_and_gates(tmp_path):
    builder = Builder(40, basis=AIG)
    parity = builder.finish([builder.parity_of(builder.inputs)])
    (path := tmp_path / "parity.aig").write_bytes(aiger.encoded(parity, []))
    gates = in_basis(structure(semsynth.read(path)).forms[0], XAIG)
    assert (parity.size, gates.size, gates.num_xors) == (117, 39, 39)


def test_convert_lists_a_module_and_info_describes_a_wide_one(project):
    command("convert", "examples/alu.v", "--param", "WIDTH=2", "-o", "alu.pla")
    on, care = semsynth.read("alu.pla").table.bits()[1:]
    assert on[:, 0b000_11_10].tolist() == [0, 1, 1]  # 3 + 2 is 1, with a carry
    assert np.count_nonzero(~care) == 16 * (3 + 2 * 3)
    wide = ["examples/alu.v", "--param", "WIDTH=16"]
    assert "35: op[2:0] a[15:0] b[15:0]" in command("info", *wide).output
    assert "too large to list" in command("convert", *wide).output


def test_check_takes_a_module_as_the_reference(project):
    text = Path("examples/alu.v").read_text()
    Path("filled.v").write_text(text.replace("1'bx", "1'b1"))
    Path("cpu.v").write_text(
        "module cpu (input [10:0] i, output [4:0] o);"
        " alu u (o[3:0], o[4], i[2:0], i[6:3], i[10:7]); endmodule"
    )
    Path("whole.v").write_text(
        Path("cpu.v").read_text().replace("alu u", "copy u")
        + text.replace("module alu", "module copy")
    )
    assert command("check", "examples/alu.v", "filled.v", "--param", "WIDTH=12").exit_code == 0
    assert command("check", "cpu.v", "examples/alu.v", "whole.v", "--top", "cpu").exit_code == 0
    wrong = command("check", "filled.v", "examples/alu.v")
    assert wrong.exit_code == 1
    assert "it differs from filled.v" in wrong.output
