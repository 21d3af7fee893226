"""Reads stored rows as the runs of each table, and compares flows."""

from collections.abc import Iterable, Sequence
from statistics import geometric_mean

import storage
from pages import markdown
from storage import Row

Runs = dict[str, Row]  # one table's row for each flow


def stored(name: str, **wanted: str) -> list[Row]:
    rows = storage.load(storage.FOLDER / f"{name}.csv")
    return [row | {"stored_in": name} for row in rows if wanted.items() <= row.items()]


def by_table(rows: Iterable[Row]) -> list[Runs]:
    tables: dict[str, Runs] = {}
    for row in rows:
        tables.setdefault(row["table"], {})[row["flow"]] = row
    return list(tables.values())


def beside_abc(name: str, suite: str, ours: str) -> list[Runs]:
    """The tables that we and ABC both ran, at the seconds and cores that most of them have.

    Flows with that limit lose it from their names, so that `abc-10` is `abc`.
    """
    rows = stored(name, set=suite)

    def tables(seconds: int, cores: str) -> list[Runs]:
        alike = (row for row in rows if row["cores"] == cores)
        named = (it | {"flow": it["flow"].removesuffix(f"-{seconds}")} for it in alike)
        paired = (it for it in by_table(named) if ours in it and "abc" in it)
        return [runs | {"abc": runs["abc"] | {"limit": str(seconds)}} for runs in paired]

    settings = {(int(it["flow"][4:]), it["cores"]) for it in rows if it["flow"].startswith("abc-")}
    return max((tables(*it) for it in sorted(settings, reverse=True)), key=len, default=[])


def fact(runs: Runs, column: str) -> str:
    return next(iter(runs.values())).get(column, "")


def grouped(tables: list[Runs], *columns: str) -> dict[str, list[Runs]]:
    """All the tables, and those with each value of each column."""
    groups = {"all": tables} if tables else {}
    for column in columns:
        for table in tables:
            groups.setdefault(fact(table, column), []).append(table)
    return groups


def values(tables: Iterable[Runs], flow: str, column: str = "size") -> list[float]:
    return [float(it[flow][column]) for it in tables if it.get(flow, {}).get(column)]


def ratios(tables: Iterable[Runs], flow: str, over: str, column: str = "size") -> list[float]:
    """Wherever both have a figure. A circuit with no gates counts as having one."""
    pairs = (values([it], flow, column) + values([it], over, column) for it in tables)
    return [max(1, pair[0]) / max(1, pair[1]) for pair in pairs if len(pair) == 2]


def mean(figures: Sequence[float], digits: int = 2) -> str:
    return f"{geometric_mean(figures):.{digits}f}" if figures else ""


def num_above(each: Iterable[float]) -> int:
    return sum(ratio > 1 for ratio in each)


def cell(runs: Runs, flow: str, column: str = "size") -> str:
    return (runs[flow].get(column) or "failed") if flow in runs else ""


def table(header: Sequence[str], lines: Iterable[Sequence[object]], rows: Iterable[Row]) -> str:
    """Without its empty columns, and with a note on where the rows come from; or nothing."""
    lines = list(lines)
    if not lines:
        return ""
    kept = [column for column in zip(header, *lines, strict=True) if set(column[1:]) != {""}]
    heading, *body = zip(*kept, strict=True)
    return f"{markdown(heading, body)}\n\n{provenance(rows)}"


def all_rows(tables: Iterable[Runs]) -> list[Row]:
    return [row for runs in tables for row in runs.values()]


def provenance(rows: Iterable[Row]) -> str:
    rows = list(rows)
    files = (f"[{it}.csv](../benchmarks/results/{it}.csv)" for it in _distinct(rows, "stored_in"))
    commits = _distinct(rows, "commit")
    text = f"The rows are in {listed(files)}, from commit{'s' * (len(commits) > 1)} "
    text += f"{listed(commits)}."
    if limits := _distinct(rows, "limit"):
        cores = "one core" if _distinct(rows, "cores") == ["1"] else "two cores"
        text += f" Each tool had {listed(limits)} s on {cores}."
    if failed := _distinct((it for it in rows if "set" in it and not it["size"]), "table"):
        text += f" Our command failed on {listed(failed)}, which the means leave out."
    return text


def listed(words: Iterable[str]) -> str:
    *others, last = [*words] or ["none"]
    return f"{', '.join(others)} and {last}" if others else last


def _distinct(rows: Iterable[Row], column: str) -> list[str]:
    return sorted({row[column] for row in rows if row.get(column)})
