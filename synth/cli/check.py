"""`semsynth check`: prove a netlist from any tool against a table or a module."""

from typing import Any

import click

from semsynth.base.errors import InputError
from semsynth.base.stopping import PROOF_SECONDS
from semsynth.base.text import printable, printable_lines
from semsynth.cli.completion import FILE, offering
from semsynth.cli.grouping import TopicalCommand
from semsynth.cli.reading import reading_options
from semsynth.cli.searching import DEVICE_NAMES, reset_option


def _pairs(_context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]) -> Any:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("give TABLE_NAME=NETLIST_NAME, such as x=address")
    renames = dict(pair.rsplit("=", 1) for pair in pairs)
    if len(renames) < len(set(pairs)):
        raise click.BadParameter("a name of the table is paired twice")
    return renames


@click.command(cls=TopicalCommand)
@click.argument("spec", type=click.Path(allow_dash=True))
@click.argument("netlists", metavar="NETLIST...", nargs=-1, required=True, type=click.Path())
@click.option(
    "--map",
    "renames",
    metavar="TABLE_NAME=NETLIST_NAME",
    multiple=True,
    callback=_pairs,
    help="Pair a port, bit or slice of the table with one of the netlist. May be repeated.",
)
@click.option(
    "--stages",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="The netlist is a pipeline of N cycles, with the inputs clk and en.",
)
@click.option(
    "--registered", is_flag=True, help="The netlist's outputs are registered: one more cycle."
)
@click.option(
    "--device",
    metavar="FAMILY",
    shell_complete=offering(*DEVICE_NAMES),
    help="The netlist holds this FPGA family's primitives.",
)
@click.option(
    "--liberty", metavar="FILE", type=FILE, help="The netlist holds this library's cells."
)
@click.option(
    "--proof-time",
    default=PROOF_SECONDS,
    metavar="SECONDS",
    help=f"Give up after this long. Default: {PROOF_SECONDS:g}.",
)
@reset_option
@reading_options
def check(
    spec: str,
    netlists: tuple[str, ...],
    renames: dict[str, str],
    stages: int,
    registered: bool,
    device: str | None,
    liberty: str | None,
    proof_time: float,
    reset: str | None,
    reading: dict[str, Any],
) -> None:
    """Prove any netlist against a table or HDL.

    NETLIST is Verilog, BLIF or AIGER. Ports are matched by name, or by position if no name agrees.
    If the netlist is wrong, this prints an input that shows it and exits with status 1. If it
    cannot be read, or simulation and synthesis differ on it, the status is 2.

    \b
    Examples:
      semsynth check decoder.pla decoder.v
      semsynth check sbox.hex aes.v --top sbox --map x=byte_in --map y=byte_out
      semsynth check control.csv cpu.v alu.v --top control --map "op=instruction[6:0]"
      semsynth check alu.v small.v
      semsynth check sine.hex sine.v --tolerance 1 --signed
      semsynth check cpu.v alu.v small.v --top cpu --device ice40
    """
    from semsynth.backends.proof import checking
    from semsynth.backends.proof.equivalence import TimeLimit
    from semsynth.backends.yosys.module import Mismatch
    from semsynth.cli.progress import start_yosys
    from semsynth.design.checking import is_reference_a_design
    from semsynth.design.detection import refuse_reset
    from semsynth.hdl.pairs import read_pair
    from semsynth.options import Options
    from semsynth.targets.cells.reading import read_library

    seconds = Options(proof_time=proof_time).proof_time
    paths = [spec, *netlists]
    if not (renames or stages or registered) and is_reference_a_design(paths, reading):
        from semsynth.cli.design_job import check_design

        return check_design(paths, reading, device, reset, seconds, liberty)
    refuse_reset(reset, spec)
    if "choose_codes" in reading:
        raise InputError("a netlist has its codes built in; give them with --enum")
    if "tolerance" in reading and "signed" not in reading:
        reading["unsigned"] = True  # another tool's netlist need not be right in both readings
    table, source = read_pair(spec, netlists, device, reading)
    if liberty:
        library = read_library(liberty)
        source = source.with_cells(library.text(library.texts))
    for note in table.notes:
        click.echo(printable(note), err=True)
    start_yosys()
    try:
        proof = checking.check(
            table, checking.Candidate(source, renames, stages + registered), TimeLimit(seconds)
        )
    except Mismatch as mismatch:
        click.echo(printable_lines(str(mismatch)))
        raise SystemExit(mismatch.exit_status) from None
    for note in proof.notes:
        click.echo(printable(note), err=True)
    verdict = f"{source.label} implements {table.source}: proven by {proof.method}"
    click.echo(printable(f"{verdict} (module {proof.module})."))
