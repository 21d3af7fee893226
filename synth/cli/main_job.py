"""`semsynth SPEC -o OUT`: synthesise, compare, prove, write."""

from typing import Any

import click

from semsynth.cli.reading import reading_options
from semsynth.cli.searching import search_options
from semsynth.options import Options


@click.command(context_settings={"help_option_names": ["-h", "--help"]}, no_args_is_help=True)
@click.argument("path", metavar="SPEC", type=click.Path(allow_dash=True, readable=False))
@click.option(
    "-o",
    "--output",
    "destinations",
    metavar="FILE",
    multiple=True,
    type=click.Path(allow_dash=True, readable=False),
    help="Write .v, .py (Amaranth), .blif, .aig, .vhd, .dot or .svg; - is Verilog on standard "
    "output. May be repeated.",
)
@search_options()
@click.option("--name", metavar="NAME", help="The module's name. Default: from the table's file.")
@click.option("--stages", default=0, metavar="N", help="Pipeline the circuit over N clock cycles.")
@click.option("--testbench", metavar="FILE", help="Also write a self-checking Verilog testbench.")
@click.option("--report", metavar="FILE", help="Also write the summary as .json.")
@click.option("--no-prove", is_flag=True, help="Write the files without proving them.")
@click.option(
    "--proof-time",
    default=Options.proof_time,
    metavar="SECONDS",
    help=f"Give up on the proof after this long. Default: {Options.proof_time:g}.",
)
@reading_options
@click.version_option(package_name="semsynth")
def main_job(
    path: str,
    destinations: tuple[str, ...],
    testbench: str | None,
    report: str | None,
    no_prove: bool,
    searching: dict[str, Any],
    reading: dict[str, Any],
    **design: Any,
) -> None:
    """Turn the table SPEC into a small circuit, proven by Yosys.

    SPEC is a PLA, a truth table, a spreadsheet or a ROM image; - reads standard input. Ctrl-C
    ends the search early and keeps its best circuit.

    \b
    Examples:
      semsynth decoder.pla -o decoder.v
      semsynth sbox.hex -o sbox.py --time 30
      semsynth segments.csv --inputs 4 --device ice40 -o segments.v

    Exit status: 0 done, 2 bad input, 3 no proven circuit within the limits given.
    """
    options = Options(prove=not no_prove, **searching, **design)
    from semsynth.cli.job import run_job

    run_job(path, reading, options, destinations, testbench=testbench, report=report)
