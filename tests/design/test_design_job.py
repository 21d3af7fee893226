"""The main job on a whole design, as its user sees it."""

import json
import subprocess
from pathlib import Path

import pytest
from design_support import MIXED, agree, command, macros_for, mixed, simulated
from support import needs

import semsynth
from semsynth.anneal.budget import Monitor
from semsynth.design.pipeline import searched
from semsynth.options import Options

BENCH = """
module sensor #(parameter TRIM = 0, parameter real GAIN = 1.0) (input clk, input arm, output alarm);
    assign alarm = arm ^ (TRIM < 0 && GAIN == 2.5);
endmodule
module bench;
    reg clk = 0, slow = 0, rst = 0, rst_n = 1, drive = 0;
    reg [7:0] a = 0, b = 0;
    reg [1:0] op = 0;
    wire pad = &op ? 1'bz : drive;
    wire [26:0] y;
    mixed dut (clk, slow, rst, rst_n, a, b, op, pad,
        y[7:0], y[15:8], y[16], y[17], y[21:18], y[22], y[26:23]);
    integer k;
    initial for (k = 0; k < 600; k = k + 1) begin
        #1 {a, b, op, drive} = $random;
        rst = k % 97 == 50;
        rst_n = k % 131 != 0;
        #1 clk = 1;
        #1 slow = k % 3 == 0;
        #1 clk = 0;
        #1 $display("%b %b", pad, y);
    end
endmodule
"""
TIMER = """
module timer (input clk, input rst, input [7:0] limit,
    output reg [7:0] count, output reg [2:0] phase);
    always @(posedge clk) begin
        count <= count == 0 ? limit - 1 : count - 1;
        if (rst) phase <= 0;
        else if (count == 0) phase <= phase == 4 ? 0 : phase + 1;
    end
endmodule
"""


@needs("iverilog")
@pytest.mark.parametrize(
    "choice",
    [{"device": it} for it in ("ice40", "ecp5", "xilinx", "gowin")] + [{}, {"target": "lut6"}],
    ids=str,
)
def test_a_design_with_one_of_everything_simulates_as_its_source(tmp_path, choice):
    options = Options(effort=0.2, jobs=1, **choice)
    result = searched(mixed(options.device, options.target), options, None, Monitor(), {})
    result.write(tmp_path / "small.v", tmp_path / "small.json")
    ours, usual = result.counts, result.usual
    assert result.proven and ours.size < usual.size
    assert (ours.flip_flops, ours.rams) == (usual.flip_flops, usual.rams) and ours.rams > 0
    assert all(ours.depths[clock] <= it for clock, it in usual.depths.items())
    assert ours.depths.keys() == {"clk", "falling clk", "slow"}
    text = (tmp_path / "small.v").read_text()
    assert all(it in text for it in ('colour = "red"', "async_reg", "parity", " probe "))
    source = Path(MIXED[0]).read_text()
    (tmp_path / "source.v").write_text(
        source[: source.index("(* black")] + source[source.index("module mixed") :]
    )
    (tmp_path / "bench.v").write_text(BENCH)
    macros = [f"-D{it}" for it in macros_for(options.device)]
    wanted = simulated([*macros, "bench.v", "source.v", MIXED[1]], None, tmp_path)
    assert agree(wanted, simulated(["bench.v", "small.v"], options.device, tmp_path))


def test_the_command_writes_proves_and_reports(project):
    files = " ".join(MIXED)
    reading = "--top mixed --param W=7 -D MULTIPLY --device ice40"
    printed = command(f"{files} {reading} --effort 0.05 -o small.v --report r.json --report r.html")
    report = json.loads(Path("r.json").read_text())
    usual = report["baselines"]["usual"]
    assert report["size"] == Path("small.v").read_text().count("SB_LUT4 #(") < usual["size"]
    assert f"Circuit   {report['size']} LUT4s, {usual['flip_flops']} flip-flops" in printed
    assert "Trusted   Yosys's synth_ice40 up to the mapping of LUTs" in printed
    assert report["modules"].keys() == {"mixed", "unit"} and "unit" in Path("r.html").read_text()
    assert "parameter W = 7;" in Path("small.v").read_text()
    assert "small.v implements" in command(f"check {files} small.v {reading}")
    wrong = command(f"check {files} small.v {reading.replace('-D MULTIPLY', '')}", 1)
    assert "the next value of unit.result[" in wrong


def test_the_threads_do_not_change_the_bytes(project):
    Path("timer.v").write_text(TIMER)
    one, two = (command(f"timer.v --device ice40 --effort 0.05 --jobs {it} -o -") for it in "12")
    assert one.partition("endmodule")[0] == two.partition("endmodule")[0]


