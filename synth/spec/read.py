"""Reads a table in any format."""

import inspect
import os
import re
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from pathlib import PurePath

import numpy as np

from semsynth.errors import InputError, flag
from semsynth.spec.limits import MAX_PORTS, MAX_ROWS
from semsynth.spec.logisim import read_logisim
from semsynth.spec.pla import read_pla
from semsynth.spec.rom import read_intel_hex, read_logisim_image, read_raw, read_readmem
from semsynth.spec.source import ZIP_SIGNATURE, Source
from semsynth.spec.spec import Spec
from semsynth.spec.spreadsheet import Selection, read_spreadsheet
from semsynth.spec.truth import read_truth
from semsynth.spec.unlisted import UNLISTED_CHOICES, describe_unlisted, with_unlisted
from semsynth.spec.words import RADIX_NAMES

# A reader's keyword parameters are the options that apply to its format.
READERS: dict[str, Callable[..., Spec]] = {
    "pla": read_pla,
    "truth": read_truth,
    "csv": read_spreadsheet,
    "tsv": read_spreadsheet,
    "xlsx": read_spreadsheet,
    "logisim": read_logisim,
    "readmem": read_readmem,
    "readmemh": partial(read_readmem, radix=16),
    "readmemb": partial(read_readmem, radix=2),
    "logisim-rom": read_logisim_image,
    "ihex": read_intel_hex,
    "bin": read_raw,
}
_ADDRESSED = set(READERS) - {"pla", "csv", "tsv", "xlsx", "logisim"}  # x is an address
_CLEAR_SUFFIXES = {".pla": "pla", ".truth": "truth", ".csv": "csv", ".tsv": "tsv", ".xlsx": "xlsx"}
_SIGNATURES = {
    "logisim-rom": r"^v[23]\.0 +(raw|hex)",
    "ihex": r"\A\s*:[0-9a-f]{10}",
    "pla": r"^[ \t]*\.(i|mv)[ \t]+[0-9]",
}
_LOOSE_SUFFIXES = {
    ".txt": "logisim",
    ".ihex": "ihex",
    **dict.fromkeys((".mem", ".hex", ".vmem", ".memh", ".memb"), "readmem"),
}
TABLE_SUFFIXES = (*_CLEAR_SUFFIXES, ".bin", *_LOOSE_SUFFIXES)
_SIGNATURE_CHARACTERS = 1 << 16
_ALLOWED: dict[str, Collection[object]] = {
    "format": READERS,
    "unlisted": UNLISTED_CHOICES,
    "radix": RADIX_NAMES,
    "byte_order": ("little", "big"),
    "width": range(1, MAX_PORTS + 1),
    "words": range(1, MAX_ROWS + 1),
}


def read(
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    lsb_first: bool = False,
    unlisted: str | None = None,
    inputs: Selection | None = None,
    outputs: Selection | None = None,
    ignore: Selection | None = None,
    sheet: str | None = None,
    radix: int | None = None,
    width: int | None = None,
    words: int | None = None,
    byte_order: str | None = None,
) -> Spec:
    """The table in the file at `path`, or on standard input for `-`.

    The keywords are the command's reading options, which docs/formats.md explains. `Spec.notes`
    says how everything that the file left open was taken.
    """
    specific: dict[str, object] = {
        "inputs": inputs,
        "outputs": outputs,
        "ignore": ignore,
        "sheet": sheet,
        "radix": radix,
        "width": width,
        "words": words,
        "byte_order": byte_order,
    }
    given = {name: value for name, value in specific.items() if value is not None}
    _check_values({"format": format, "unlisted": unlisted, **given})
    reading = {"format": format, "lsb_first": lsb_first, "unlisted": unlisted, **given}
    source = Source.load(os.fspath(path))
    format = format or _format_of(source)
    accepted = inspect.signature(READERS[format]).parameters
    for name in given:
        if name not in accepted:
            raise source.error(f"{flag(name)} does not apply to the format {format}; leave it out")
    general = {"lsb_first": lsb_first, "unlisted": unlisted}
    given |= {name: value for name, value in general.items() if name in accepted}
    spec = READERS[format](source, **given)
    if lsb_first and format in _ADDRESSED:
        spec = _mirrored(spec)
    if unlisted:
        spec = with_unlisted(spec, UNLISTED_CHOICES[unlisted])
    return replace(
        spec, notes=(*spec.notes, describe_unlisted(spec)), reading=reading, format=format
    )


def _check_values(options: dict[str, object]) -> None:
    for name, allowed in _ALLOWED.items():
        if (value := options.get(name)) is None or value in allowed:
            continue
        if isinstance(allowed, range):
            raise InputError(f"{flag(name)} is {value!r}; give {allowed[0]} to {allowed[-1]:,}")
        raise InputError(f"{flag(name)} is {value!r}; give one of {', '.join(map(str, allowed))}")


def _format_of(source: Source) -> str:
    suffix = PurePath(source.name).suffix.lower()
    if suffix in _CLEAR_SUFFIXES:
        return _CLEAR_SUFFIXES[suffix]
    if suffix == ".bin":
        if re.fullmatch(rb"[01]+\r?\n[01\s]+", source.data):
            raise source.error("this looks like text; give --format readmemb, or --format bin")
        return "bin"
    if source.data.startswith(ZIP_SIGNATURE):
        return "xlsx"
    for format, signature in _SIGNATURES.items():
        if re.search(signature, source.text[:_SIGNATURE_CHARACTERS], re.M | re.I):
            return format
    if suffix == ".txt" and b"\t" in source.data and b"|" not in source.data:
        return "tsv"  # as Excel saves it
    if suffix not in _LOOSE_SUFFIXES:
        raise source.error(f"the format is not clear; give --format {'|'.join(READERS)}")
    return _LOOSE_SUFFIXES[suffix]


def _mirrored(spec: Spec) -> Spec:
    """The same function of the same buses, with their columns in the opposite order."""
    return replace(
        spec,
        inputs=spec.inputs[::-1],
        outputs=spec.outputs[::-1],
        cubes=np.ascontiguousarray(spec.cubes[:, ::-1]),
        values=np.ascontiguousarray(spec.values[:, ::-1]),
    )
