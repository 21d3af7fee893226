"""The main job and `check`, for whole designs."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

import click

from semsynth import backends
from semsynth.anneal.budget import Monitor
from semsynth.backends.yosys.module import Mismatch
from semsynth.base.errors import InputError
from semsynth.base.files import StrPath
from semsynth.base.text import STANDARD_OUTPUT, printable, printable_lines
from semsynth.cli.job import announce_kernels
from semsynth.cli.progress import interrupt_stops, live_display
from semsynth.cli.streams import summarising
from semsynth.design import report as reports
from semsynth.design.cells.kit import Kit
from semsynth.design.detection import design_source
from semsynth.design.disputes import reading_notes
from semsynth.design.pipeline import read_design, searched
from semsynth.design.result import check_destinations, suffix_of
from semsynth.options import Options


def shrink_design(
    paths: Sequence[str],
    reading: Mapping[str, Any],
    reset: str | None,
    *,
    output: Sequence[str] = (),
    testbench: str | None = None,
    report: Sequence[str] = (),
    no_prove: bool = False,
    **chosen: Any,
) -> None:
    """Search, prove, write and print the summary. If anything fails, no file changes."""
    from semsynth.base.kernel import on_compile

    options, monitor = Options(prove=not no_prove, **chosen), Monitor()
    source = design_source(paths, reading)
    if testbench:
        raise InputError("--testbench does not apply to a whole design; leave it out", source.label)
    check_destinations(output, source.paths)
    for path in report:
        reports.renderer(path)
        if backends.is_among(path, output):
            raise InputError("the report needs a file of its own", path)
        backends.check_writable(path, *source.paths)

    def progress(done: float) -> None:
        monitor.done = done

    with live_display(monitor):
        given = read_design(source, options, monitor)
        with interrupt_stops(monitor), on_compile(announce_kernels):
            result = searched(given, options, reset, monitor, reading)
        if result.interrupted:
            click.echo("Keeping the best circuit so far. Ctrl-C again aborts.", file=sys.stderr)
        with monitor.timed("proving"):
            texts = {path: result.prepare(suffix_of(path), progress) for path in output}
            if not output:
                result.prepare(".json", progress)
    printed = texts.pop(STANDARD_OUTPUT, b"")
    contents: dict[StrPath, bytes] = dict(texts.items())
    contents |= {path: reports.renderer(path)(result, output).encode() for path in report}
    click.echo(printed, nl=False)
    backends.write_atomically(contents)
    with summarising(has_files=bool(contents)):
        click.echo(reports.summary(result, output), err=bool(printed))


def check_design(
    paths: Sequence[str],
    reading: Mapping[str, Any],
    device: str | None,
    reset: str | None,
    seconds: float,
    liberty: str | None,
) -> None:
    from semsynth.design.checking import check_designs

    kit = Kit.of(Options(liberty=liberty, device=device)) if liberty else None
    try:
        reference, candidate = check_designs(paths, reading, device, reset, seconds, kit)
    except Mismatch as mismatch:
        click.echo(printable_lines(str(mismatch)))
        raise SystemExit(mismatch.exit_status) from None
    first, second = (it.mapped.source for it in (reference, candidate))
    for note in dict.fromkeys(reading_notes(first) + reading_notes(second)):
        click.echo(printable(note), err=True)
    verdict = (
        f"{second.labels[second.netlists[0]]} implements {first.label}: proven by {reports.METHOD}"
    )
    click.echo(printable(f"{verdict} (module {reference.mapped.name})."))
    click.echo(f"Trusted: {reference.trusted}.")
