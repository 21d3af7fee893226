"""`semsynth sweep`: what each level of depth saves."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from semsynth.base.errors import InputError
from semsynth.cli.completion import FILE
from semsynth.cli.grouping import TopicalCommand
from semsynth.cli.reading import reading_options
from semsynth.cli.searching import search_options
from semsynth.cli.streams import summarising
from semsynth.cli.writing import suffix_option, writing_options

if TYPE_CHECKING:
    from semsynth.flow.result import Result

BAR_WIDTH = 40


@click.command(cls=TopicalCommand)
@click.argument("paths", metavar="SPEC...", nargs=-1, required=True, type=FILE)
@click.option(
    "--points",
    type=click.IntRange(2, 100),
    default=6,
    metavar="N",
    help="How many depths to try. They share the --effort or --time. Default: 6.",
)
@click.option(
    "--out-dir",
    metavar="DIR",
    type=click.Path(file_okay=False, readable=False, path_type=Path),
    help="Prove each circuit, and write it as <stem>_depth<N>.v or <stem>_<N>ps.v. "
    "The folder is made if need be.",
)
@suffix_option
@writing_options(without=("output", "stages", "testbench", "report"))
@search_options(without=("max_depth", "max_delay"))
@reading_options
def sweep(
    paths: tuple[str, ...],
    points: int,
    out_dir: Path | None,
    suffixes: tuple[str, ...],
    writing: dict[str, Any],
    searching: dict[str, Any],
    reading: dict[str, Any],
) -> None:
    """Show how a table's size trades against its depth or delay.

    Each line gives a --max-depth, and the smallest circuit that the search found within it. A bound
    that saves nothing over a tighter one is left out.

    \b
    Examples:
      semsynth sweep sbox.pla --out-dir front
      semsynth sweep decoder.pla --target lut4 --points 4
    """
    from semsynth import backends
    from semsynth.anneal.budget import Monitor
    from semsynth.base.folders import made_writable
    from semsynth.batch.run import checked_suffixes
    from semsynth.cli.progress import interrupt_stops, live_display, start_yosys
    from semsynth.flow.tradeoff import tradeoff
    from semsynth.hdl.reading import read
    from semsynth.options import Options, command_line

    options = Options(prove=not writing.pop("no_prove", False), **writing, **searching)
    spec, monitor = read(paths, **reading), Monitor()
    if out_dir:
        endings = checked_suffixes(suffixes, options.latency)
        if not made_writable(out_dir):
            raise InputError("cannot write in this folder; choose another", str(out_dir))
        if options.prove:
            start_yosys()
    chosen = {**(spec.reading or {}), **options.chosen(), "points": points}
    command, files = command_line(spec.sources, chosen, "sweep"), []
    with live_display(monitor):
        with interrupt_stops(monitor):
            front = tradeoff(spec, options, points, monitor)
        if out_dir:
            with monitor.timed("proving"):
                for result in front:
                    result.command = f"{command} --suffix {' --suffix '.join(endings)} --out-dir ."
                    bound = ("{}ps" if options.liberty else "depth{}").format(result.finish)
                    stem = f"{result.design.identifier}_{bound}"
                    files += result.prepare(*(out_dir / (stem + it) for it in endings))
    backends.write_atomically(backends.for_disk(files))
    with summarising(has_files=bool(files)):
        if options.liberty:
            _print_cell_front(front)
        else:
            _print_front(front, options.make_target().unit)
        for file in files:
            click.echo(f"Wrote {file.path}: {file.status}")


def _print_front(front: list["Result"], unit: str) -> None:
    click.echo(f"--max-depth  depth  {unit:>6}")
    for result in front:
        bar = _bar(result.size, front[0].size)
        click.echo(f"{result.options.max_depth:>11}  {result.finish:5}  {result.size:6,}  {bar}")


def _print_cell_front(front: list["Result"]) -> None:
    from semsynth.targets.cells.cell_netlist import area_text

    click.echo(f"--max-delay   delay   cells  {'area':>9}")
    for result in front:
        bound, delay, area = result.options.max_delay, result.delay or 0, result.area or 0
        figures = f"{bound:>11}  {delay:6.3f}  {result.size:6,}  {area_text(area):>9}"
        click.echo(f"{figures}  {_bar(area, front[0].area or 0)}")


def _bar(value: float, full: float) -> str:
    return "#" * round(BAR_WIDTH * value / (full or 1))
