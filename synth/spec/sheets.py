"""Finds the header and the rows in a CSV file or a workbook."""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, takewhile
from typing import Any

from semsynth.spec.columns import Column, Row, to_columns
from semsynth.spec.names import split_bus
from semsynth.spec.source import Source, quote
from semsynth.text import counted

_SEPARATORS = ",;\t|"
_COMMENT_STARTS = ("# ", "//")
_HEAD_ROWS = 100  # enough to hold any title, the header and some rows
_VALUE = re.compile(
    r"['=\"]*([-x?0-9][-x?0-9_ ]*(\.0)?|(0x|0b|[0-9]*'[bh])[-x?0-9a-f_]+|true|false)\"?", re.I
)
_HEX = re.compile("[0-9a-fx]+", re.I)
_EXACT_IN_EXCEL = 10**15


@dataclass(frozen=True)
class Sheet:
    columns: list[Column]
    header_line: int | None  # None if the columns have no names
    notes: list[str]


def csv_rows(source: Source, separator: str | None = None) -> Iterator[Row]:
    """The rows that are not blank. By default the separator is what sets most values apart."""
    head = list(islice(filter(str.strip, source.open_text()), _HEAD_ROWS))

    def merit(separator: str) -> tuple[int, int]:
        cells = [cell.strip().strip('"') for line in head for cell in line.split(separator)]
        return _count_values(cells), len(cells)

    separator = separator or max(_SEPARATORS, key=merit)
    reader = csv.reader(source.open_text(), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if cells and (cells[0].strip() or "".join(cells).strip()):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise source.error(f"this is not valid CSV ({error}); check the quotes", line) from None


def workbook_rows(source: Source, sheet: str | None) -> Iterator[Row]:
    """The rows that are not blank, from the named sheet or from the only one with a table."""
    sheets = _load_workbook(source)
    names = [name for name, rows in sheets.items() if any(map(_is_data, rows[:_HEAD_ROWS]))]
    if sheet is None and len(names) == 1:
        return iter(sheets[names[0]])
    if sheet is None and len(sheets) == 1:
        return iter(*sheets.values())
    if sheet not in sheets:
        choices = ", ".join(map(quote, sheets))
        raise source.error(f"say which sheet holds the table: give --sheet with one of {choices}")
    return iter(sheets[sheet])


def find_table(source: Source, rows: Iterator[Row]) -> Sheet:
    """The header is the fullest row above the first row of values; titles are skipped."""
    head = list(islice(rows, _HEAD_ROWS))
    if not head:
        raise source.error("there is no table in the file")
    above = list(takewhile(lambda row: not _is_data(row), head))
    header = max(above, key=_header_merit, default=None)
    if header and _count_filled(header[1]) < 2:
        header = None
    if not header and len(above) == len(head):
        raise source.error("no row has two or more cells; separate them with commas or tabs")
    start = head.index(header) + 1 if header else len(above)
    skipped = [line for line, _ in head[: start - bool(header)]]
    headings = [_heading(cell) for cell in header[1]] if header else []
    width = max(len(cells) for _, cells in head[len(skipped) :])
    headings += [""] * (width - len(headings))
    body = _body(source, chain(head[start:], rows), headings, skipped)
    columns = to_columns(source, headings, body)
    if not len(columns[0].lines):
        raise source.error("there are no rows below the header", head[start - 1][0])
    notes = []
    if skipped:
        lines = counted(len(skipped), "line")
        notes.append(f"Skipped as titles or remarks: {lines}, from line {skipped[0]}.")
    return Sheet(columns, header[0] if header else None, notes)


def _body(
    source: Source, rows: Iterator[Row], headings: list[str], skipped: list[int]
) -> Iterator[Row]:
    """The rows of values, all of one length. The lines of remarks are added to `skipped`."""
    width = len(headings)
    for row in rows:
        line, cells = row
        if len(cells) == width and cells[0][:1] not in "#/" and cells[-1] and cells != headings:
            yield row
        elif cells == headings or _is_remark(cells):
            skipped.append(line)
        elif "".join(cells[width:]).strip():
            raise source.error(f"the row has {len(cells)} cells, but the table has {width}", line)
        else:
            yield line, cells[:width] + [""] * (width - len(cells))


def _is_remark(cells: list[str]) -> bool:
    if cells[0].startswith(_COMMENT_STARTS):
        return True
    text = "".join(cells)
    # One cell alone, unless it is a row that lost its other cells or has the wrong separator.
    return (
        text in cells
        and bool(re.search("[g-wyz]", text, re.I))
        and not any(_is_data((0, text.split(separator))) for separator in _SEPARATORS)
        and not _count_values([text])
    )


def _heading(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from taking a name for a formula."""
    return re.sub(r"^'(?=[-=+@'])", "", " ".join(cell.split()))


def _count_filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _count_values(cells: list[str]) -> int:
    return sum(bool(_VALUE.fullmatch(cell.strip())) for cell in cells)


def _is_data(row: Row) -> bool:
    """Two values, or nothing but hex words of which one cannot be a name."""
    cells = [cell.strip() for cell in row[1] if cell.strip()]
    is_hex = all(map(_HEX.fullmatch, cells)) and any(cell[0].isdigit() for cell in cells)
    num_values = len(cells) if is_hex else _count_values(cells)
    return num_values >= 2 and not row[1][0].startswith(_COMMENT_STARTS)


def _header_merit(row: Row) -> tuple[bool, bool, int]:
    cells = [cell.strip() for cell in row[1]]
    is_names = _count_filled(cells) >= 2 and not cells[0].startswith(_COMMENT_STARTS)
    has_number = _count_values([cell for cell in cells if cell.lower() != "x"]) > 0
    num_bits = sum(len(split_bus(cell)[1] or (cell,)) for cell in cells if cell)
    return is_names, not has_number, num_bits


def _load_workbook(source: Source) -> dict[str, list[Row]]:
    from openpyxl import load_workbook

    sheets = {}
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions that it drops
            workbook = load_workbook(io.BytesIO(source.data), read_only=True, data_only=True)
            for sheet in workbook.worksheets:
                sheet.reset_dimensions()  # some programs write a wrong size
                rows = enumerate(([_shown(cell) for cell in row] for row in sheet.rows), 1)
                sheets[sheet.title] = [row for row in rows if _count_filled(row[1])]
    except Exception as error:  # a damaged file fails in zipfile, zlib, the XML parser or openpyxl
        raise source.error(f"cannot read the workbook ({error}); save it as .xlsx or CSV") from None
    return sheets


def _shown(cell: Any) -> str:
    """A cell as the spreadsheet shows it: the number 101 in the format 0000 is `0101`."""
    if cell.value is None:
        return ""
    if type(cell.value) not in (int, float) or cell.value % 1:
        return str(cell.value)
    if cell.value >= _EXACT_IN_EXCEL:
        raise ValueError(f"{cell.coordinate} has more digits than a number keeps; make it text")
    digits = len(cell.number_format) if set(cell.number_format) == {"0"} else 1
    return f"{int(cell.value):0{digits}}"
