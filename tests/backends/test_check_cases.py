"""Netlists that trip checkers: which module is meant, what can be read, and what is said."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from amaranth.hdl import Module
from amaranth.lib import data, enum, wiring
from amaranth.lib.memory import Memory
from click.testing import CliRunner

from semsynth.base.errors import InputError, SemsynthError
from semsynth.cli.check import check
from semsynth.flow.start_netlists import read_netlists
from semsynth.spec.readers.read import read
from semsynth.testing import assert_equivalent

AND = "module m(input a, b, output y); assign y = a & b; endmodule\n"
AND_BLIF = ".model m\n.inputs a b\n.outputs y\n.names a b y\n11 1\n.end\n"


@pytest.fixture(autouse=True)
def cases(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parents[1] / "cases" / "checking", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def verdict(arguments, files=None):
    """The exit status, and all that is printed."""
    for name, text in (files or {}).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    result = CliRunner().invoke(check, arguments.split())
    if isinstance(result.exception, SemsynthError):
        return result.exception.exit_status, str(result.exception)
    assert result.exception is None or isinstance(result.exception, SystemExit), result.exc_info
    return result.exit_code, result.output


def assert_verdict(arguments, status, words, files=None):
    found, printed = verdict(arguments, files)
    assert (found, words in printed) == (status, True), printed


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("and2.pla two-models.blif", 1, "  module    m\n"),
        ("and2.pla two-models.blif --top s", 0, "(module s)"),
        ("and2.pla two-models.blif --top t", 2, "give --top one of m, s"),
        ("and2.pla two-modules.v", 2, "modules and2, and2_ref; choose one with --top"),
        ("and2.pla two-modules.v --top and2_ref", 0, "(module and2_ref)"),
        ("and2.pla two-modules.v --top absent", 2, "absent"),
        ("and2.pla with-testbench.v", 1, "  module    m\n"),
        ("andnot.pla spaced-names.aag", 1, "x[1]=z 1, x[0]=a 0"),
        ("fill-all7.hex fill-then-readmem.v", 2, "two initialisations"),
        ("fill-table.hex fill-then-readmem.v", 2, "readmem.v:6 and that at fill-then-readmem.v:5"),
        ("parallel-case-or.pla parallel-case.v", 2, "parallel_case at parallel-case.v:4"),
        ("div.pla div.v", 1, "  x         a division by zero at div.v:1"),
        ("and2.pla unused-wire.v", 0, "(module m)"),
        ("and2.pla comment.blif", 0, "(module m)"),
        ("square.pla square.v", 0, "(module sq)"),
        ("exdc.pla exdc.blif", 0, "(module m)"),
        ("case-inside.pla case-inside.sv", 2, "case (n) inside"),
    ],
)
def test_cases(arguments, status, words):
    assert_verdict(arguments, status, words)


def test_a_start_is_the_model_that_is_checked():
    [netlist] = read_netlists("two-models.blif", read("and2.pla"))
    assert netlist.outputs[0] & 1  # an OR, where the second model is an AND


@pytest.mark.parametrize(
    ("name", "text", "status", "words"),
    [
        ("n.v", AND + "module tb; initial forever begin #1 $finish; end endmodule", 0, "module m"),
        ("n.v", "\ufeff" + AND.replace("\n", "\r\n"), 0, "module m"),
        ("n.v", "module tb; endmodule", 2, "it holds no module with ports"),
        ("n.v", AND.replace("assign y = a & b", "other u(a, b, y)"), 2, "give its file too"),
        ("n.v", f"`ifdef SYNTHESIS\n{AND}`endif", 0, "n.v:1: `ifdef SYNTHESIS was read as"),
        ("n.v", f"{AND}// synthesis translate_off\n?", 0, "n.v:2: translate_off was read as"),
        ("n.v", AND.replace("y); assign", "reg y); always @(a)"), 0, "a sensitivity list was"),
        ("n.v", AND.replace("assign y = a &", "wire w; assign y = w &"), 1, "w has no driver"),
        (
            "n.sv",
            "module m(input a, b, output logic y); always_comb unique case (1'b1)"
            " !a: y = 0; b: y = 1; default: y = 0; endcase endmodule",
            2,
            "unique at n.sv:1",
        ),
        ("n.blif", "\ufeff" + AND_BLIF.replace("\n", " # note\r\n"), 0, "module m"),
        ("n.blif", AND_BLIF.replace(".end", ".names floating w\n1 1"), 0, "module m"),
        ("n.blif", AND_BLIF.replace(".end", ".names y\n"), 1, "y has more than one driver"),
        ("n.blif", AND_BLIF.replace(".end", ".latch y q"), 1, "it has registers"),
        ("n.blif", AND_BLIF.replace(".end", "00 0"), 2, "n.blif:6: a .names block's rows must"),
        ("n.blif", AND_BLIF.replace(".end", ".search x"), 2, "n.blif:6: .search cannot be read"),
        (
            "n.v",
            AND.replace(
                "assign y = a & b", "function f(input v); f = v & b; endfunction assign y = f(a)"
            ),
            0,
            "n.v:1: a function's use of a signal outside it was read as",
        ),
        (
            "n.blif",
            AND_BLIF.replace("names a b y\n11 1", "subckt $_NOR_ A=a B=b Y=y"),
            1,
            "a=0 b=0",
        ),
        ("n.blif", "# nothing", 2, "it holds no model"),
        (
            "n.blif",
            ".model t\n.inputs a b\n.outputs y\n.subckt m a=b b=a y=y\n.end\n" + AND_BLIF,
            0,
            "(module t)",
        ),
        ("n.il", "module \\m\n wire ?\n", 2, "n.il: Yosys cannot read it: "),
    ],
)
def test_what_is_read(name, text, status, words):
    assert_verdict(f"and2.pla {name}", status, words, {name: text})


def test_a_blif_input_may_be_an_output():
    files = {"t.pla": ".i 2\n.o 2\n.ilb a b\n.ob y a_out\n11 10\n1- 01\n"}
    files["n.blif"] = AND_BLIF.replace(".outputs y", ".outputs y a")
    assert_verdict("t.pla n.blif --map a_out=a", 0, "proven", files)
    files["t.pla"] = ".i 2\n.o 2\n.ob p q\n11 10\n1- 01\n"
    assert_verdict("t.pla n.blif", 0, "proven", files)
    assert read_netlists("n.blif", read("t.pla"))[0].size == 1


def test_blif_may_hold_primitives():
    lut = ".subckt SB_LUT4 I0=a I1=b I2=a I3=a O=y\n.param LUT_INIT 1000000000000000"
    files = {"n.blif": AND_BLIF.replace(".names a b y\n11 1", lut)}
    assert_verdict("and2.pla n.blif --device ice40", 0, "(module m)", files)


def test_the_device_of_a_verilog_netlist_need_not_be_named():
    lut = "SB_LUT4 #(.LUT_INIT(16'h8000)) lut (.I0(a), .I1(b), .I2(a), .I3(a), .O(y));"
    files = {"n.v": f"module m (input a, b, output y);\n{lut}\nendmodule\n"}
    assert_verdict("and2.pla n.v", 0, "(module m)", files)


def test_several_files_each_find_their_own_neighbours():
    files = {
        "a/top.v": '`include "d.vh"\nmodule top(input [1:0] x, output [3:0] y);'
        ' rom #("../data/r.hex") u(x + `SKEW, y); endmodule',
        "a/d.vh": "`define SKEW 2'd0",
        "b/rom.v": '`include "d.vh"\nmodule rom #(parameter F = "")'
        " (input [1:0] x, output [3:0] y);"
        " reg [3:0] m [0:`LAST]; initial $readmemh(F, m); assign y = m[x]; endmodule",
        "b/d.vh": "`define LAST 3",
        "data/r.hex": "a 5 c 7",
    }
    assert_verdict("fill-table.hex a/top.v b/rom.v --top top", 0, "(module top)", files)
    assert assert_equivalent(["b/rom.v", Path("a/top.v")], "fill-table.hex", top="top")
    assert_verdict("fill-table.hex a/top.v b/rom.v", 2, "could be", {"d.vh": "// another"})


def test_a_memory_may_be_filled_from_an_absolute_path(tmp_path):
    text = Path("fill-then-readmem.v").read_text().replace("i < 4", "i < 0")
    files = {"n.v": text.replace("fill.hex", (tmp_path / "fill-table.hex").as_posix())}
    assert_verdict("fill-table.hex n.v", 0, "proven", files)


@pytest.mark.parametrize(
    ("pairs", "status", "words"),
    [
        ("x=word[5:4] y[3:2]=high y[1:0]=low[0:1]", 0, "proven"),
        ("x[1]=word[5] x[0]=word[4] y[3:2]=high y[0:1]=low", 0, "proven"),
        ("x=word[4:5] y[3:2]=high y[1:0]=low[0:1]", 1, "differs"),
        ("x=word[6:5] y[3:2]=high y[1:0]=low[0:1]", 1, "differs"),
        ("x=word", 2, "pairs 2 bits of x with 8 of word"),
        ("x=word[8:7]", 2, "names word[8:7], which the netlist"),
        ("z=word[1:0]", 2, "names z, which the table does not have"),
        ("y[3:2]=high y[1:0]=high", 2, "twice"),
    ],
)
def test_the_map_takes_slices(pairs, status, words):
    text = """module m(input [7:0] word, output [1:0] high, low);
        assign {high, low[0], low[1]} = 16'h7c5a >> 4 * word[5:4]; endmodule"""
    options = "".join(f" --map {pair}" for pair in pairs.split())
    assert_verdict(f"fill-table.hex n.v{options}", status, words, {"n.v": text})


