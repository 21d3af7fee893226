"""Counts what a design is made of, and which of its modules the logic works for."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from semsynth.backends.yosys.module import Net
from semsynth.backends.yosys.primitives import CARRY, LUT
from semsynth.backends.yosys.synthesis import word_of
from semsynth.backends.yosys.wiring import Wiring
from semsynth.base.text import counted
from semsynth.design import timing

_SETTABLE = "$_DFFSR", "$_ALDFF"  # flip-flops that are more than a `Register` can describe


@dataclass(frozen=True)
class Census:
    """`size` is in LUTs or two-input gates. `depths` has each clock's longest path."""

    size: int
    flip_flops: int
    rams: int
    carries: int
    depths: dict[str, int]

    @classmethod
    def of(cls, design: Wiring) -> "Census":
        carries = {gate.cell for gate in design.gates.values() if gate.kind == CARRY}
        rams = sum(box.is_memory for box in design.boxes.values())
        flip_flops = sum(
            bool(box.register) or design.cells[name]["type"].startswith(_SETTABLE)
            for name, box in design.boxes.items()
        )
        parts = [cls.of(part) for part in design.submodules]
        return cls(
            size_of(design),
            flip_flops + sum(it.flip_flops for it in parts),
            rams + sum(it.rams for it in parts),
            len(carries) + sum(it.carries for it in parts),
            timing.depths(design),
        )

    @property
    def depth(self) -> int:
        return max(self.depths.values(), default=0)

    @property
    def cost(self) -> float:
        """What is minimised."""
        return self.size

    @property
    def limits(self) -> Mapping[str, float]:
        """What must not grow, by clock."""
        return self.depths

    def cost_text(self, unit: str) -> str:
        return counted(self.size, unit)

    def described(self, unit: str) -> str:
        counts = [counted(self.size, unit), counted(self.flip_flops, "flip-flop")]
        counts += [counted(self.carries, "carry cell")] * bool(self.carries)
        return ", ".join([*counts, counted(self.rams, "RAM"), counted(self.depth, "level")])


def size_of(design: Wiring) -> int:
    own = sum(gate.kind == LUT for gate in design.gates.values())
    return own + sum(map(size_of, design.submodules))


def sizes_by_module(design: Wiring) -> Counter[str]:
    """Each LUT is shared out among the instances whose boxes it feeds. The top is its own name."""
    readers = defaultdict[Net, Counter[str]](Counter)
    for pin in design.sinks:
        readers[pin.net][word_of(pin.cell).rpartition(".")[0] or design.name] += 1
    sizes = Counter[str]()
    for net, gate in reversed(design.gates.items()):
        total = readers[net].total()
        shares = {name: it / total for name, it in readers.pop(net).items()}
        for counter in [readers[it] for it in gate.inputs] + [sizes] * (gate.kind == LUT):
            counter.update(shares)
    return sizes
