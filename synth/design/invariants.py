"""Finds the codes that a register never holds, by following its next state from its first.

Each word is taken alone, with all other state and every input free, so the set found is inductive.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby

from semsynth.backends.proof.designs.equivalence import Invariant
from semsynth.backends.yosys.primitives import Register
from semsynth.backends.yosys.synthesis import Synthesised, word_of
from semsynth.backends.yosys.wiring import Wiring
from semsynth.base.errors import InputError
from semsynth.design.logic import GateLogic
from semsynth.logic.enumeration import enumerating, spelt
from semsynth.netlist import TRUE, Netlist
from semsynth.netlist.basis import AIG

MAX_BITS, MAX_CODES = 32, 64
MAX_LISTED_BITS = 10

Reset = tuple[str, int]  # an input port, and the value at which it is active


def named_reset(text: str | None, design: Wiring) -> Reset | None:
    """What `--reset PORT` or `--reset PORT=0` says."""
    if text is None:
        return None
    name, _, level = text.partition("=")
    ports = design.module["ports"].items()
    inputs = [name for name, it in ports if it["direction"] == "input" and len(it["bits"]) == 1]
    if name not in inputs or level not in ("", "0", "1"):
        raise InputError(
            f"--reset is {text!r}; give PORT, or PORT=0 if it is active low, where PORT is one of "
            + ", ".join(inputs)
        )
    return name, int(level or 1)


def find_invariants(given: Synthesised, reset: Reset | None) -> Iterator[Invariant]:
    design, logic = given.reference, Transitions(given.reference)
    spared = given.initialised.union(design.boxes.keys() - design.registers.keys())
    for _, group in groupby(sorted(design.registers, key=word_of), word_of):
        names = tuple(group)
        word = [design.registers[name] for name in names]
        is_initialised = given.initialised.issuperset(names)
        is_whole = given.mapped.registers.keys() >= {*names}
        is_alike = len({(it.clock, it.clear) for it in word}) == 1
        if (is_initialised or reset) and is_whole and is_alike and 2 <= len(word) <= MAX_BITS:
            start = None if is_initialised else reset
            if codes := _reachable(logic.of(word, start), word, start):
                yield Invariant(names, frozenset(codes), start, spared if start else frozenset())


def _reachable(circuit: Netlist, word: Sequence[Register], reset: Reset | None) -> set[int] | None:
    limit = min(MAX_CODES, (1 << len(word)) - 1)
    with enumerating(circuit) as solver:
        is_reset, *bits = solver.outputs
        state, following = bits[: len(word)], bits[len(word) :]
        initial = sum((it.initial == "1") << place for place, it in enumerate(word))
        codes = solver.codes(following, [is_reset], limit) if reset else {initial}
        done = set[int]()
        while codes and (waiting := codes - done):
            done.add(code := min(waiting))
            codes = solver.codes(following, spelt(state, code), limit, codes)
    return codes


def may_recover(design: Wiring, names: Sequence[str]) -> bool:
    """Whether a state machine has a code that it always leaves, as a `default` may make it do."""
    if len(names) > MAX_LISTED_BITS:
        return True
    with enumerating(Transitions(design).of([design.registers[it] for it in names])) as solver:
        return len(
            solver.codes(solver.outputs[-len(names) :], [], 1 << len(names)) or ()
        ) < 1 << len(names)


class Transitions(GateLogic):
    def __init__(self, design: Wiring) -> None:
        gates = {net: gate for net, gate in design.gates.items() if gate.table is not None}
        super().__init__(gates, [*dict.fromkeys(pin.net for pin in design.sources)], AIG)
        self._design = design

    def of(self, word: Sequence[Register], reset: Reset | None = None) -> Netlist:
        """Its outputs are whether the reset is active, the word, and the word's next value."""
        ports = self._design.module["ports"]
        outputs = [self.is_active((ports[reset[0]]["bits"][0], reset[1])) if reset else TRUE]
        outputs += [self.literal(it.output) for it in word] + [*map(self._next, word)]
        return self.builder.finish(outputs)

    def _next(self, register: Register) -> int:
        mux, value = self.builder.mux, register.reset_value
        enable, reset = self.is_active(register.enable), self.is_active(register.reset)
        if register.reset_needs_enable:
            reset = self.builder.and_(reset, enable)
        state = mux(enable, self.literal(register.data), self.literal(register.output))
        return mux(self.builder.or_(reset, self.is_active(register.clear)), value, state)
