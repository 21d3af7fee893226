"""Faults are planted in a design, and the proof must find each."""

import copy

import pytest
from design_support import mixed, of_text

from semsynth.backends.proof.designs.equivalence import Invariant, prove_equal
from semsynth.backends.proof.limit import TimeLimit
from semsynth.backends.yosys.module import Mismatch
from semsynth.design.stitching import first_free_net, lut_cell


def planted(fault, is_mapped_alike=True):
    given = mixed("ice40", "lut4")
    design = given.mapped.with_parts(**copy.deepcopy(given.mapped.module))
    fault(design)
    paths_like = given.mapped if is_mapped_alike else None
    prove_equal(given.reference, design.with_parts(), TimeLimit(), (), paths_like)


def pins(design, name):
    return design.cells[name]["connections"]


def first(design, kind):
    return next(cell for cell in design.cells.values() if cell["type"] == kind)


def port(design, name):
    return design.module["ports"][name]["bits"][:1]


def wrong_lut(design):
    driver = design.cells[design.gates[pins(design, "fell_reg")["D"][0]].cell]
    driver["parameters"]["LUT_INIT"] = driver["parameters"]["LUT_INIT"].translate({48: 49, 49: 48})


def loop_through_a_carry(design):
    carry = first(design, "SB_CARRY")["connections"]
    carry["I0"] = carry["CO"]


def redundant_logic(name, pin, other):
    """The pin's own signal, through a LUT that also reads another."""

    def fault(design):
        nets, output = [*pins(design, name)[pin], *other(design)], first_free_net(design)
        design.cells["$added"] = lut_cell("ice40", nets, 0b1010, nets, output)
        pins(design, name)[pin] = [output]

    return fault


def total(design):
    return pins(design, "total[1]_reg")["Q"]


FAULTS = {
    "the next value of fell_reg differs": wrong_lut,
    r"the next value of total\[1\]_reg": lambda it: pins(it, "total[1]_reg").update(E=["1"]),
    r"the next value of total\[3\]_reg": lambda it: pins(it, "total[3]_reg").update(R=["0"]),
    r"the asynchronous reset of ticks\[1\]": lambda it: pins(it, "ticks[1]_reg").update(R=["0"]),
    "the clock of seen_reg differs": lambda it: pins(it, "seen_reg").update(C=port(it, "clk")),
    "seen_reg is clocked on the other edge": lambda it: it.cells["seen_reg"].update(type="SB_DFFN"),
    r"the pin WADDR\[\d+\] of store": lambda it: first(it, "SB_RAM40_4K")["connections"][
        "WADDR"
    ].reverse(),
    "has another INIT_0": lambda it: first(it, "SB_RAM40_4K")["parameters"].update(INIT_0="1"),
    "probe has another TRIM": lambda it: it.cells["probe"]["parameters"].update(TRIM="1"),
    "it lacks the sensor probe": lambda it: it.cells.pop("probe"),
    "only one has seen_reg": lambda it: it.cells.pop("seen_reg"),
    "its port b has another": lambda it: it.module["ports"]["b"].pop("upto"),
    "depends on itself": loop_through_a_carry,
    "new logic on the clock of seen_reg": redundant_logic(
        "seen_reg", "C", lambda it: port(it, "a")
    ),
    "new logic on the asynchronous reset": redundant_logic("ticks[1]_reg", "R", total),
    "another clock's domain into seen_reg": redundant_logic("seen_reg", "D", total),
    "another clock's domain into crossing_reg": redundant_logic("crossing_reg", "D", total),
}


def test_the_usual_mapping_is_proven():
    assert planted(lambda design: None) is None


@pytest.mark.parametrize("is_mapped_alike", [True, False])
@pytest.mark.parametrize("message", FAULTS)
def test_a_planted_fault_is_caught(message, is_mapped_alike):
    with pytest.raises(Mismatch, match=message):
        planted(FAULTS[message], is_mapped_alike)


def test_a_wrong_initial_value_is_caught():
    designs = [of_text(COUNTER.format(start=it, y="n[1]"), None).mapped for it in ("= 0", "= 3")]
    with pytest.raises(Mismatch, match=r"n\[\d\]_reg starts at 1, and not at 0"):
        prove_equal(*designs, TimeLimit())


COUNTER = """
module counter (input clk, input rst, output reg [1:0] n {start}, output y);
    always @(posedge clk) n <= rst || n == 2 ? 0 : n + 1;
    assign y = {y};
endmodule
"""


@pytest.mark.parametrize(
    ("start", "codes", "reset", "message"),
    [
        ("= 0", {0, 1, 2}, None, None),
        ("= 0", {0, 1}, None, "can leave their codes"),
        ("= 3", {0, 1, 2}, None, "may start outside their codes"),
        ("", {0, 1, 2}, None, "may start outside their codes"),
        ("= 0", {0, 1, 2, 3}, None, "y differs"),
        ("", {0, 1, 2}, ("rst", 1), None),
    ],
)
def test_an_invariant_is_proven_before_it_is_used(start, codes, reset, message):
    designs = [of_text(COUNTER.format(start=start, y=y), None).mapped for y in ("n == 2", "n[1]")]
    invariant = Invariant(("n[0]_reg", "n[1]_reg"), frozenset(codes), reset)
    if message is None:
        prove_equal(*designs, TimeLimit(), [invariant])
    with pytest.raises(Mismatch, match=message or "y differs"):
        prove_equal(*designs, TimeLimit(), [invariant] * bool(message))
