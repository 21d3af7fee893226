import gzip
import re

import numpy as np
import pytest
from cell_support import TINY, edited
from hypothesis import given, settings
from hypothesis import strategies as st

from semsynth.base.errors import InputError
from semsynth.targets.cells import reading, storage
from semsynth.targets.cells.boxes import read_boxes
from semsynth.targets.cells.functions import function_table
from semsynth.targets.cells.library import DELAY, FALL, RISE
from semsynth.targets.cells.reading import read_library


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "cache_folder", lambda: tmp_path)
    return tmp_path / "libraries"


def cells_of(path, *dont_use):
    return {cell.name: cell for cell in read_library(path).without(dont_use).cells}


def test_a_cell_has_its_figures_in_ns_and_pf():
    nand = cells_of(TINY)["nand2_1"]
    assert (nand.area, nand.inputs, nand.output, nand.table) == (4, ("A", "B"), "Y", 0b0111)
    assert nand.capacitances == pytest.approx(np.full((2, 2), 0.002))
    assert (nand.slews[0], nand.loads[1], nand.max_load) == pytest.approx((0.01, 0.011, 0.08))
    assert nand.timing[1, FALL, RISE, 0, 1, DELAY] == pytest.approx(0.072)
    assert np.isnan(nand.timing[:, RISE, RISE]).all()


def test_only_cells_for_logic_are_used(tmp_path):
    path = edited(tmp_path, r"\(buf_4", "(clkbuf_4", r"\(and2_1\) \{", r"\g<0> always_on : true;")
    left_out = {"nor2_0", "dff_1", "clkbuf_4", "and2_1", "nand2_2", "nand3_1"}
    assert cells_of(path, "*_2", "nand3_1").keys() == cells_of(TINY).keys() - left_out - {"buf_4"}


def test_a_limit_on_slew_is_one_on_load(tmp_path):
    nand = cells_of(edited(tmp_path, "max_transition : 800", "max_transition : 200"))["nand2_1"]
    assert nand.max_load == pytest.approx((200 - 10 - 0.15 * 200) / (1.3 * 6) / 1000, rel=0.01)


def test_the_worst_of_two_crossing_arcs_is_followed_closely(tmp_path):
    arc = """timing () { related_pin : "A"; timing_sense : negative_unate;
        cell_rise (arc) { values ("42, 42, 42", "42, 42, 42"); } }"""
    cell = cells_of(edited(tmp_path, 'function : "!A";', rf"\g<0> {arc}"))["inv_1"]
    delay = np.interp(0.006, cell.loads, cell.timing[0, FALL, RISE, 0, :, DELAY])
    assert delay == pytest.approx(0.042)  # where the two cross


def test_abc_gets_a_timing_group_for_each_pin():
    text = read_library(TINY).texts["nand3_1"]
    assert re.findall('related_pin : "(.*)"', text) == ["A", "B", "C"]


def test_a_flip_flop_has_its_setup_time_and_its_delay():
    flip_flop = read_boxes(TINY)["dff_1"]
    assert flip_flop.inputs["D"].setups[FALL, :2] == pytest.approx([0.07, 0.14], abs=0.001)
    assert flip_flop.launches["Q"].timing[0, RISE, FALL, 0, 1, DELAY] == pytest.approx(0.17)


def transposed(found):
    rows = [row.split(", ") for row in re.findall('"(.*?)"', found[0])]
    return "values (" + ", ".join(f'"{", ".join(it)}"' for it in zip(*rows, strict=True)) + ")"


@pytest.mark.parametrize(
    "changes",
    [
        ("\n", "\r\n"),
        (";\n", "\n"),
        ('", "', '", \\\\\n "'),
        (r"cell \((\w+)\) \{", r'cell("\1") // a comment\n{'),
        (r"area : (\d+);", r'area : "\1" /* ; } */ ;'),
        (
            r"(variable|index)_([12])",
            lambda it: f"{it[1]}_{3 - int(it[2])}",
            r"values \(.*?\)",
            transposed,
        ),
    ],
)
def test_other_spellings_read_the_same(tmp_path, changes):
    plain, other = cells_of(TINY), cells_of(edited(tmp_path, *changes))
    for a, b in zip(plain.values(), other.values(), strict=True):
        assert (a.name, a.area, a.table) == (b.name, b.area, b.table)
        np.testing.assert_allclose(a.timing, b.timing)