@pytest.mark.parametrize("declared", ["[1:0]", "[0:1]", "[5:4]", "[4:5]", "[0:-1]", "[-2:-1]"])
@pytest.mark.parametrize(
    ("columns", "ascending"),
    [(("a[1]", "a[0]"), ()), (("a[0]", "a[1]"), ("a",)), (("a[2]", "a[3]"), ("a",))],
)
def test_buses_are_matched_by_value_whatever_their_ranges(declared, columns, ascending):
    spec = replace(read("andnot.pla"), inputs=columns, ascending=frozenset(ascending))
    Path("n.v").write_text(f"module m(input {declared} a, output y); assign y = a == 2; endmodule")
    assert "position" not in " ".join(assert_equivalent("n.v", spec).notes)


class Op(enum.Enum, shape=1):
    ADD = 0
    SUB = 1


class Rom(wiring.Component):
    x: wiring.In(2)
    y: wiring.Out(data.StructLayout({"op": Op, "shift": 3}))

    def elaborate(self, platform):
        m = Module()
        m.submodules.memory = memory = Memory(shape=4, depth=4, init=[0xA, 5, 0xC, 7])
        port = memory.read_port(domain="comb")
        m.d.comb += [port.addr.eq(self.x), self.y.eq(port.data)]
        return m


def test_an_amaranth_memory_is_read():
    assert_equivalent(Rom(), "fill-table.hex")
    memory = Memory(shape=4, depth=4, init=[0xA, 5, 0xC, 7])
    memory.read_port(domain="comb")
    assert_equivalent(memory, "fill-table.hex")


def test_a_counterexample_names_fields_and_members():
    spec = replace(read("fill-all7.hex"), enums={"x": {"IDLE": 0}})
    with pytest.raises(AssertionError) as caught:
        assert_equivalent(Rom(), spec)
    assert str(caught.value).splitlines()[1:5] == [
        "  input     x=IDLE",
        "  expected  y.op=SUB y.shift=3'b011",
        "  actual    y.op=ADD y.shift=3'b101",
        "  wrong     y.shift, y.op",
    ]


def test_a_reference_that_is_read_in_two_ways_is_refused():
    with pytest.raises(InputError, match="parallel_case"):
        assert_equivalent("parallel-case.v", "parallel-case.v")
