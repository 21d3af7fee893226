import json
import re
import subprocess
from pathlib import Path

import pytest
from cell_support import TINY, edited
from click.testing import CliRunner
from support import needs

import semsynth
from semsynth.backends.proof.designs.equivalence import prove_equal
from semsynth.backends.proof.limit import TimeLimit
from semsynth.backends.writers import design_files
from semsynth.backends.yosys.module import Mismatch
from semsynth.base.errors import InputError, LimitError
from semsynth.cli import main

QUICK = {"effort": 0.02, "jobs": 1}
COUNTER = """\
module count #(parameter W = 6) (input clk, rst_n, en, input signed [W-1:0] step,
    output reg signed [W-1:0] total, output reg [3:0] seen, output is_top, output one);
  always @(posedge clk or negedge rst_n) if (!rst_n) total <= 0; else total <= total + step;
  always @(posedge clk) if (en) seen <= total[3:0] * total[5:2];
  assign is_top = &total, one = 1;
endmodule
"""
MIXED = """\
(* blackbox *) module macro (input [1:0] a, output [1:0] y); endmodule
module mixed (input clk, slow, open, input [3:0] a, b, output reg [3:0] p = 5,
    output reg [3:0] q, output reg held, output own, inout pad);
  wire [1:0] y;
  (* keep *) wire marked = p[0] ^ a[1] ^ b[2];
  macro block (.a(a[1:0] & b[1:0]), .y(y));
  nand2_2 mine (.A(p[1] | a[0]), .B(marked), .Y(own));
  always @(posedge clk) p <= p + (a ^ {y, own, pad});
  always @(negedge slow) q <= {q[2:0], q[3] ^ p[2]};
  always @* if (open) held = a[2] & b[3];
  assign pad = open ? q[0] : 1'bz;
endmodule
"""

pytestmark = pytest.mark.usefixtures("project")


def shrunk(text, liberty=TINY, **options):
    Path("source.v").write_text(text)
    return semsynth.shrink("source.v", liberty=liberty, **QUICK | options)


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@needs("sta", "yosys")
def test_it_is_smaller_at_no_longer_a_period_by_other_tools():
    Path("count.v").write_text(COUNTER)
    files = "-o", "out.v", "--report", "out.json", "--report", "out.html"
    done = run("count.v", "--liberty", TINY, "--effort", 0.05, *files)
    report = json.loads(Path("out.json").read_text())
    usual, period = report["baselines"]["usual"], report["periods"]["clk"]
    assert report["proven"] and report["area"] < 0.9 * usual["area"]
    assert period <= usual["periods"]["clk"] and report["delay"] <= usual["delay"]
    assert report["cells"].items() >= {"dffr_1": 6, "dffe_1": 4, "tie_1": 1}.items()
    assert f"period {period:.3f} ns" in done.stdout
    assert "Critical path" in Path("out.html").read_text()
    Path("t.tcl").write_text(f"""read_liberty {TINY}; read_verilog out.v; link_design count
        create_clock -period 0 clk; set_load {1000 * report["load"]} [all_outputs]
        report_checks -from [all_registers -clock_pins] -to [all_registers -data_pins]""")
    log = subprocess.check_output(["sta", "-no_splash", "-exit", "t.tcl"], text=True)
    theirs = float(re.findall(r"-([\d.]+) +slack", log)[0]) / 1000
    assert "Error" not in log and theirs <= period <= 1.03 * theirs
    script = f"read_liberty -lib {TINY}; read_verilog out.v; stat -liberty {TINY}"
    log = subprocess.check_output(["yosys", "-p", script], text=True)
    assert float(re.findall(r"Chip area.*: ([\d.]+)", log)[-1]) == report["total_area"]
    assert run("check", "count.v", "out.v", "--liberty", TINY).exit_code == 0


def test_latches_macros_and_marked_logic_stay_and_each_clock_keeps_its_period():
    result = shrunk(MIXED)
    text = result.prepare(".v").decode()
    for kept in "macro block", "nand2_2 mine", "latch_1 held_cell", "wire marked", "1'bz":
        assert kept in text
    assert "initial values to 4 bits" in text and "no cell for 1 of its" in text
    assert len(result.counts.periods) == 2 and not result.is_behind


def test_the_proof_takes_each_cell_as_the_library_defines_it():
    result = shrunk(COUNTER, effort=0)
    text = result.prepare(".v").decode()
    assert len(result.design.registers) == 10
    for old, new in ("nand2_1 ", "nor2_1 "), (".E(en)", ".E(rst_n)"), (".RN(rst_n)", ".RN(en)"):
        wrong = text.replace(old, new, 1).encode()
        with pytest.raises(Mismatch):
            written = design_files.read_back(wrong, ".v", result.design, 60)
            prove_equal(result.given.reference, written, TimeLimit(60))


def test_a_flip_flop_with_only_an_inverted_output(tmp_path):
    library = edited(tmp_path, 'function : "IQ"', 'function : "IQN"')
    result = shrunk(COUNTER, library, dont_use="dffe*")
    assert result.proven and result.area < result.usual.area and result.counts.periods
    assert "dffe_1" not in result.counts.cells


def test_a_library_without_timing_gives_area_alone(tmp_path):
    result = shrunk(
        COUNTER, edited(tmp_path, r"(?s) {6}timing \(\) \{.*?\n {6}\}", ""), prove=False
    )
    assert result.delay is None and result.area < result.usual.area


def test_area_trades_against_delay():
    quick, small = (shrunk(COUNTER, max_delay=it, prove=False) for it in ("min", "none"))
    assert quick.delay < 0.9 * quick.usual.delay and small.area < quick.area
    with pytest.raises(LimitError, match="the fastest takes"):
        shrunk(COUNTER, max_delay=0.1, effort=0)


def test_a_library_without_the_flip_flop_is_refused():
    with pytest.raises(InputError, match="has no flip-flop"):
        shrunk(COUNTER, dont_use="dffr*")
