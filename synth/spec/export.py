"""Writes a table as a PLA or as CSV that reads back as the same function and don't-cares."""

import csv
import io
from dataclasses import replace

import numpy as np

from semsynth.errors import InputError
from semsynth.spec.cells import Cells
from semsynth.spec.conflicts import find_overlap
from semsynth.spec.flatten import flatten, needs_flattening
from semsynth.spec.spec import MAX_LISTED_INPUTS, Cell, Spec

_COMPLETE_CSV_INPUTS = 16  # up to here, a spreadsheet's user expects every row
_FORMULA_STARTS = tuple("=+-@'")


def to_pla(spec: Spec) -> bytes:
    zero, one, free = (spec.values == cell for cell in (0, 1, 2))
    if spec.exclusive:
        pla_type, spellings = "esop", "0100"
    elif spec.unlisted == Cell.FREE:
        pla_type = "fdr" if find_overlap(spec.cubes, free, one) else "fr"
        spellings = "01-~"
    elif spec.unlisted == Cell.ONE:
        pla_type, spellings = "dr", "01-~"
    else:
        pla_type, spellings = "fd", "01-0"
        problem = "a PLA cannot let a 0 override a don't-care; make them agree"
        if needs_flattening(spec, zero, free, problem):
            spec = flatten(spec, (Cell.ONE, Cell.FREE, Cell.ZERO))
    header = (
        f".i {spec.num_inputs}\n.o {spec.num_outputs}\n"
        f".ilb {_pla_names(spec, spec.inputs)}\n.ob {_pla_names(spec, spec.outputs)}\n"
        f".type {pla_type}\n.p {len(spec.cubes)}\n"
    )
    rows = _lines(_spelt(spec.cubes, "01-"), " ", _spelt(spec.values, spellings))
    return header.encode() + rows + b".e\n"


def to_csv(spec: Spec) -> bytes:
    """In Digital's layout, with an empty column between the inputs and the outputs."""
    rows = _csv_rows(spec) if spec.num_inputs > _COMPLETE_CSV_INPUTS else None
    if rows is None and spec.num_inputs > MAX_LISTED_INPUTS:
        raise InputError(
            f"CSV cannot say what these rows mean, and {spec.num_inputs} inputs are too many to "
            "list every value; convert to .pla instead",
            spec.source,
        )
    rows = rows or Spec.from_table(spec.table)
    header = io.StringIO()
    csv.writer(header, lineterminator="\n").writerow(
        "'" * name.startswith(_FORMULA_STARTS) + name for name in (*spec.inputs, "", *spec.outputs)
    )
    inputs, outputs = _spelt(rows.cubes, "01X", ","), _spelt(rows.values, "01X0", ",")
    return header.getvalue().encode() + _lines(inputs, ",", outputs[:, :-1])


def _csv_rows(spec: Spec) -> Spec | None:
    """The table's own rows, if they keep their meaning in CSV."""
    zero, one, free, silent = (spec.values == cell for cell in (0, 1, 2, 3))
    if spec.exclusive or not len(spec.cubes) or find_overlap(spec.cubes, free, zero | one):
        return None
    if spec.unlisted == Cell.ZERO:
        # Only among product terms does a 0 say nothing.
        is_cover = spec.cubes.max() == Cell.FREE
        return spec if is_cover or not find_overlap(spec.cubes, silent, one | free) else None
    if spec.unlisted == Cell.ONE:
        return None
    default_row = (1, 0), (0, 0)
    cubes, values = (
        np.pad(cells, default_row, constant_values=Cell.FREE)
        for cells in (spec.cubes, np.minimum(spec.values, np.uint8(Cell.FREE)))
    )
    return replace(spec, cubes=cubes, values=values)


def _pla_names(spec: Spec, names: tuple[str, ...]) -> str:
    """A name in a PLA has no white space, and a lone # would start a comment."""
    words = ["_#" if name == "#" else "_".join(name.split()) for name in names]
    if len(set(words)) < len(words):
        raise InputError("two names differ only in white space; rename one", spec.source)
    return " ".join(words)


def _spelt(cells: Cells, spellings: str, separator: str = "") -> Cells:
    """Each cell's character and the separator, as ASCII codes."""
    codes = np.array([list((spelling + separator).encode()) for spelling in spellings], np.uint8)
    return codes[cells].reshape(len(cells), cells.shape[1] * codes.shape[1])


def _lines(inputs: Cells, gap: str, outputs: Cells) -> bytes:
    gaps, ends = (np.full((len(inputs), 1), ord(text), np.uint8) for text in (gap, "\n"))
    return np.hstack([inputs, gaps, outputs, ends]).tobytes()
