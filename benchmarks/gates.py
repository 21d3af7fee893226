"""Gate counts beside ABC's, table by table, with the same wall time and two cores.

Usage: python benchmarks/gates.py DATA [--flows NAME ...] [--tables NAME ...] [--results FILE]

DATA holds iwls2022/. A flow is a tool and its seconds, such as abc-10, aig-1 or xaig-10, all with
no depth bound; or `default` or `default-aig` for our default search, or `dc2`. Every circuit is
simulated on all rows. New rows replace old ones in the results, which gate_report.py sums up.
"""

import argparse
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import storage
from everyday import everyday_tables
from gate_peer import best_result, usual_result

import semsynth
from semsynth.netlist import Netlist
from semsynth.netlist.simulate import errors
from semsynth.spec import Spec

RESULTS = storage.FOLDER / "gates.csv"
FLOWS = ("abc-10", "aig-10", "xaig-10", "abc-1", "aig-1", "dc2", "default", "default-aig")


def circuit(spec: Spec, flow: str) -> Netlist:
    tool, _, detail = flow.partition("-")
    if tool == "dc2":
        return usual_result(spec)
    if tool == "abc":
        return best_result(spec, float(detail))
    options = {"target": detail or "xaig"}
    if tool != "default":
        options = {"target": tool, "time": float(detail), "max_depth": None}
    return semsynth.synthesize(spec, jobs=2, prove=False, **options).netlist


def tables(data: Path) -> Iterator[tuple[Spec, dict[str, str]]]:
    """Each table with what is known of it. Every fourth of the contest's is kept out of tuning."""
    for record in storage.load(data / "iwls2022" / "records.csv"):
        name = record["name"]
        part = "held-out" if int(name[2:]) % 4 == 3 else "tuning"
        facts = {"table": name, "family": record["family"], "part": part}
        facts |= {"aig_record": record["best_aig"], "xaig_record": record["best_xaig"]}
        yield semsynth.read(data / "iwls2022" / f"{name}.truth"), facts
    for spec in everyday_tables():
        facts = {"table": spec.source, "family": "everyday", "part": "generated"}
        yield spec, facts | {"aig_record": "", "xaig_record": ""}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--flows", nargs="+", default=FLOWS)
    parser.add_argument("--tables", nargs="+", help="names of tables, families or parts")
    parser.add_argument("--results", type=Path, default=RESULTS)
    options = parser.parse_args()
    git = ["git", "-C", Path(__file__).parent, "rev-parse", "--short", "HEAD"]
    revision = subprocess.run(git, capture_output=True, text=True).stdout.strip()
    rows = {(row["table"], row["flow"]): row for row in storage.load(options.results)}
    circuit(next(everyday_tables()), "xaig-1")  # loads the kernels
    for spec, facts in tables(options.data):
        if options.tables and not set(options.tables) & set(facts.values()):
            continue
        print(facts["table"], facts["aig_record"], facts["xaig_record"], end="")
        for flow in options.flows:
            started = time.perf_counter()
            netlist = circuit(spec, flow)
            seconds = round(time.perf_counter() - started, 2)
            if errors(netlist, spec.table).any():
                raise SystemExit(f"{flow} gave a wrong circuit for {facts['table']}")
            figures = {"size": netlist.size, "depth": netlist.depth, "seconds": seconds}
            rows[facts["table"], flow] = {**facts, "flow": flow, **figures, "revision": revision}
            print(f"  {flow} {netlist.size}/{netlist.depth} {seconds:.1f}s", end="", flush=True)
        print()
        storage.save(options.results, [rows[key] for key in sorted(rows)])


if __name__ == "__main__":
    main()
