"""The main job on a module, whose result must be able to replace it."""

import json
import subprocess
import tempfile
from pathlib import Path

import pytest
from amaranth.hdl import Module, signed
from amaranth.lib import wiring
from amaranth.sim import Simulator
from backend_support import run
from click.testing import CliRunner
from support import needs

import semsynth
from semsynth import backends
from semsynth.backends.proof.written import WrongOutput
from semsynth.cli import main
from semsynth.hdl import usual
from semsynth.hdl.rewritten import rewriting_run
from semsynth.hdl.structure import in_basis, structure
from semsynth.netlist import FALSE, TRUE, Builder
from semsynth.netlist.basis import AIG
from semsynth.options import Options

PORTS = r"""
module process #(parameter W = 2, parameter signed [3:0] K = -3, parameter real G = 1.5) (
    output signed [W:0] y, input signed [W-1:0] a, output \z[0] , input [0:0] n1,
    input [1:-1] mailbox, input [0:1] e
);
    assign y = a * K + $rtoi(2 * G);
    assign \z[0] = n1 ^ mailbox[-1] & e[0];
endmodule
"""


def command(text):
    done = CliRunner().invoke(main, text.split(), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def test_the_written_module_has_the_ports_and_parameters_of_its_source(project):
    Path("source.v").write_text(PORTS)
    command("source.v --effort 0 -o small.v -o small.blif -o small.aig -o small.py")
    source, small = semsynth.read("source.v"), semsynth.read("small.v")
    assert (small.name, small.ports, small.shapes) == ("process", source.ports, source.shapes)
    assert small.parameters == source.parameters == {"W": "2", "K": "4'shd", "G": "1.5"}
    bits = ".inputs a[0] a[1] n1 mailbox[-1] mailbox[0] mailbox[1] e[1] e[0]\n"
    assert bits in Path("small.blif").read_text()
    assert semsynth.read("small.v", param={"K": -3, "G": 1.5}).name == "process"
    with pytest.raises(semsynth.InputError, match="process_was_made_for_another_W"):
        semsynth.read("small.v", param={"W": 3})


@needs("iverilog", "verilator")
def test_other_tools_take_the_module_only_with_its_own_parameters(project):
    command("examples/alu.v --param WIDTH=9 --effort 0 -o small.v --testbench tb.v")
    run("verilator", "--lint-only", "-Wall", "small.v", cwd=project)
    run("iverilog", "-o", "sim", "tb.v", "small.v", cwd=project)
    assert "PASS" in run("vvp", "sim", cwd=project)
    other = subprocess.run(
        ["iverilog", "-Palu.WIDTH=8", "small.v"], capture_output=True, check=False
    )
    assert b"alu_was_made_for_another_WIDTH" in other.stderr


@pytest.mark.parametrize("target", ["--target aig", "--target lut6", "--device gowin"])
def test_the_result_is_no_larger_than_that_of_yosys(target, project):
    output = command(f"examples/alu.v --param WIDTH=8 --effort 0 {target} --report r.json")
    report = json.loads(Path("r.json").read_text())
    assert report["proven"]
    assert list(report["baselines"]) == ["usual"]
    assert 0 < report["size"] <= report["baselines"]["usual"]["size"]
    assert "\nYosys " in output


def test_an_x_is_a_dont_care_in_a_wide_module(project):
    Path("m.v").write_text(
        "module m (input [19:0] a, b, output y);"
        " assign y = a < b ? a[0] : a > b ? 1'bx : a[0] & b[0]; endmodule"
    )
    assert semsynth.synthesize(semsynth.read("m.v"), effort=0.1).size <= 1


def test_the_starts_for_tables_see_through_a_poor_structure(project):
    rows = "".join(f"{x}: y = {x * (x >> 4) % 16};" for x in range(256))
    Path("m.v").write_text(
        f"module m (input [7:0] x, output reg [3:0] y); always @* case (x) {rows} endcase endmodule"
    )
    assert semsynth.synthesize(semsynth.read("m.v"), effort=0, prove=False).size <= 25


def test_abc_gives_a_smaller_start_than_it_was_given(project):
    given = structure(semsynth.read("examples/alu.v", param="WIDTH=12")).forms[0]
    starts = rewriting_run(lambda: given, Options(target="aig"), None).wait(lambda: False)
    assert min(start.size for start in starts) < 0.9 * in_basis(given, AIG).size


def test_equal_nodes_that_are_far_apart_are_merged_even_with_no_time_for_rounds():
    builder = Builder(40, basis=AIG)
    pairs = list(zip(builder.inputs[::2], builder.inputs[1::2], strict=True))
    greater, not_greater = [FALSE], [TRUE]
    for a, b in pairs:
        greater.append(builder.mux(builder.xor(a, b), a, greater[-1]))
        keeps = builder.and_(not_greater[-1], builder.or_(a ^ 1, b))
        not_greater.append(builder.or_(builder.and_(a ^ 1, b), keeps))
    given = builder.finish(greater + not_greater)
    (start,) = rewriting_run(lambda: given, Options(target="aig"), 0.05).wait(lambda: False)
    assert start.size <= 4 * len(pairs) < given.size / 2


def test_blif_keeps_the_order_of_its_source(project):
    ports = ".inputs b[1] c b[0]\n.outputs y[0] c y[1]\n"
    Path("n.blif").write_text(
        f".model top\n{ports}.names b[1] c y[0]\n10 1\n.names b[0] y[1]\n0 1\n"
    )
    command("n.blif --effort 0 -o small.blif")
    assert f".model top\n{ports}" in Path("small.blif").read_text()


def test_a_wrong_file_fails_its_proof(project):
    result = semsynth.synthesize(semsynth.read("examples/alu.v", param="WIDTH=10"), effort=0)
    text = backends.render(result.design, ".v").replace(b"result[3] = ", b"result[3] = &a ^ ")
    with pytest.raises(WrongOutput, match=r"(?s)differs from examples.alu\.v.*wrong +result\[3\]"):
        backends.prove_texts([(result.design, ".v", text)])


def test_no_file_of_the_source_is_overwritten(project):
    Path("body.v").write_text("assign y = ~a;")
    Path("m.v").write_text('module m (input a, output y);\n`include "body.v"\nendmodule')
    for words in ("m.v -o body.v", "batch m.v --out-dir ."):
        assert "it is the input" in CliRunner().invoke(main, words.split()).output


def test_batch_sweep_and_compare_take_modules(project):
    Path("rtl").mkdir()
    Path("examples/alu.v").rename("rtl/unit.v")
    options = "--param WIDTH=2 --effort 0"
    command(f"batch rtl --out-dir out --jobs 1 {options}")
    assert semsynth.read("out/unit.v").name == "alu"
    assert "alu_depth" in command(f"sweep rtl/unit.v --out-dir front {options}")
    assert "yosys" in command(f"compare rtl/unit.v -m auto -m sdps --seeds 1 {options}")


class Difference(wiring.Component):
    pair: wiring.In(wiring.Signature({"items": wiring.Out(3).array(2)}))
    y: wiring.Out(signed(4))

    def elaborate(self, platform):
        m = Module()
        m.d.comb += self.y.eq(self.pair.items[0] - self.pair.items[1])
        return m


def test_a_synthesized_component_has_the_signature_of_the_original(tmp_path):
    original = Difference()
    small, seen = semsynth.Synthesized(original, cache=tmp_path, effort=0), []
    assert small.signature == original.signature

    async def bench(ctx):
        ctx.set(small.pair.items[0], 2)
        ctx.set(small.pair.items[1], 7)
        seen.append(ctx.get(small.y))

    simulator = Simulator(small)
    simulator.add_testbench(bench)
    simulator.run()
    assert seen == [-5]


@pytest.mark.parametrize(("cores", "runs"), [(1, False), (3, True)])
def test_a_long_usual_flow_runs_only_with_cores_to_spare(project, monkeypatch, cores, runs):
    spec = semsynth.read("examples/alu.v")
    monkeypatch.setattr(usual, "usable_cores", lambda: cores)
    monkeypatch.setattr(usual, "expected_seconds", lambda *_: 50)
    assert bool(usual.usual_run(spec, Options(time=60)).wait(lambda: False)) == runs


def test_abc_s_rounds_so_far_count_when_it_is_cut_short(project, monkeypatch):
    given = structure(semsynth.read("examples/alu.v", param="WIDTH=12")).forms[0]
    monkeypatch.setattr(tempfile, "tempdir", str(Path.cwd()))
    run = rewriting_run(lambda: given, Options(target="lut4"), 4000)
    swept, luts = run.cut_short(lambda: any(Path().glob("semsynth-*/2.done")))
    assert luts.is_mapped and luts.size < swept.size / 2


CRC = """
module crc (input en, input [23:0] crc, data, output reg [23:0] next);
    integer i;
    always @* begin
        next = crc;
        for (i = 0; i < 24; i = i + 1)
            next = next >> 1 ^ (next[0] ^ data[i] ? 24'hdf3261 : 24'h0);
        if (!en) next = crc;
    end
endmodule
"""


@pytest.mark.parametrize("target", ["lut4", "xaig"])
def test_a_crc_with_shared_xors_is_proven(project, target):
    Path("crc.v").write_text(CRC)
    options = {"effort": 0.01, "max_depth": "none", "proof_time": 60}
    result = semsynth.synthesize(semsynth.read("crc.v"), target=target, **options)
    assert result.proven and result.netlist.origin == "shared XORs"
