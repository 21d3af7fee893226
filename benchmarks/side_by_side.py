"""What the comparisons with ABC share: their options, their turns on the cores, and their rows."""

import argparse
import os
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import storage

Figures = dict[str, object]
TIMED = "abc", "aig", "xaig", "lut"  # flows whose full names end in their seconds


class Case(NamedTuple):
    path: Path
    facts: dict[str, str]  # its name under "table", its family and its part, and any records


class Suite(NamedTuple):
    cases: Callable[[Path, Path], Iterable[Case]]  # from the data's folder and an empty one
    flows: Sequence[str]
    seconds: int = 10


def with_parts(cases: Iterable[Case]) -> Iterator[Case]:
    """Sorted by name, with every fourth kept out of tuning."""
    for place, case in enumerate(sorted(cases, key=lambda it: it.facts["table"]), 1):
        yield Case(case.path, case.facts | {"part": "tuning" if place % 4 else "held-out"})


def main(
    usage: str,
    suites: Mapping[str, Suite],
    measure: Callable[[Case, str, int], Figures],
    results: Path,
) -> None:
    """`measure` takes a case, a flow and its cores. New rows replace old ones as they come."""
    options = _options(usage, suites, results)
    storage.commit()  # before anything can change
    rows = {_key(row): row for row in storage.load(options.results)}

    def row(case: Case, flow: str) -> Figures:
        figures = measure(case, flow, options.cores)
        return {"set": options.set, **case.facts, "flow": flow, "cores": options.cores, **figures}

    suite = suites[options.set]
    seconds = options.seconds or suite.seconds
    flows = [f"{it}-{seconds}" if it in TIMED else it for it in options.flows or suite.flows]
    beside = [it for it in flows if options.cores == 1 and it.startswith("abc-")]
    first, last = (pick(os.sched_getaffinity(0)) for pick in (min, max))
    other_core = ThreadPoolExecutor(1, initializer=os.sched_setaffinity, initargs=(0, [last]))
    if options.cores == 1:  # or the programs that our search starts would take ABC's core
        os.sched_setaffinity(0, [first])
    with tempfile.TemporaryDirectory() as folder, other_core:
        for case in suite.cases(options.data, Path(folder)):
            if options.only and not set(options.only) & set(case.facts.values()):
                continue
            waiting = [other_core.submit(row, case, flow) for flow in beside]
            new = [row(case, flow) for flow in flows if flow not in beside]
            new += [it.result() for it in waiting]
            rows |= {_key(it): it for it in new}
            storage.save(options.results, [rows[key] for key in sorted(rows)])
            cells = (f"{it['flow']} {it['size']}/{it['depth']} {it['seconds']} s" for it in new)
            print(case.facts["table"], *cells, sep="\t", flush=True)


def since(started: float) -> float:
    return round(time.perf_counter() - started, 2)


def _key(row: Mapping[str, object]) -> tuple[str, ...]:
    return tuple(str(row[column]) for column in ("set", "table", "flow", "cores"))


def _options(usage: str, suites: Mapping[str, Suite], results: Path) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=usage, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("set", choices=suites, nargs="?", default=next(iter(suites)))
    parser.add_argument("--only", nargs="+", help="names, families, `tuning` or `held-out`")
    parser.add_argument("--flows", nargs="+")
    parser.add_argument("--seconds", type=int, help="for the flows that have a limit")
    parser.add_argument(
        "--cores", type=int, choices=(1, 2), default=2, help="with 1, ABC runs on a second core"
    )
    parser.add_argument("--results", type=Path, default=results)
    return parser.parse_args()
