"""Wide circuits are proven by sweeping, and one wrong input value among 2**64 is still found."""

import random
from dataclasses import replace
from functools import partial, reduce

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import netlists

import semsynth
from semsynth.backends.proof import equivalence, merging, miter, stones
from semsynth.backends.proof.cells.function import read_logic
from semsynth.backends.proof.circuit import Circuit
from semsynth.backends.proof.equivalence import TimeLimit, against_logic, against_table
from semsynth.backends.proof.lookup import clauses_of, looked_up
from semsynth.backends.proof.model import add_netlist
from semsynth.backends.proof.parities import with_parities_merged
from semsynth.backends.proof.stones import holds_step_by_step
from semsynth.backends.proof.sweeping import swept
from semsynth.backends.yosys.sources import load
from semsynth.netlist import FALSE, TRUE, Builder
from semsynth.netlist.netlist import Scope
from semsynth.netlist.truth import all_ones, pin_tables
from semsynth.spec import Cell, Spec
from semsynth.spec.spec import bus
from semsynth.targets.luts.mapper import map_to_luts

ROW = 0x9E3779B97F4A7C15


def product(width, spelling, planted=None):
    """An array multiplier. Adder number `planted` gets a wrong sum on `ROW` alone."""
    b, count = Builder(2 * width), 0
    rare = b.all_of(bit ^ (~ROW >> place & 1) for place, bit in enumerate(b.inputs))
    total = [FALSE] * 2 * width
    for shift, factor in enumerate(b.inputs[:width]):
        carry = FALSE
        for place, bit in enumerate(b.inputs[width:], shift):
            x, y, count = total[place], b.and_(factor, bit), count + 1
            if spelling:
                total[place], carry = b.xor(x, b.xor(y, carry)), b.mux(b.xor(x, y), carry, x)
            else:
                total[place] = b.xor(b.xor(x, y), carry)
                carry = b.any_of([b.and_(x, y), b.and_(x, carry), b.and_(y, carry)])
            if count == planted:
                total[place] = b.xor(total[place], rare)
        total[shift + width] = carry
    return b.finish(total)


def verdict(reference, result, hints=()):
    circuit = Circuit(reference.num_inputs)
    wanted = [(on ^ 1, on) for on in add_netlist(reference, circuit)[1]]
    outputs = [(it, it) for it in add_netlist(result, circuit)[1]]
    method, point = against_logic(wanted, circuit, outputs, TimeLimit(90), hints)
    return method if point is None else sum(bit << at for at, bit in enumerate(point.tolist()))


def test_a_sweep_keeps_every_function_and_merges_equal_ones():
    rng, circuit = random.Random(0), Circuit(6)
    literals = [FALSE, TRUE, *circuit.inputs]
    for _ in range(500):
        literals.append(circuit.all(it ^ rng.randrange(2) for it in rng.sample(literals, 3)) ^ 1)
    result, copies = swept(circuit, literals, 100, 60)
    before, after = (it.simulate(pin_tables(6), all_ones(6)) for it in (circuit, result))
    assert [after[it] for it in copies] == [before[it] for it in literals]
    assert len(set(copies)) == len({before[it] for it in literals}) < len(set(literals))


@given(netlists(max_inputs=5, max_gates=80))
def test_merging_parities_keeps_every_function(netlist):
    circuit, rows = (
        Circuit(netlist.num_inputs),
        (pin_tables(netlist.num_inputs), all_ones(netlist.num_inputs)),
    )
    literals = add_netlist(netlist, circuit)[0]
    merged, copies = with_parities_merged(circuit, literals)
    before, after = (it.simulate(*rows) for it in (circuit, merged))
    assert [after[it] for it in copies] == [before[it] for it in literals]


def test_a_parity_in_another_order_is_proven_without_a_solver():
    circuit = Circuit(200)
    shuffled = random.Random(0).sample(circuit.inputs, 200)
    fault = circuit.parity([circuit.parity(circuit.inputs), circuit.parity(shuffled)])
    assert not miter.Miter(circuit, [fault], TimeLimit()).faults
    assert miter.Miter(circuit, [fault ^ 1], TimeLimit()).counterexample() is not None


def test_a_rewritten_multiplier_is_proven():
    assert verdict(product(32, 0), product(32, 1)) == miter.YOSYS_SAT


@pytest.mark.parametrize("planted", [100, 500])
def test_one_wrong_row_deep_inside_is_found(planted):
    assert verdict(product(32, 0), product(32, 1, planted)) == ROW


