"""`semsynth SPEC -o OUT`: synthesise, compare, prove, write."""

from typing import Any

import click

from semsynth.cli.reading import reading_options
from semsynth.cli.searching import search_options
from semsynth.cli.writing import FILE, writing_options


@click.command(context_settings={"help_option_names": ["-h", "--help"]}, no_args_is_help=True)
@click.argument("path", metavar="SPEC", type=FILE)
@writing_options()
@search_options()
@reading_options
@click.version_option(package_name="semsynth")
def main_job(
    path: str, writing: dict[str, Any], searching: dict[str, Any], reading: dict[str, Any]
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
    from semsynth.cli.job import Job
    from semsynth.spec.read import read

    job = Job(**searching, **writing)
    with job.stage("reading"):
        spec = read(path, **reading)
    job.run(spec)