@needs("nextpnr-ice40")
def test_json_is_read_and_nextpnr_takes_what_is_written(project):
    Path("timer.v").write_text(TIMER)
    usual = semsynth.shrink("timer.v", device="ice40", effort=0)
    usual.write("usual.json")
    printed = command("usual.json --device ice40 --effort 0.1 -o small.json --report r.json")
    report = json.loads(Path("r.json").read_text())
    assert report["size"] < report["baselines"]["usual"]["size"] == usual.size
    assert "Trusted   the script that wrote the JSON" in printed
    subprocess.run(["nextpnr-ice40", "-q", "--hx1k", "--json", "small.json"], check=True)
    command("check timer.v small.json")
    assert "cells; give --device ice40" in command("usual.json", 2)


def test_a_bound_on_depth_is_met_or_refused(project):
    Path("timer.v").write_text(TIMER)
    usual = semsynth.shrink("timer.v", target="aig", effort=0.05, max_depth="min")
    assert usual.depth < usual.usual.depth
    assert "no design within --max-depth 1" in command("timer.v --effort 0.01 --max-depth 1", 3)


HEAD = "module bad (input clk, input a, input b, output reg y);\n"
CLOCKED = "always @(posedge clk) y <= t;\nendmodule"


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("wire t = a & ~t;\n", "", "bad.v:2: t depends on itself"),
        ("reg t;\nalways @* if (a) t = b;\n", "--device ice40", "bad.v:3: t is a latch"),
        ("reg t;\nalways @(a) t = a & b;\n", "", "bad.v:3: the sensitivity list lacks b"),
        ("wire t = a === 1'bx;\n", "", "bad.v:2: === or !== looks for an x"),
        ("wire t = a;\nalways @(posedge clk) y <= b;\n", "", "bad.v:3: y has more than one driver"),
        ("wire t;\nmissing m (a, t);\n", "", "bad.v:3: Yosys cannot read it: Module `\\missing'"),
        ("wire t = a;\n", "--reset c", "where PORT is one of clk, a, b"),
        ("wire t = a;\n", "--stages 2", "--stages does not apply to a whole design"),
        ("wire t = a;\n", "-o out.blif", "out.blif: a whole design is written as .v or .json"),
    ],
)
def test_what_cannot_be_handled_gets_one_error(project, text, options, message):
    Path("bad.v").write_text(HEAD + text + CLOCKED)
    assert message in command(f"bad.v -o out.v {options}", 2)
    assert not Path("out.v").exists()


def test_check_finds_a_generic_memory_again(project):
    Path("fifo.v").write_text(
        """
        module fifo (input clk, input put, input [3:0] d, output reg [3:0] y);
            reg [3:0] store [0:7];
            reg [2:0] at;
            always @(posedge clk) begin
                if (put) {store[at], at} <= {d, at + 3'd1};
                y <= store[d[2:0]];
            end
        endmodule
        """
    )
    assert "1 RAM" in command("fifo.v --effort 0.01 -o small.v")
    assert "small.v implements fifo.v" in command("check fifo.v small.v")


@pytest.mark.parametrize("target", ["xaig", "lut4"])
def test_check_accepts_yosys_s_logic_before_asynchronous_pins(project, target):
    Path("held.v").write_text(
        """
        module held (input clk, s, r, a, b, c, output reg p, q, w, l);
            always @(posedge clk or posedge s or posedge r)
                if (r) q <= 0; else if (s) q <= 1; else q <= a ^ q;
            always @(posedge clk or negedge s or posedge r)
                if (!s) p <= 1; else if (r) p <= 0; else if (c) p <= a ^ b ^ p;
            always @(posedge clk or posedge r) if (r) w <= a; else w <= w ^ c;
            always @* if (s) l = a ? b : c;
        endmodule
        """
    )
    assert "3 flip-flops" in command(f"held.v --target {target} --effort 0 -o small.v")
    assert "small.v implements held.v" in command("check held.v small.v")
    Path("other.v").write_text(Path("held.v").read_text().replace("(r) q <= 0", "(r) q <= 1"))
    command("check other.v small.v", 1)


SHIFTING = """
module shifting (input clk, input [1:0] op, input [7:0] at, input [3:0] by, output [15:0] y);
    reg [15:0] words [0:255], result;
    reg [7:0] last;
    assign y = words[last];
    always @* case (op)
        0: result = y << by;
        1: result = y >> by;
        2: result = $signed(y) >>> by;
        3: result = {at, last};
    endcase
    always @(posedge clk) {last, words[last]} <= {at, result};
endmodule
"""


def test_shifts_that_are_never_needed_at_once_share_a_shifter(project):
    Path("shifting.v").write_text(SHIFTING)
    result = semsynth.shrink("shifting.v", device="ice40", effort=1e-6, max_depth="none")
    assert any(name.startswith("unnamed") for name in result.design.registers)
    assert result.proven and result.size <= 0.9 * result.usual.size