def test_probing_finds_a_fault_without_solving_for_the_outputs(monkeypatch):
    monkeypatch.setattr(miter.Miter, "_solve", lambda *_, **__: None)
    assert verdict(product(20, 0), product(20, 1, 200)) == ROW % 2**40


@pytest.mark.parametrize("planted", [None, 20])
def test_faults_with_few_inputs_are_simulated(planted, monkeypatch):
    monkeypatch.setattr(miter, "swept", lambda *_: None)
    monkeypatch.setattr(miter.Miter, "_solve", lambda *_, **__: None)
    inputs = np.arange(10, 34, 2, dtype=np.int32)
    pair = (it.fed_by(inputs, 30) for it in (product(6, 0), product(6, 1, planted)))
    monkeypatch.setattr(miter, "random_values", lambda _: iter(()))
    assert verdict(*pair) == (ROW % 2**12 << 4 if planted else miter.SIMULATION)


@pytest.mark.parametrize("num_sweeps", [0, 2])
@pytest.mark.parametrize(
    ("in_first", "in_second", "in_result"),
    [(None, None, None), (9, 9, None), (None, 9, None), (None, None, 9), (None, 9, 9), (9, 9, 9)],
)
def test_stepping_stones_are_only_hints(in_first, in_second, in_result, num_sweeps, monkeypatch):
    monkeypatch.setattr(stones, "MAX_SLOW_SWEEPS", num_sweeps)
    answers = []

    def watched(*arguments):
        answers.append(holds_step_by_step(*arguments))
        return answers[0]

    monkeypatch.setattr(equivalence, "holds_step_by_step", watched)
    monkeypatch.setattr(equivalence, "Miter", partial(Slow, passes=[False]))
    hints = [product(11, 0), product(12, 0, in_first), product(12, 1, in_second)]
    found = verdict(product(12, 0), product(12, 1, in_result), hints)  # the first does not fit
    assert answers == [not (in_first or in_second or in_result)]
    assert found == ROW % 2**24 if in_result else isinstance(found, str)


class Slow(miter.Miter):
    """Its first round settles nothing."""

    def __init__(self, *arguments, passes):
        super().__init__(*arguments)
        self.passes = passes

    def is_settled_soon(self):
        return self.passes.pop() if self.passes else super().is_settled_soon()


@settings(max_examples=100)
@given(netlists(max_inputs=6, max_gates=60), netlists(max_inputs=6, max_gates=60), st.booleans())
def test_merging_keeps_the_function_even_where_simulation_misleads(old, new, is_blind):
    circuit, rows = Circuit(6), (pin_tables(6), all_ones(6))
    old, new = (it.fed_by(np.array(circuit.inputs[: it.num_inputs]), 6) for it in (old, new))
    twins = add_netlist(old, circuit)[0]
    with pytest.MonkeyPatch.context() as patch:
        if is_blind:
            patch.setattr(merging, "NUM_ROWS", 3)
            patch.setattr(merging, "_ALL_ROWS", 7)
        merged = merging.add_merged(new, merging.Older(circuit, twins), TimeLimit())
    plain = add_netlist(new, circuit)[1]
    values = circuit.simulate(*rows)
    assert [values[it] for it in merged] == [values[it] for it in plain]


@settings(max_examples=50)
@given(netlists(max_inputs=6, max_gates=60), st.integers(3, 6), st.integers(3, 6), st.booleans())
def test_merging_luts_by_their_tables_keeps_the_function(gates, old_pins, new_pins, is_changed):
    gates = gates.fed_by(np.array(Circuit(6).inputs[: gates.num_inputs]), 6)
    old, new = (map_to_luts(gates, it, None) for it in (old_pins, new_pins))
    new = replace(new, tables=new.tables ^ np.uint64(is_changed))
    older = merging.Older.of(old)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(merging, "NUM_ROWS", 2)
        patch.setattr(merging, "_ALL_ROWS", 3)
        merged = merging.add_merged(new, older, TimeLimit())
    plain = add_netlist(new, older.circuit)[1]
    values = older.circuit.simulate(pin_tables(6), all_ones(6))
    assert [values[it] for it in merged] == [values[it] for it in plain]


@given(st.integers(0, 6), st.integers(0, 2**64 - 1))
def test_the_clauses_of_a_lut_allow_its_rows_and_no_others(num_pins, table):
    clauses = clauses_of(table, num_pins)
    for point in range(2 << num_pins):
        holds = all(any(point >> (it >> 1) & 1 != it & 1 for it in clause) for clause in clauses)
        assert holds == (table >> point % (1 << num_pins) & 1 == point >> num_pins)


