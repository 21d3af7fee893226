"""A run in a few labelled lines."""

from semsynth.base.text import STANDARD_OUTPUT, counted, percent, printable
from semsynth.baselines import Baseline
from semsynth.report.cell_facts import cell_rows
from semsynth.report.record import Record
from semsynth.spec.spec import MAX_LISTED_INPUTS
from semsynth.targets.cells.cell_netlist import described

BASELINE_LABELS = {"espresso": "Espresso", "dnf": "DNF", "cnf": "CNF", "usual": "Yosys"}
MAX_SPELT_DIGITS = 12

Rows = list[tuple[str, str]]  # label and text; a row without a label continues the one above


def summary(record: Record) -> str:
    rows = [*circuit_rows(record), *record.extras.printed]
    rows += _baseline_rows(record) + proof_rows(record)
    if record.gates:
        rows.append(("Hint", "For an FPGA, --device ice40|ecp5|xilinx|gowin minimises its LUTs."))
    return "\n".join(f"{label:9} {printable(text)}" for label, text in rows)


def circuit_rows(record: Record) -> Rows:
    design, spec = record.design, record.design.spec
    ports = f"{counted(spec.num_inputs, 'input')}, {counted(spec.num_outputs, 'output')}"
    subject = (
        ("Module", f"{spec.name} in {spec.source}: {ports}")
        if spec.name
        else ("Table", f"{spec.source}: {ports}")
    )
    table = [subject, *(("", note) for note in spec.notes)]
    rows = list(record.extras.subject or table)
    rows.append(("Circuit", f"{design.cost}, in {record.seconds:.1f} s"))
    rows += cell_rows(design)
    if record.finish is not None:
        rows.append(("", f"After the late inputs, the last output comes at level {record.finish}."))
    if record.start:
        rows.append(("Start", record.start))
    if record.accuracy is not None:
        accuracy, method = percent(record.accuracy), record.options.method
        rows.append(("", f"{method} ended at {accuracy} accuracy, and was completed."))
    if design.interrupted:
        rows.append(("", "The search was interrupted: this is the best circuit so far."))
    errors = [str(it) for it in record.deviations]
    if not spec.can_be_listed and any(word.is_approximate for word in spec.loose_words):
        errors = [f"none, as the search uses slack only on up to {MAX_LISTED_INPUTS} inputs"]
    rows += [("" if at else "Off by", text) for at, text in enumerate(errors)]
    return [*rows, *record.extras.rows]


def proof_rows(record: Record) -> Rows:
    proof = f"proven by {record.proof.method}" if record.proof else "not proven"
    claim = proof.replace("proven by", "proven equal to the model on every input, by", 1)
    rows = [("Proof", proof if record.design.model is None else claim)]
    for file in record.files:
        name = "standard output" if file.path == STANDARD_OUTPUT else file.path
        status = "proven" if file.proof else file.status
        rows.append(("Wrote", f"{name} ({status})"))
    return rows


def _baseline_rows(record: Record) -> Rows:
    rows = [
        (BASELINE_LABELS[name], baseline_text(baseline, record))
        for name, baseline in record.baselines.items()
    ]
    reasons = {it.reason if it.size is None else None for it in record.baselines.values()}
    if len(rows) > 1 and len(reasons) == 1 and None not in reasons:
        return [("Baselines", rows[0][1])]
    return rows


def baseline_text(baseline: Baseline, record: Record) -> str:
    if baseline.size is None:
        return f"not available: {baseline.reason}"
    if baseline.area is not None and (ours := record.design.library_cells):
        share = f"; ours has {ours.area / baseline.area:.0%} of that area" if baseline.area else ""
        return described(baseline.size, baseline.area, baseline.delay) + share
    digits = str(baseline.size)
    if len(digits) > MAX_SPELT_DIGITS:
        return f"{digits[0]}.{digits[1:3]}e{len(digits) - 1} gates"
    text = counted(baseline.size, record.unit)
    if baseline.cubes is not None and baseline.literals is not None:
        text += f" ({counted(baseline.cubes, 'cube')}, {counted(baseline.literals, 'literal')})"
    elif baseline.depth is not None:
        text += f", {counted(baseline.depth, 'level')}"
    else:
        return text
    if baseline.size:
        text += f"; ours has {record.design.size / baseline.size:.0%} of that"
    return text
