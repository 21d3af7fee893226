"""What the main job says when it is done."""

from collections.abc import Mapping, Sequence

from semsynth.backends import Written
from semsynth.baselines import Baseline
from semsynth.result import Result
from semsynth.text import counted, printable

BASELINE_LABELS = {"espresso": "Espresso", "dnf": "DNF", "cnf": "CNF"}
MAX_SPELT_DIGITS = 12


def summary(
    result: Result, baselines: Mapping[str, Baseline], files: Sequence[Written], seconds: float
) -> str:
    spec, options = result.spec, result.options
    ports = f"{counted(spec.num_inputs, 'input')}, {counted(spec.num_outputs, 'output')}"
    rows = [("Table", f"{spec.source}: {ports}"), *(("", note) for note in spec.notes)]
    rows.append(("Circuit", f"{result.design.cost}, in {seconds:.1f} s"))
    if result.accuracy is not None:
        accuracy = f"{int(10_000 * result.accuracy) / 100:g}%"
        rows.append(("", f"{options.method} ended at {accuracy} accuracy, and was completed."))
    if result.interrupted:
        rows.append(("", "The search was interrupted: this is the best circuit so far."))
    gates = result.size if options.num_pins == 2 else None
    rows += [(BASELINE_LABELS[name], _baseline(it, gates)) for name, it in baselines.items()]
    if gates is None:
        rows.append(("", "These count two-input gates, which do not compare with LUTs."))
    proof = f"proven by {result.proof.method}" if result.proof else "not proven"
    rows.append(("Proof", proof))
    for file in files:
        name = "standard output" if file.path == "-" else file.path
        status = "proven" if result.proof and file.status == proof else file.status
        rows.append(("Wrote", f"{name} ({status})"))
    if gates:
        rows.append(("Hint", "For an FPGA, --device ice40|ecp5|xilinx|gowin minimises its LUTs."))
    return "\n".join(f"{label:10}{printable(text)}" for label, text in rows)


def _baseline(baseline: Baseline, our_gates: int | None) -> str:
    if baseline.size is None:
        return f"not available: {baseline.reason}"
    digits = str(baseline.size)
    if len(digits) > MAX_SPELT_DIGITS:
        return f"{digits[0]}.{digits[1:3]}e{len(digits) - 1} gates"
    text = counted(baseline.size, "gate")
    if baseline.cubes is not None and baseline.literals is not None:
        text += f" ({counted(baseline.cubes, 'cube')}, {counted(baseline.literals, 'literal')})"
        if our_gates is not None and baseline.size:
            text += f"; ours has {our_gates / baseline.size:.0%} of that"
    return text
