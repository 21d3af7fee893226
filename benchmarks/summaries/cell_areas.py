"""Area and delay in library cells, beside those of ABC, Yosys and OpenROAD's script."""

from summaries.rows import Runs, all_rows, by_table, fact, mean, num_above, stored, table, values

SUITES = {"IWLS and everyday": ("iwls", "everyday"), "MCNC": ("mcnc",)}


def groups() -> dict[tuple[str, str], list[Runs]]:
    return {
        (library, name): tables
        for library in sorted({row["library"] for row in stored("cells")})
        for name, suites in SUITES.items()
        if (
            tables := [
                it
                for it in by_table(stored("cells", library=library))
                if fact(it, "suite") in suites
            ]
        )
    }


def shares(tables: list[Runs], column: str, ours: str, *peers: str) -> list[float]:
    """Ours over the least of the peers'."""
    pairs = (
        (
            values([it], ours, column),
            [value for peer in peers for value in values([it], peer, column)],
        )
        for it in tables
    )
    return [own[0] / min(others) for own, others in pairs if own and others and min(others)]


def cells() -> str:
    def line(tables: list[Runs]) -> list[object]:
        bounded = [shares(tables, "area", f"ours at {it}", it) for it in ("usual", "plain")]
        return [
            len(tables),
            mean(shares(tables, "area", "ours unbounded", "abc")),
            *map(mean, bounded),
            num_above(bounded[0] + bounded[1]),
            mean(shares(tables, "delay", "ours fastest", "usual", "plain", "speed")),
        ]

    header = ["library", "suite", "tables", "`area`", "`usual`", "`plain`", "larger on", "`speed`"]
    return table(header, ([*key, *line(it)] for key, it in groups().items()), stored("cells"))


def cell_timing() -> str:
    def line(tables: list[Runs]) -> list[object]:
        ours = [row for row in all_rows(tables) if row["flow"].startswith("ours")]
        timed = [row for row in ours if float(row.get("delay") or 0)]
        errors = [float(row["claimed"]) / float(row["delay"]) for row in timed]
        bounded = [row for row in timed if row["bound"] not in ("min", "none")]
        return [
            len(timed),
            *(f"{pick(errors, default=1):.3f}" for pick in (min, max)),
            sum(not row.get("area") for row in ours),
            sum(float(row["delay"]) > float(row["bound"]) for row in bounded),
        ]

    header = ["library", "suite", "circuits", "our delay over OpenSTA's, least", "most"]
    header += "bounds not reached", "bounds broken in OpenSTA"
    return table(header, ([*key, *line(it)] for key, it in groups().items()), stored("cells"))


def cell_designs() -> str:
    rows = stored("cell_designs")
    libraries = sorted({row["library"] for row in rows})

    def line(name: str, designs: set[str]) -> list[str]:
        each = [
            by_table(
                [it for it in stored("cell_designs", library=library) if it["table"] in designs]
            )
            for library in libraries
        ]
        return [
            name,
            *(
                mean(shares(it, column, "ours", "usual"), 3)
                for it in each
                for column in ("area", "period")
            ),
        ]

    held_out = {row["table"]: row["held_out"] == "1" for row in rows}
    lines = [line(name + " (held out)" * it, {name}) for name, it in held_out.items()]
    lines += (
        line("geometric mean", {*held_out}),
        line("held out", {*filter(held_out.get, held_out)}),
    )
    header = [f"{library}: {it}" for library in libraries for it in ("area", "period")]
    return table(["design", *header], lines, rows)


BLOCKS = cells, cell_timing, cell_designs
