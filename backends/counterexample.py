"""Shows an input value on which a netlist is wrong, in the table's own terms."""

from collections.abc import Sequence

from semsynth.backends.circuit import Circuit
from semsynth.backends.equivalence import Point
from semsynth.backends.evaluate import Value
from semsynth.backends.ports import grouped, port_values
from semsynth.backends.reference import matching_rows, wanted_at
from semsynth.spec import Spec

MAX_NAMED = 8  # outputs or lines in one message


def digits_at(circuit: Circuit, outputs: Sequence[Value], point: Point) -> str:
    """`0`, `1` or `x` for each output."""
    values = circuit.simulate(point.astype(int).tolist(), 1)
    return "".join("0x1"[values[certain] + values[possible]] for certain, possible in outputs)


def difference(
    inputs: Sequence[str], outputs: Sequence[str], point: Point, expected: str, actual: str
) -> list[str]:
    wrong = [outputs[column] for column in _wrong_columns(expected, actual)]
    given = "".join("01"[bit] for bit in point.tolist())
    return [
        f"  input     {port_values(grouped(inputs), given)}",
        f"  expected  {port_values(grouped(outputs), expected)}",
        f"  actual    {port_values(grouped(outputs), actual)}",
        f"  wrong     {listed(wrong)}",
    ]


def table_difference(spec: Spec, point: Point, actual: str) -> str:
    expected = wanted_at(spec, point)
    rows = matching_rows(spec, point)
    column = _wrong_columns(expected, actual)[0]
    deciding = rows[spec.values[rows, column] == int(expected[column])]
    rows = deciding if len(deciding) else rows
    if not len(rows):
        place = "no row lists this input"
    elif spec.lines is None:
        place = "row " + listed([str(row + 1) for row in rows.tolist()])
    else:
        place = "line " + listed([str(line) for line in dict.fromkeys(spec.lines[rows].tolist())])
    lines = difference(spec.inputs, spec.outputs, point, expected, actual)
    return "\n".join([f"it differs from {spec.source}", *lines, f"  table     {place}"])


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - MAX_NAMED} more" if len(names) > MAX_NAMED else ""
    return ", ".join(names[:MAX_NAMED]) + more


def _wrong_columns(expected: str, actual: str) -> list[int]:
    pairs = enumerate(zip(expected, actual, strict=True))
    return [column for column, (want, got) in pairs if want not in ("-", got)]
