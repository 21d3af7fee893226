"""Each way of shrinking a design gains where it should, and keeps the design equal."""

import pytest
from design_support import of_text
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.random import default_rng

from semsynth.anneal.budget import Budget, Monitor
from semsynth.backends.proof.designs.equivalence import prove_equal
from semsynth.backends.proof.limit import TimeLimit
from semsynth.design import timing
from semsynth.design.census import Census, size_of
from semsynth.design.cutting import Cutter, free_domains
from semsynth.design.invariants import find_invariants, may_recover
from semsynth.design.pipeline import searched
from semsynth.design.stitching import stitched
from semsynth.design.tables import ListedCut, TableSolver, on_device, table_regions
from semsynth.netlist.basis import XAIG
from semsynth.options import Options
from semsynth.targets.luts.datapath.rebuilding import with_new_multiplexers


def cutter_of(design, levels):
    return Cutter(design, free_domains(design)[0], timing.Constraints.like(design, {"clk": levels}))


def shrunk(text, device="ice40", reset=None, effort=0.05):
    options = Options(device=device, effort=effort, jobs=1)
    result = searched(of_text(text, device), options, reset, Monitor(), {})
    result.prepare(".json")
    return result


CHOICE = """
module choice (input clk, input [3:0] s, input [15:0] a, b, c, d, output reg [15:0] y);
    always @(posedge clk) y <= s[0] ? a : s[1] ^ s[2] ? b : s[3] ? c : d;
endmodule
"""


@settings(max_examples=4)
@given(st.integers(2, 6))
def test_a_word_gets_new_multiplexers_if_there_is_time(levels):
    design = of_text(CHOICE).mapped
    cutter = Cutter(
        design, free_domains(design)[0], timing.Constraints({"clk": levels, "outputs": 9}, {})
    )
    cut = cutter.cut(cutter.free)
    luts = with_new_multiplexers(cut.as_luts(4), cut.care, 4, bool, cut.required, cut.arrivals)
    prove_equal(design, stitched(cut, luts, "ice40"), TimeLimit())
    assert luts.size <= (2 * 16 + 4 if levels > 3 else size_of(design))
    assert size_of(design) >= 3 * 16 and luts.depth <= max(levels, cut.as_luts(4).depth)


SQUARES = """
module square (input [5:0] x, output [3:0] y);
    assign y = {2{128'h243f6a8885a308d313198a2e03707344}} * 256'ha409382229 >> 4 * x;
endmodule
module squares (input clk, input [11:0] x, output reg [7:0] y);
    reg [11:0] held;
    wire [7:0] both;
    square low (held[5:0], both[3:0]), high (held[11:6], both[7:4]);
    always @(posedge clk) {held, y} <= {x, both};
endmodule
"""


def test_equal_tables_are_solved_once():
    design = of_text(SQUARES).mapped
    cutter, solver = cutter_of(design, 6), TableSolver(Options(target="lut4").make_target(), 0)
    regions = table_regions(design, cutter.free, [*map(cutter.nets_of, cutter.loose)])
    first, second = (ListedCut(cutter.cut(it, is_exact=True), XAIG) for it in regions)
    assert solver.known(first) is None
    solver.solved(first, Budget.of(work=1e8))
    result = stitched(second.cut, solver.known(second), "ice40")
    prove_equal(design, result, TimeLimit())
    assert size_of(result) < size_of(design) - 2


MACHINE = """
module machine (input clk, input rst, input go, input [3:0] x, output [3:0] y);
    reg [3:0] state;
    always @(posedge clk)
        if (rst) state <= 1;
        else case (state)
            1: if (go) state <= 2;
            2: state <= x[0] ? 4 : 8;
            4, 8: state <= 1;
            {default}
        endcase
    assign y = x ^ {{state == 1, state == 2, state == 4, state == 8}};
endmodule
"""
RECOVERING = MACHINE.format(default="default: state <= 1;")


def test_codes_are_free_only_after_a_named_reset_and_recovery_stays():
    given = of_text(RECOVERING)
    assert not [*find_invariants(given, None)]
    (found,) = find_invariants(given, ("rst", 1))
    assert found.codes == {1, 2, 4, 8} and may_recover(given.reference, found.registers)
    assert not may_recover(of_text(MACHINE.format(default="")).reference, found.registers)
    plain, reset = shrunk(RECOVERING), shrunk(RECOVERING, reset="rst")
    assert reset.size < plain.size and plain.given.recoded and reset.given.recoded


