"""Finds logic that was added where a glitch matters, which no comparison of functions shows."""

from collections.abc import Mapping
from itertools import groupby

from semsynth.backends.yosys.module import Mismatch, Net
from semsynth.backends.yosys.primitives import Level
from semsynth.backends.yosys.wiring import Pin, Wiring

Key = tuple[str, str]  # a box, and a pin or the word for all of a flip-flop's synchronous pins
Paths = tuple[set[tuple[str, str, int]], int]  # the sources at which they start, and their gates

_DATA, _CLOCK, _CLEAR = "data", "clock", "asynchronous reset"


def require_no_new_paths(
    reference: Wiring, candidate: Wiring, pairs: Mapping[str, str], *, is_mapped_alike: bool
) -> None:
    """No clock, asynchronous pin or path between domains may gain a source or a gate.

    Unless the two are mapped alike, their numbers of gates say only whether a path has any.
    """
    old = _delicate_paths(reference, {})
    for (own, pin), (sources, num_gates) in _delicate_paths(candidate, pairs).items():
        if own not in pairs:
            continue
        old_sources, old_gates = old.get((pairs[own], pin), (set(), 0))
        if pin == _DATA:  # an enable or a reset may be written as a multiplexer
            old_gates += max(
                0, _num_controls(reference, pairs[own]) - _num_controls(candidate, own)
            )
        has_grown = num_gates > old_gates and (is_mapped_alike or not old_gates)
        if sources - old_sources or has_grown:
            where = "a path from another clock's domain into" if pin == _DATA else f"the {pin} of"
            raise Mismatch(f"it has new logic on {where} {pairs[own]}")


def _num_controls(design: Wiring, name: str) -> int:
    register = design.registers[name]
    return sum(isinstance(net, int) for net, _ in (register.enable, register.reset))


def _delicate_paths(design: Wiring, pairs: Mapping[str, str]) -> dict[Key, Paths]:
    def key(pin: Pin) -> Key:
        if pin.name in ("S", "R") and design.cells[pin.cell]["type"].startswith("$_DFFSR"):
            return pin.cell, _CLEAR  # each reading of its Verilog makes the one yield to the other
        if pin.cell not in design.registers:
            return pin.cell, f"pin {pin.name}"
        if not pin.is_direct:
            return pin.cell, _DATA
        return pin.cell, _CLOCK if pin.name in ("C", "CLK") else _CLEAR

    clock_nets = {pin.clock[0] for pin in design.sinks if pin.clock}
    sources = {pin.net: pin for pin in design.sources}
    reached: dict[Level | None, set[Net]] = {}  # from outside a domain; for None, from anywhere
    paths: dict[Key, Paths] = {}
    delicate = sorted((it for it in design.sinks if it.is_direct or it.clock), key=key)
    for sink, group in groupby(delicate, key):
        pins = list(group)
        if (clock := pins[0].clock) not in reached:
            nets = reached[clock] = {
                net
                for net, it in sources.items()
                if not clock or it.clock not in (None, clock) or net in clock_nets
            }
            nets.update(net for net, it in design.gates.items() if not nets.isdisjoint(it.inputs))
        if cone := _cone(design, [pin.net for pin in pins], reached[clock]):
            starts = (sources[net] for net in cone if net in sources)
            paths[sink] = (
                {(pairs.get(it.cell, it.cell), it.name, it.bit) for it in starts},
                sum(
                    len(set(design.gates[it].inputs) - {"0", "1"}) > 1
                    for it in cone & design.gates.keys()
                ),
            )
    return paths


def _cone(design: Wiring, waiting: list[Net], within: set[Net]) -> set[Net]:
    cone = set[Net]()
    while waiting:
        if (net := waiting.pop()) in within and net not in cone:
            cone.add(net)
            waiting += design.gates[net].inputs if net in design.gates else ()
    return cone
