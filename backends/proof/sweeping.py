"""SAT sweeping, by the ABC inside Yosys.

Simulation proposes nodes that may be equal. From the inputs on, each pair is put to a SAT solver
and merged if it is, so that the next question is local too (Mishchenko et al., "FRAIGs: a unifying
representation for logic synthesis and verification", 2005). ABC's own verdicts do not get out of
Yosys, so the swept circuit is read back, and a literal is proven false if it has become a constant.
"""

from collections.abc import Sequence

import numpy as np

from semsynth.backends.proof.circuit import Circuit
from semsynth.backends.yosys import process as yosys
from semsynth.backends.yosys.abc import abc_job
from semsynth.base.errors import LimitError
from semsynth.netlist import FALSE, TRUE


def swept(
    circuit: Circuit, literals: Sequence[int], conflicts: int, seconds: float
) -> tuple[Circuit, list[int]] | None:
    """An equivalent circuit, with `conflicts` spent on each pair. None if ABC gave no answer."""
    commands = "&r miter.aig", "&st", f"&fraig -x -C {conflicts}", "&w swept.aig"
    job = abc_job(commands, {"miter.aig": _as_aiger(circuit, literals)})
    try:
        with yosys.run(*job, seconds) as folder:
            result, copies = _from_aiger((folder / "swept.aig").read_bytes())
    except (OSError, LimitError, yosys.ScriptError):  # out of time or memory, or built without ABC
        return None
    is_whole = (result.inputs, len(copies)) == (circuit.inputs, len(literals))
    return (result, copies) if is_whole else None


def _as_aiger(circuit: Circuit, outputs: Sequence[int]) -> bytes:
    """Wide gates become balanced trees."""
    copies = list(range(2 + 2 * len(circuit.inputs)))
    gate, deltas = len(copies), bytearray()
    for fanins in circuit.gates:
        queue = [copies[literal] for literal in fanins]
        for at in range(0, 2 * len(fanins) - 2, 2):
            low, high = sorted(queue[at : at + 2])
            for delta in gate - high, high - low:
                while delta > 0x7F:
                    deltas.append(delta & 0x7F | 0x80)
                    delta >>= 7
                deltas.append(delta)
            queue.append(gate)
            gate += 2
        copies += queue[-1], queue[-1] ^ 1
    last, num_inputs = gate // 2 - 1, len(circuit.inputs)
    header = f"aig {last} {num_inputs} 0 {len(outputs)} {last - num_inputs}\n"
    return (header + "".join(f"{copies[literal]}\n" for literal in outputs)).encode() + deltas


def _from_aiger(data: bytes) -> tuple[Circuit, list[int]]:
    header, _, rest = data.partition(b"\n")
    _, num_inputs, _, num_outputs, num_gates = map(int, header.split()[1:6])
    *outputs, rest = rest.split(b"\n", num_outputs)
    octets = np.frombuffer(rest, np.uint8)
    ends = (np.flatnonzero(octets < 0x80)[: 2 * num_gates] + 1).tolist()
    deltas = [
        sum((octet & 0x7F) << 7 * place for place, octet in enumerate(rest[start:end]))
        for start, end in zip([0, *ends], ends, strict=False)
    ]
    circuit = Circuit(num_inputs)
    copies = [FALSE, TRUE, *range(2, 2 + 2 * num_inputs)]
    for first, second in zip(deltas[::2], deltas[1::2], strict=True):
        high = len(copies) - first
        copy = circuit.all([copies[high], copies[high - second]])
        copies += copy, copy ^ 1
    return circuit, [copies[int(literal)] for literal in outputs]