@pytest.mark.parametrize("default", ["", "default: state <= 1;"])
def test_yosys_s_codes_are_taken_if_ours_lose_and_no_recovery_is_lost(default):
    text = MACHINE.format(default=default)
    given, result = of_text(text, "ice40"), shrunk(text, effort=0)
    assert size_of(given.mapped) > size_of(given.usual)
    assert result.given is (given if default else given.recoded)
    assert result.is_behind == bool(default)


@pytest.mark.parametrize("is_timed", [False, True])
def test_an_endless_search_ends_with_its_time_or_on_request(is_timed):
    monitor = Monitor()
    if not is_timed:
        monitor.report = lambda *_: len(monitor.stage_seconds) and monitor.stop.set()
    options = Options(device="ice40", **({"time": 0.2} if is_timed else {"effort": 1e6}))
    result = searched(of_text(CHOICE), options, None, monitor, {})
    result.prepare(".json")
    assert result.proven and result.size <= result.usual.size and result.interrupted != is_timed


KEPT = """
(* keep_hierarchy *) module copy #(parameter W = 1) (
    input clk, input [W-1:0] d, output reg [W-1:0] q
);
    always @(posedge clk) q <= d + 1;
endmodule
module voter (input clk, input [1:0] d, output [1:0] y, output same);
    wire [1:0] a, b, c;
    copy #(2) first (clk, d, a), second (clk, d, b), third (clk, d, c);
    assign y = a & b | c & (a | b);
    SB_LUT4 #(.LUT_INIT(16'haaaa)) delay (.I0(d[0]), .I1(1'b0), .I2(1'b0), .I3(1'b0), .O(same));
endmodule
"""


def test_kept_modules_and_the_user_s_own_luts_stay():
    result = shrunk(KEPT)
    assert {"first", "second", "third", "delay"} <= result.design.cells.keys()
    assert result.counts.flip_flops == 6 and b"module voter_part0" in result.prepare(".v")


FLIP_FLOPS = """
module kinds (input clk, e, r, input [9:0] d, output reg [7:0] q, output [9:0] total);
    assign total = d - {q, e, r};
    always @(posedge clk) begin
        if (e) q[0] <= d[0];
        if (r) q[1] <= 0; else if (e) q[1] <= d[1];
        if (e) q[2] <= r ? 1 : d[2];
        if (!r) q[3] <= 1; else q[3] <= d[3];
    end
    always @(negedge clk) if (!e) q[4] <= r ? 0 : d[4];
    always @(posedge clk, posedge r) if (r) q[5] <= 1; else if (e) q[5] <= d[5];
    always @(negedge clk, negedge r) if (!r) q[6] <= 0; else q[6] <= d[6];
    always @(negedge clk) q[7] <= d[7];
endmodule
"""


@pytest.mark.parametrize("device", ["ice40", "ecp5", "xilinx", "gowin"])
def test_a_device_s_cells_mean_what_yosys_maps_to_them(device):
    generic, mapped = (of_text(FLIP_FLOPS, it).mapped for it in (None, device))
    prove_equal(generic, mapped, TimeLimit())
    assert len(mapped.registers) == 8 and Census.of(mapped).carries


LOOKUP = """
module lookup (input clk, input [27:0] a, output reg [3:0] y);
    wire [6:0] at = a[6:0] ^ a[13:7] ^ a[20:14] & a[27:21];
    always @(posedge clk) case (at) {} endcase
endmodule
""".format(
    "".join(f"{at}: y <= {it};" for at, it in enumerate(default_rng(0).integers(16, size=128)))
)


def test_a_table_behind_a_computed_address_is_found_and_gets_wide_multiplexers():
    design, target = of_text(LOOKUP, "ecp5").mapped, Options(target="lut4").make_target()
    cutter = cutter_of(design, 9)
    (region,) = table_regions(design, cutter.free, [*map(cutter.nets_of, cutter.loose)])
    cut = cutter.cut(region, is_exact=True)
    listed = ListedCut(cut, XAIG)
    circuit = TableSolver(target, 0).solved(listed, Budget.of(work=1e7))
    plain, wide = (stitched(cut, it, "ecp5") for it in on_device(circuit, listed.table, "ecp5"))
    prove_equal(design, wide, TimeLimit())
    assert size_of(wide) < min(size_of(plain), size_of(design))
