"""Tables in CSV files and workbooks: which columns are ports, and what overlapping rows mean."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from semsynth.spec.cells import Cells, replaced
from semsynth.spec.columns import Column, column_bits
from semsynth.spec.conflicts import describe_overlap, find_conflict, find_overlap, refuse_conflicts
from semsynth.spec.flatten import flatten, needs_flattening
from semsynth.spec.limits import check_size
from semsynth.spec.names import default_names, refuse_repeats, split_bus
from semsynth.spec.sheets import Sheet, csv_rows, find_table, workbook_rows
from semsynth.spec.source import ZIP_SIGNATURE, Source, quote
from semsynth.spec.spec import Cell, Spec
from semsynth.spec.unlisted import UNLISTED_CHOICES

# A count of columns, or their names: in a list, or in one string with commas.
Selection = int | str | Sequence[str]

_LISTED_NAMES = 12  # in a message


def read_spreadsheet(
    source: Source,
    *,
    inputs: Selection | None = None,
    outputs: Selection | None = None,
    ignore: Selection = (),
    radix: int | None = None,
    sheet: str | None = None,
    unlisted: str | None = None,
    lsb_first: bool = False,
) -> Spec:
    is_workbook = source.data.startswith(ZIP_SIGNATURE)
    table = find_table(source, workbook_rows(source, sheet) if is_workbook else csv_rows(source))
    columns = _spread_buses(table.columns)
    ignored = _named(columns, ignore, "--ignore")
    columns = [column for column in columns if column.number not in ignored]
    groups = [list(group) for gap, group in groupby(columns, lambda c: c.is_gap) if not gap]
    input_columns, output_columns = _split(source, table, groups, inputs, outputs)
    input_names, cubes = _ports(table, input_columns, "x", radix, lsb_first)
    output_names, values = _ports(table, output_columns, "y", radix, lsb_first)
    check_size(len(input_names), len(output_names), len(cubes), source.name)
    is_logisim = any(column.heading == "|" for column in columns)
    spec = Spec(
        inputs=input_names,
        outputs=output_names,
        cubes=cubes,
        values=values,
        unlisted=Cell.FREE if is_logisim else Cell.ZERO,
        source=source.name,
        lines=columns[0].lines,
        notes=tuple(table.notes),
    )
    if _has_free_default_row(spec):
        spec = replace(spec, unlisted=Cell.FREE)
    elif len(groups) == 2 and not is_logisim and _is_cover(spec):
        spec = _as_cover(spec)
    refuse_conflicts(spec)
    return _protect_ones(spec, UNLISTED_CHOICES[unlisted] if unlisted else spec.unlisted)


def _spread_buses(columns: list[Column]) -> list[Column]:
    """Logisim heads a bus `A[3..0]` and leaves the headings of its other bits empty."""
    columns = list(columns)
    for index, column in enumerate(columns):
        bits = split_bus(column.heading)[1] or ()
        span = columns[index : index + len(bits)]
        if len(span) == len(bits) and not any(other.heading or other.is_gap for other in span[1:]):
            for offset, bit in enumerate(bits):
                columns[index + offset] = replace(span[offset], heading=bit)
    return columns


def _named(columns: list[Column], selection: Selection, option: str) -> set[int]:
    """The numbers of the columns that are picked by heading, by bus name or by number."""
    headings = {column.heading for column in columns}
    buses = {re.split(r" ?[\[<(]", heading)[0] for heading in headings}
    items = [str(selection)] if isinstance(selection, int | str) else map(str, selection)
    numbers: set[int] = set()
    for item in items:
        for name in [item] if item in headings else map(str.strip, item.split(",")):
            case = re.NOFLAG if name in headings | buses else re.IGNORECASE
            pattern = re.compile(rf"{re.escape(name)} ?([\[<(][0-9].*)?", case)
            found = {column.number for column in columns if pattern.fullmatch(column.heading)}
            found = found or {column.number for column in columns if str(column.number) == name}
            if not found:
                message = f"{option} names {quote(name)}, but the columns are {_listed(columns)}"
                raise columns[0].source.error(message)
            numbers |= found
    return numbers


def _listed(columns: list[Column]) -> str:
    labels = [quote(column.label) for column in columns if not column.is_gap]
    return ", ".join(labels[:_LISTED_NAMES] + ["..."] * (len(labels) > _LISTED_NAMES))


def _split(
    source: Source,
    table: Sheet,
    groups: list[list[Column]],
    inputs: Selection | None,
    outputs: Selection | None,
) -> tuple[list[Column], list[Column]]:
    """The input and the output columns, from the options or else from the one gap between them."""
    columns = [column for group in groups for column in group]
    if len(columns) < 2:
        raise source.error("a table needs an input column and an output column", table.header_line)
    if inputs is None and outputs is None:
        if len(groups) != 2:
            raise source.error(
                f"it is not clear which of the columns {_listed(columns)} are inputs; give "
                "--inputs with their count or names, and --ignore with any label column; for a "
                "data set, use `semsynth learn`",
                table.header_line,
            )
        return groups[0], groups[1]
    first = None if inputs is None else _picked(columns, inputs, "--inputs")
    last = None if outputs is None else _picked(columns[::-1], outputs, "--outputs")
    numbers = {column.number for column in columns}
    first = numbers - (last or set()) if first is None else first
    last = numbers - first if last is None else last
    if not first or not last or first & last:
        raise source.error(
            f"--inputs and --outputs must divide the {len(columns)} columns {_listed(columns)}, "
            "with at least one on each side and none on both"
        )
    if unused := [column for column in columns if column.number not in first | last]:
        table.notes.append(f"Neither inputs nor outputs, and so left out: {_listed(unused)}.")
    return [c for c in columns if c.number in first], [c for c in columns if c.number in last]


def _picked(columns: list[Column], selection: Selection, option: str) -> set[int]:
    if not re.fullmatch("[0-9]{1,9}", str(selection)):
        return _named(sorted(columns, key=lambda column: column.number), selection, option)
    return {column.number for column in columns[: int(str(selection))]}


def _ports(
    table: Sheet, columns: list[Column], default: str, radix: int | None, lsb_first: bool
) -> tuple[tuple[str, ...], Cells]:
    source = columns[0].source
    names: list[str] = []
    blocks = []
    for column in columns:
        if table.header_line and not column.heading:
            message = (
                f"column {column.number} has no name; name it, or give --ignore {column.number}"
            )
            raise source.error(message, table.header_line)
        bits, cells, note = column_bits(column, radix)
        names += bits
        blocks.append(cells.T)
        table.notes.extend([note] if note else [])
        check_size(1, len(names), len(cells), source.name)
    if not table.header_line:
        names = list(default_names(default, len(names), lsb_first))
    refuse_repeats(names, "columns", source, table.header_line)
    return tuple(names), np.ascontiguousarray(np.vstack(blocks).T)


def _has_free_default_row(spec: Spec) -> bool:
    """Whether a row makes every output don't-care for every input."""
    return bool((spec.values[spec.cubes.min(axis=1) == Cell.FREE] == Cell.FREE).all(axis=1).any())


