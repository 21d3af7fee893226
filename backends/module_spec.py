"""A combinational module as a spec: its ports, and its function as the proof reads it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from semsynth.backends.proof.cells.ternary import Value
from semsynth.backends.proof.circuit import Circuit
from semsynth.backends.yosys.module import Module
from semsynth.backends.yosys.sources import NetlistSource
from semsynth.base.bits import Words, all_rows, pack
from semsynth.base.errors import LimitError
from semsynth.base.stopping import checkpoint
from semsynth.spec import Spec, Table
from semsynth.spec.limits import MAX_CELLS
from semsynth.spec.spec import MAX_LISTED_INPUTS, MAX_NARROW_INPUTS

SLICE_WORDS = 1 << 23  # of all nodes together, in one pass of the simulation


@dataclass(frozen=True, eq=False, kw_only=True)
class ModuleSpec(Spec):
    """It has no rows. `results` are its outputs in `circuit`, and are don't-care where `x`."""

    origin: NetlistSource
    circuit: Circuit
    results: Sequence[Value]
    word_level: Module | None = None  # its cells, if any of them is arithmetic or a shift

    @property
    def sources(self) -> Sequence[str]:
        return self.files[: len(self.origin.netlists)]

    @property
    def files(self) -> Sequence[str]:
        return self.origin.paths

    @property
    def is_wide(self) -> bool:
        return self.num_inputs > MAX_NARROW_INPUTS or not self.can_be_listed

    @property
    def can_be_listed(self) -> bool:
        cells = self.num_inputs + self.num_outputs << self.num_inputs
        return self.num_inputs <= MAX_LISTED_INPUTS and cells <= MAX_CELLS

    @cached_property
    def table(self) -> Table:
        if not self.can_be_listed:
            raise LimitError(
                f"{self.source}: a module of {self.num_inputs:,} inputs and {self.num_outputs:,} "
                f"outputs is too large to list as a table (the limits are {MAX_LISTED_INPUTS} "
                f"inputs and {MAX_CELLS:,} cells); only the main job with --method auto takes it"
            )
        return self.on_rows(pack(all_rows(self.num_inputs)), 1 << self.num_inputs)

    @cached_property
    def listed(self) -> Spec:
        """The same function as a row for each input value."""
        rows = Spec.from_table(self.table)
        plain = Spec(**{field.name: getattr(self, field.name) for field in fields(Spec)})
        return replace(plain, cubes=rows.cubes, values=rows.values)

    def on_rows(self, inputs: Words, num_rows: int) -> Table:
        """What it asks for on some input values, which are [port, word]."""
        on, off = np.zeros((2, self.num_outputs, inputs.shape[1]), np.uint64)
        step = max(1, SLICE_WORDS // self.circuit.num_nodes)
        for start in range(0, inputs.shape[1], step):
            checkpoint()
            part = slice(start, start + step)
            masks = [int.from_bytes(words.tobytes(), "little") for words in inputs[:, part]]
            size = inputs[0, part].nbytes
            values = self.circuit.simulate(masks, (1 << 8 * size) - 1)
            for output, (certain, possible) in enumerate(self.results):
                for words, literal in ((on, certain), (off, possible ^ 1)):
                    words[output, part] = np.frombuffer(
                        values[literal].to_bytes(size, "little"), "<u8"
                    )
        rows = pack(np.ones(num_rows, np.bool_))
        return Table(inputs, on & rows, (on | off) & rows, num_rows)

    def sampled(self, num_rows: int) -> Table:
        """What it asks for on random input values, which run from nearly all 0s to all 1s."""
        rng = np.random.default_rng(0)
        share = np.where(np.arange(num_rows) % 2, rng.random(num_rows), 0.5)
        bits = [rng.random(num_rows) < share for _ in self.inputs]
        return self.on_rows(pack(np.array(bits)), num_rows)

    def copied_into(self, circuit: Circuit) -> list[Value]:
        """Its outputs in a circuit whose first inputs are its own."""
        copy = circuit.include(self.circuit, circuit.inputs[: len(self.circuit.inputs)])
        return [(copy[certain], copy[possible]) for certain, possible in self.results]
