"""A shrunk design as a summary, as JSON and as a page."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict

from semsynth import markup
from semsynth.backends.yosys.synthesis import word_of
from semsynth.base.files import StrPath
from semsynth.base.text import STANDARD_OUTPUT, printable
from semsynth.design.census import sizes_by_module
from semsynth.design.disputes import reading_notes
from semsynth.design.result import ShrunkDesign
from semsynth.markup import Bar, Bars, Code, FactList, Grid
from semsynth.report.renderers import by_suffix
from semsynth.report.summary import Rows

MAX_LISTED = 5  # modules or registers, in the summary
METHOD = "SAT, with flip-flops and other boxes matched by name"


def summary(result: ShrunkDesign, files: Sequence[str]) -> str:
    rows = _size_rows(result)
    changed = [it for it in _modules(result) if it[1] != it[2]][:MAX_LISTED]
    if len(_modules(result)) > 1:
        width = max((len(name) for name, _, _ in changed), default=0)
        lines = [f"{name:{width}}  {usual:>5,} -> {ours:,}" for name, usual, ours in changed]
        rows += [("" if place else "Savings", line) for place, line in enumerate(lines)]
    rows += _proof_rows(result, files)
    if not (result.options.device or result.options.liberty):
        rows.append(("Hint", "For an FPGA, --device ice40|ecp5|xilinx|gowin minimises its LUTs."))
    return "\n".join(f"{label:9} {printable(text)}" for label, text in rows)


def renderer(path: StrPath) -> Callable[[ShrunkDesign, Sequence[str]], str]:
    return by_suffix(path, {".json": _json, ".html": _page})


def _size_rows(result: ShrunkDesign) -> Rows:
    ours, usual, source = result.counts, result.usual, result.design.source
    names = [source.labels[it] for it in source.netlists]
    files = (
        source.label if len(names) <= MAX_LISTED else f"{names[0]} and {len(names) - 1} more files"
    )
    seconds = sum(result.stage_seconds.values())
    share = f"; ours has {ours.cost / usual.cost:.0%} of that" if usual.cost else ""
    rows = [("Design", f"{result.design.name} in {files}"), *(("", it) for it in _notes(result))]
    rows.append(("Circuit", f"{ours.described(result.unit)}, in {seconds:.1f} s"))
    if result.interrupted:
        rows.append(("", "The search was interrupted: this is the best circuit so far."))
    rows.append(("Yosys", usual.described(result.unit) + share))
    return rows + result.facts()


def _notes(result: ShrunkDesign) -> list[str]:
    notes = reading_notes(result.design.source)
    if result.given.machines and result.is_behind:
        words = ", ".join(word_of(it[0]) for it in result.given.machines)
        notes.append(f"Yosys recodes {words}. Ours keeps the codes, and the recovery from others.")
    return notes


def _proof_rows(result: ShrunkDesign, files: Sequence[str]) -> Rows:
    rows = [("Proof", f"proven by {METHOD}" if result.proven else "not proven")]
    how = "and by induction on" if result.proven else "It relies on"
    for reset in dict.fromkeys(it.reset for it in result.invariants):
        words = [word_of(it.registers[0]) for it in result.invariants if it.reset == reset]
        listed = ", ".join(words[:MAX_LISTED]) + f" and {len(words) - MAX_LISTED} more" * (
            len(words) > MAX_LISTED
        )
        start = (
            "a first clock edge with {} at {}".format(*reset) if reset else "their initial values"
        )
        rows.append(
            (
                "",
                f"{how} the codes of {listed}, from {start}",
            )
        )
    if result.proven:
        rows.append(("Trusted", result.given.trusted))
    for path in files:
        name = "standard output" if path == STANDARD_OUTPUT else path
        rows.append(("Wrote", f"{name} ({'proven' if result.proven else 'not proven'})"))
    return rows


def _modules(result: ShrunkDesign) -> list[tuple[str, int, int]]:
    """Each instance's LUTs from the usual flow and from us; the greatest saving first."""
    usual, ours = map(sizes_by_module, (result.given.usual, result.design))
    rows = [(name, round(usual[name]), round(ours[name])) for name in sorted(usual | ours)]
    return sorted(rows, key=lambda row: row[2] - row[1])


def _json(result: ShrunkDesign, files: Sequence[str]) -> str:
    options = result.options
    invariants = [
        {"registers": it.registers, "codes": sorted(it.codes), "reset": it.reset}
        for it in result.invariants
    ]
    fields = {
        "source": result.design.source.label,
        "top": result.design.name,
        "target": options.target,
        "device": options.device,
        **asdict(result.counts),
        "depth": result.depth,
        **result.fields(),
        "proven": result.proven,
        "proof": METHOD if result.proven else "not proven",
        "trusted": result.given.trusted,
        "invariants": invariants,
        "interrupted": result.interrupted,
        "seconds": round(sum(result.stage_seconds.values()), 3),
        "stage_seconds": {stage: round(it, 3) for stage, it in result.stage_seconds.items()},
        "baselines": {
            "usual": {
                **asdict(result.usual),
                "depth": result.usual.depth,
                "flow": result.given.flow,
            }
        },
        "modules": {name: {"size": ours, "usual": usual} for name, usual, ours in _modules(result)},
        "notes": _notes(result),
        "command": result.command,
    }
    return json.dumps(fields, indent=2) + "\n"


def _page(result: ShrunkDesign, files: Sequence[str]) -> str:
    sides = ("semsynth", result.counts), ("Yosys", result.usual)
    full, units = max(1, result.counts.cost, result.usual.cost), f"{result.unit}s"
    bars = [
        Bar(name, it.cost / full, it.cost_text(result.unit), name == "semsynth")
        for name, it in sides
    ]
    rows = [(name, usual, ours, usual - ours) for name, usual, ours in _modules(result)]
    note = "Logic counts for the instances whose flip-flops and memories it feeds."
    blocks: list[markup.Block] = [
        FactList("", _size_rows(result)),
        Bars("Size beside the usual flow", bars, f"The usual flow is {result.given.flow}."),
        Grid(f"{units} by module", ("instance", "Yosys", "semsynth", "saved"), rows, note),
        *result.sections(),
        FactList("Proof and files", _proof_rows(result, files)),
    ]
    blocks += [Code("To reproduce", result.command)] * bool(result.command)
    stages = ", ".join(f"{stage} {it:.2f} s" for stage, it in result.stage_seconds.items())
    status = "proven" if result.proven else "not proven"
    footer = f"Made by semsynth: {stages}."
    return markup.page(result.design.name, blocks, status=status, ok=result.proven, footer=footer)