def _is_cover(spec: Spec) -> bool:
    """Whether the rows are product terms, as in the condensed exports of Digital."""
    return spec.cubes.max() == Cell.FREE or bool(((spec.values == 1).sum(axis=1) == 1).all())


def _as_cover(spec: Spec) -> Spec:
    notes = spec.notes
    if pair := find_conflict(spec):
        first, second, _ = describe_overlap(spec, pair)
        notes += (
            f"The rows are read as product terms: where they overlap, as lines {first} and "
            f"{second} do, a 1 wins over a 0.",
        )
    return replace(spec, values=replaced(spec.values, Cell.ZERO, Cell.SILENT), notes=notes)


def _protect_ones(spec: Spec, unlisted: Cell) -> Spec:
    """In a `Spec` a don't-care erases another row's 1, which a spreadsheet does not mean."""
    free, ones = spec.values == Cell.FREE.value, spec.values == Cell.ONE.value
    if unlisted == Cell.FREE and not (spec.values == Cell.SILENT.value).any():
        if not find_overlap(spec.cubes, free, ones):
            return spec
        values = replaced(spec.values, Cell.FREE, Cell.SILENT)
        return replace(spec, values=values, unlisted=Cell.FREE)
    problem = "one has a 1 where the other has a don't-care; make them agree"
    if needs_flattening(spec, free, ones, problem):
        return flatten(spec, (Cell.FREE, Cell.ONE, Cell.ZERO))
    return spec