@pytest.mark.parametrize(
    ("text", "table"),
    [
        ("A B + C", 0xF8),
        ("A & B ^ C", 0x28),
        ("!A' | 0", 0xAA),
        ("(A+B)'(C)", 0x10),
        ("!A*!B", 0x11),
    ],
)
def test_functions_follow_the_standards_precedence(text, table):
    assert function_table(text, "ABC") == table


@pytest.mark.parametrize(
    ("pattern", "new", "cause"),
    [
        ("area : 9", "area : nine", "area is nine, which is not a number"),
        ("area : 9", "area : -9", "area is negative"),
        ("area : 9", "area = 9", "this is not Liberty's syntax: area = 9;"),
        (r'"A \^ B"', '"A ^ Q"', "the function of xor2_1 cannot be read: Q is not an input"),
        (r'"A \^ B"', '"(A ^ B"', "the function of xor2_1 cannot be read: it lacks a )"),
        ('"1, 11, 201"', '"1, 201, 11"', "index_2 does not rise"),
        ('"1ps"', '"1 week"', "time_unit is not a number of ps or ns or us"),
        (r'values \("\d+, ', 'values ("', "this table has 5 values, and needs 6"),
        (r"cell_rise \(arc", "cell_rise (ark", "there is no lu_table_template called ark"),
        (r"(?s)(cell \(xor2_1\) \{).*", r"\1", "the file ends inside this cell group"),
    ],
)
def test_damage_is_refused_with_its_line(tmp_path, pattern, new, cause):
    text = TINY.read_text()
    line = 1 + text.count("\n", 0, re.search(pattern, text).start())
    with pytest.raises(InputError, match=re.escape(f"edited.lib:{line}: {cause}")):
        read_library(edited(tmp_path, pattern, new))


@pytest.mark.parametrize(
    ("dont_use", "cause"),
    [
        (["inv_*"], "no usable inverter"),
        (["n*2_?", "and2_1"], "no usable two-input NAND, NOR, AND or OR"),
        (["nand2"], "--dont-use nand2 matches no cell"),
    ],
)
def test_too_few_cells_are_refused(dont_use, cause):
    with pytest.raises(InputError, match=cause):
        cells_of(TINY, *dont_use)


@settings(max_examples=30)
@given(
    st.integers(0, TINY.stat().st_size),
    st.integers(0, 60),
    st.text('"(){};:\\/*0-e,\n', max_size=3),
)
def test_no_damage_gives_a_traceback(tmp_path, start, length, new):
    text, path = TINY.read_text(), tmp_path / "damaged.lib"
    path.write_text(text[:start] + new + text[start + length :])
    try:
        assert cells_of(path) and read_boxes(path)
    except InputError as error:
        assert str(error).startswith(str(path))


def test_gzip_is_read_unless_it_is_cut_short(tmp_path):
    path, data = tmp_path / "tiny.lib.gz", gzip.compress(TINY.read_bytes())
    path.write_bytes(data)
    assert cells_of(path).keys() == cells_of(TINY).keys()
    path.write_bytes(data[:-20])
    with pytest.raises(InputError, match="its gzip data is damaged"):
        read_library(path)


def test_a_library_is_parsed_once_unless_its_entry_is_damaged(cache, monkeypatch):
    calls, parse = [], reading.parse_liberty
    monkeypatch.setattr(reading, "parse_liberty", lambda *it: calls.append(1) or parse(*it))
    assert cells_of(TINY).keys() == cells_of(TINY).keys() and len(calls) == 1
    (entry,) = cache.iterdir()
    entry.write_bytes(entry.read_bytes()[:-9])
    assert "inv_1" in cells_of(TINY) and len(calls) == 2
