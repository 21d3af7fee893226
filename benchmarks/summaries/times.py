"""Time and memory."""

from summaries.rows import provenance, stored, table

COMMANDS = {
    "--help": "`--help`",
    "info": "`info`",
    "convert": "`convert`",
    "check": "`check`",
    "main": "the main job, to Verilog",
    "main, LUTs and all files": "`--device ice40 --effort 0.1`, to six kinds of file",
    "module": "a module, `--device ice40`",
    "design": "a design, `--device ice40`",
    "cells": "a table, `--liberty`",
    "design in cells": "a design, `--liberty --effort 0.1`",
    "Synthesized": "`Synthesized`, from its cache once warm",
    "learn": "`learn`",
    "fit": "`fit`",
    "batch": "`batch`",
    "first run, gates": "the first run ever, for gates",
    "first run, LUTs": "the first run ever, for LUTs",
    "first run, cells": "the first run ever, for cells",
    "Yosys alone": "Yosys's own first start",
}


def speed() -> str:
    def figure(case: str, size: str, states: tuple[str, ...], column: str = "seconds") -> str:
        rows = (it for it in stored("speed", case=case, input=size) if it["state"] in states)
        return next((it[column] for it in rows if float(it[column])), "")

    warm = [(size, ("warm",), it) for size in ("small", "large") for it in ("seconds", "search")]
    return table(
        ["wall seconds", "small", "of which search", "large", "of which search", "small, cold"],
        (
            [label, *(figure(case, *it) for it in [*warm, ("small", ("cold", "first"))])]
            for case, label in COMMANDS.items()
        ),
        stored("speed"),
    )


def growth() -> str:
    rows = stored("growth")
    tenths = {(it["flow"], it["cores"]): it for it in rows if it["table"] == "tenth"}

    def figure(row: dict[str, str], column: str) -> str:
        tenth = tenths.get((row["flow"], row["cores"]), row)
        factor = float(row[column]) / float(tenth[column])
        return row[column] if tenth is row else f"{row[column]} ({factor:.1f} times)"

    return table(
        ["circuit", "flow", "cores", "gates before", "gates after", "seconds", "megabytes"],
        (
            [
                *(it[column] for column in ("table", "flow", "cores")),
                figure(it, "gates"),
                it["size"] or "failed",
                *(figure(it, column) for column in ("seconds", "megabytes")),
            ]
            for it in rows
        ),
        rows,
    )


def throughput() -> str:
    return _plain("throughput", what="table", value="figure", unit="unit")


def proofs() -> str:
    counts = {name: name for name in ("table", "inputs", "outputs", "rows", "gates")}
    return _plain("proofs", **counts, cpu_seconds="CPU seconds")


def batch() -> str:
    return _plain(
        "batch",
        kind="tables",
        seconds_each="seconds a table",
        seconds_alone="seconds alone",
        seconds_to_resume="seconds to resume",
        early_mb="MB after a tenth",
        peak_mb="MB at the end",
        worker_peak_mb="MB of a worker",
    )


def reading() -> str:
    rows = stored("reading", rows=str(1 << 20))
    lines = ([it["file"], it["read_cpu_seconds"], it["peak_megabytes"]] for it in rows)
    return table(["file of 2^20 rows", "CPU seconds", "megabytes"], lines, rows)


def scaling() -> str:
    rows = stored("scaling")
    time, memory = (max(float(it[k]) for it in rows) for k in ("time_ratio", "memory_ratio"))
    return f"Time grows at most {time} times, and memory {memory} times. {provenance(rows)}"


def prediction() -> str:
    return _plain("prediction", gates="gates", million_rows_a_second="million rows a second")


def _plain(name: str, **headings: str) -> str:
    rows = stored(name)
    return table([*headings.values()], ([row[it] for it in headings] for row in rows), rows)


BLOCKS = speed, growth, throughput, proofs, batch, reading, scaling, prediction
