"""Repeats the experiments of the two papers, and refreshes docs/papers.md from them.

    python benchmarks/papers.py [--seeds N] [--out DIR]

It rewrites each block of the page that stands between `<!-- name -->` and `<!-- end -->`, the
plots in docs/plots/, and benchmarks/results/papers.csv. It needs no data files.
"""

import os
import platform
import re
from pathlib import Path
from time import perf_counter

import click
from paper_experiments import slides, thesis
from paper_experiments.lab import Lab

from semsynth.compare.export import report
from semsynth.compare.plots import rendered
from semsynth.compare.statistics import summarise

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"<!-- (\w+) -->\n.*?<!-- end -->", re.DOTALL)


@click.command(help=__doc__)
@click.option("--seeds", type=click.IntRange(2), default=10, show_default=True)
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), default=ROOT)
def main(seeds: int, out: Path) -> None:
    started, lab = perf_counter(), Lab(range(seeds))
    blocks = {}
    for experiment in (*thesis.EXPERIMENTS, *slides.EXPERIMENTS):
        click.echo(f"{perf_counter() - started:4.0f} s  {experiment.__name__}", err=True)
        blocks[experiment.__name__] = experiment(lab)
    blocks["run"] = (
        f"This run used {seeds} seeds and took {perf_counter() - started:.0f} s on "
        f"{os.cpu_count()} {platform.machine()} cores, with Python {platform.python_version()}."
    )
    page = BLOCK.sub(
        lambda block: f"<!-- {block[1]} -->\n{blocks[block[1]]}\n<!-- end -->",
        (ROOT / "docs/papers.md").read_text(encoding="utf-8"),
    )
    files = {
        "docs/papers.md": page.encode(),
        "benchmarks/results/papers.csv": report(summarise(lab.entries), "gates", ".csv"),
        **{f"docs/plots/{name}.png": rendered(plot, ".png") for name, plot in lab.plots.items()},
    }
    for name, data in files.items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_bytes(data)


if __name__ == "__main__":
    main()