def test_an_output_is_merged_into_the_twin_that_was_that_output():
    builder = Builder(3)
    first, second, third = (
        reduce(builder.xor, np.roll(builder.inputs, it).tolist()) for it in range(3)
    )
    older = merging.Older.of(builder.finish([first, second]))
    assert len(set(older.outputs)) == 2
    merged = merging.add_merged(builder.finish([third, third]), older, TimeLimit())
    assert merged == older.outputs


def test_merging_alone_proves_a_multiplier_in_another_spelling():
    circuit = Circuit(48)
    twins, outputs = add_netlist(product(24, 0), circuit)
    luts = map_to_luts(product(24, 1), 6, None)
    assert merging.add_merged(luts, merging.Older(circuit, twins), TimeLimit()) == outputs


def test_a_scope_shows_twins_equal_whose_reason_is_out_of_reach():
    builder = Builder(10)
    *bits, last = builder.inputs
    forward, backward = (reduce(builder.xor, it) for it in (bits, bits[::-1]))
    old, new = (
        builder.finish([builder.xor(it, last), forward, backward]) for it in (forward, backward)
    )
    end = old.first_gate + old.size
    blind = merging.Effort([(0, 12)], 0)
    scope = Scope(range(end - 1, end), np.arange(old.first_gate, end - 1))
    for scopes in [], [scope]:
        circuit = Circuit(10)
        twins, outputs = add_netlist(old, circuit)
        merged = merging.add_merged(new, merging.Older(circuit, twins, scopes), TimeLimit(), blind)
        assert (merged == outputs) == bool(scopes)


@given(st.integers(0, 6), st.integers(0, 2**64 - 1))
def test_a_lut_becomes_gates_with_its_table(num_pins, table):
    circuit = Circuit(num_pins)
    literal, ones = looked_up(circuit, table, circuit.inputs), all_ones(num_pins)
    assert circuit.simulate(pin_tables(num_pins), ones)[literal] == table & ones


def test_a_parity_lut_takes_three_gates_a_pin():
    circuit = Circuit(6)
    looked_up(circuit, 0x6996966996696996, circuit.inputs)
    assert len(circuit.gates) == 15


@pytest.mark.parametrize("num_sweeps", [0, 2])
def test_an_annealed_module_is_proven_by_its_stones(tmp_path, monkeypatch, num_sweeps):
    monkeypatch.setattr(stones, "MAX_SLOW_SWEEPS", num_sweeps)
    monkeypatch.setattr(stones, "MIN_WORKERS_GATES", 1)
    path = tmp_path / "m.v"
    ports = "input [15:0] a, input [4:0] b, output [20:0] y"
    path.write_text(f"module m ({ports}); assign y = a * b; endmodule")
    result = semsynth.synthesize(semsynth.read(path), effort=0.05, prove=False)
    assert len(result.netlist.stones) > 2
    monkeypatch.setattr(equivalence, "Miter", partial(Slow, passes=[False]))
    monkeypatch.setattr(Slow, "counterexample", None)
    result.prove()
    assert result.proven


def test_a_very_deep_circuit_is_read_back(tmp_path):
    depth, rng = 12_000, random.Random(0)
    steps = [f"assign n{k + 1} = n{k} ^ a[{k % 2}];" for k in range(depth)]
    rng.shuffle(steps)
    wires = ", ".join(f"n{k}" for k in range(depth + 1))
    (tmp_path / "deep.v").write_text(
        f"module deep(input [1:0] a, output y); wire {wires};\n"
        f"assign n0 = a[0]; {' '.join(steps)} assign y = n{depth}; endmodule"
    )
    logic = read_logic(load(tmp_path / "deep.v"), TimeLimit())
    assert logic.circuit.simulate([0b1100, 0b1010], 0b1111)[logic.synthesized[0][0]] == 0b1010


def test_a_wide_table_of_many_cubes_is_simulated():
    cubes = np.full((1024, 21), Cell.FREE, np.uint8)
    cubes[:, 5:15] = np.arange(1024)[:, None] >> np.arange(10) & 1
    values = (cubes[:, 5:15].sum(axis=1, keepdims=True) % 2).astype(np.uint8)
    spec = Spec(inputs=bus("x", 21), outputs=("y",), cubes=cubes, values=values)
    circuit = Circuit(21)
    right = circuit.parity(circuit.inputs[5:15])
    wrong = circuit.parity([right, circuit.all(circuit.inputs)])
    assert against_table(spec, circuit, [(right, right)], TimeLimit()) == (miter.SIMULATION, None)
    assert against_table(spec, circuit, [(wrong, wrong)], TimeLimit())[1].all()
