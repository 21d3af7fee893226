"""Renders a design's files, proves them, and only then puts them on disk."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from semsynth.backends import testbench as testbench_writer
from semsynth.backends.design import Design
from semsynth.backends.equivalence import Progress
from semsynth.backends.files import StrPath, check_writable, write_atomically
from semsynth.backends.formats import FORMATS, format_of, render
from semsynth.backends.proof import Proof, prove_texts
from semsynth.errors import InputError
from semsynth.options import PROOF_SECONDS
from semsynth.spec import Spec

STANDARD_OUTPUT = "-"


@dataclass(frozen=True)
class Written:
    """`status` says what was and was not proven. For the path `-`, the caller prints `text`."""

    path: str
    text: bytes
    proof: Proof | None
    status: str


def check_destinations(
    paths: Iterable[StrPath], spec: Spec, stages: int = 0, testbench: StrPath | None = None
) -> None:
    """Refuse now what `write` would refuse after the search."""
    names = [os.fspath(path) for path in paths]
    if testbench:
        check_writable(testbench, spec.source)
        if os.path.realpath(testbench) in map(os.path.realpath, names):
            raise InputError("the testbench needs a file of its own", os.fspath(testbench))
    for path in names:
        format_of(_suffix(path), stages, path)
        if path != STANDARD_OUTPUT:
            check_writable(path, spec.source)


def write(design: Design, paths: Iterable[StrPath], **options: Any) -> list[Written]:
    """`prepare` the files and put them on disk. If anything fails, no file changes."""
    files = prepare(design, paths, **options)
    write_atomically(for_disk(files))
    return files


def for_disk(files: Iterable[Written]) -> dict[StrPath, bytes]:
    return {file.path: file.text for file in files if file.path != STANDARD_OUTPUT}


def prepare(
    design: Design,
    paths: Iterable[StrPath],
    *,
    prove: bool = True,
    testbench: StrPath | None = None,
    seconds: float = PROOF_SECONDS,
    progress: Progress | None = None,
) -> list[Written]:
    """Render the design in each path's format, and prove the texts."""
    suffixes = {os.fspath(path): _suffix(os.fspath(path)) for path in paths}
    check_destinations(suffixes, design.spec, design.stages, testbench)
    texts = {suffix: render(design, suffix) for suffix in dict.fromkeys(suffixes.values())}
    proofs = {}
    if prove and texts:
        provable = {suffix: text for suffix, text in texts.items() if FORMATS[suffix].interface}
        provable = provable or {".v": render(design, ".v")}
        claims = [(design, suffix, text) for suffix, text in provable.items()]
        results = prove_texts(claims, seconds=seconds, progress=progress)
        proofs = dict(zip(provable, results, strict=True))
    files = [_written(path, texts[suffix], proofs) for path, suffix in suffixes.items()]
    if testbench:
        text = testbench_writer.render(design)
        files.append(Written(os.fspath(testbench), text, None, "a testbench; it was not run"))
    return files


def _suffix(path: str) -> str:
    return ".v" if path == STANDARD_OUTPUT else PurePath(path).suffix.lower()


def _written(path: str, text: bytes, proofs: dict[str, Proof]) -> Written:
    if not proofs:
        return Written(path, text, None, "not proven")
    if proof := proofs.get(_suffix(path)):
        return Written(path, text, proof, f"proven by {proof.method}")
    status = "written from a proven netlist; the file itself was not read back"
    return Written(path, text, next(iter(proofs.values())), status)
