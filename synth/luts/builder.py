"""Builds LUT netlists from literals, dropping idle pins and sharing equal LUTs."""

from collections.abc import Iterable, Sequence

import numpy as np

from semsynth.luts.muxes import cofactors, num_tiers, select_pin, support
from semsynth.netlist import FALSE, TRUE, Netlist
from semsynth.netlist.truth import MUX, NOT, all_ones, composed, depends_on, pin_tables

Lut = tuple[tuple[int, ...], int]  # pins and table


class LutBuilder:
    """A growing circuit. `literal ^ 1` inverts; `finish` moves all inversions into the tables.

    A LUT of more than `num_pins` pins ends as a tree of multiplexers over LUTs of its own, which
    is the form that a device's wide multiplexers take.
    """

    def __init__(self, num_inputs: int, num_pins: int) -> None:
        self.inputs = [2 * (1 + index) for index in range(num_inputs)]
        self.num_pins = num_pins
        self._literals: dict[Lut, int] = {}
        self._luts: dict[int, Lut] = {}  # by literal, in topological order
        self._tiers: dict[Lut, int] = {}  # of multiplexers, for either polarity of a wide LUT

    def lut(self, pins: Sequence[int], table: int) -> int:
        sources = sorted({pin & ~1 for pin in pins} - {FALSE})
        ones = all_ones(len(sources))
        known = dict(zip(sources, pin_tables(len(sources)), strict=True)) | {FALSE: 0}
        table = composed(table, tuple(known[pin & ~1] ^ ones * (pin & 1) for pin in pins), ones)
        needed = [
            source if depends_on(table, pin, len(sources)) else FALSE
            for pin, source in enumerate(sources)
        ]
        if needed != sources:
            return self.lut(needed, table)
        inverted = table & 1
        if len(sources) < 2:
            return max(sources, default=FALSE) ^ inverted
        lut = tuple(sources), table ^ ones * inverted
        literal = self._literals.setdefault(lut, 2 * (1 + len(self.inputs) + len(self._luts)))
        self._luts[literal] = lut
        if len(sources) > self.num_pins:
            tiers = num_tiers(table, len(sources), self.num_pins)
            self._tiers[lut[0], table] = self._tiers[lut[0], table ^ ones] = tiers
        return literal ^ inverted

    def include(self, netlist: Netlist) -> list[int]:
        """Copy a netlist in, and return its outputs."""
        copies = [FALSE, *self.inputs]
        for pins, table in zip(netlist.fanins.tolist(), netlist.tables.tolist(), strict=True):
            copies.append(self.lut([copies[pin >> 1] ^ pin & 1 for pin in pins], table))
        return [copies[literal >> 1] ^ literal & 1 for literal in netlist.outputs.tolist()]

    def cost(self, outputs: Iterable[int]) -> int:
        """How many LUTs `outputs` need if wide multiplexers are free."""
        luts = self._needed(set(outputs)).values()
        return sum(1 << self._tiers.get(lut, 0) for lut in luts)

    def finish(self, outputs: Sequence[int]) -> Netlist:
        """The netlist that `outputs` need, in which no pin and no output is inverted."""
        fanins: list[list[int]] = []
        tables: list[int] = []

        def place_tree(pins: Sequence[int], table: int, tiers: int) -> int:
            if not tiers:
                used = support(table, len(pins)) or [0]
                own = dict(zip(used, pin_tables(len(used)), strict=True))
                operands = tuple(own.get(pin, 0) for pin in range(len(pins)))
                return place(
                    [pins[pin] for pin in used], composed(table, operands, all_ones(len(used)))
                )
            select = select_pin(table, len(pins), self.num_pins, tiers)
            assert select is not None
            data = [
                place_tree(pins, part, tiers - 1) for part in cofactors(table, select, len(pins))
            ]
            return place([*data, pins[select]], MUX)

        def place(pins: Sequence[int], table: int) -> int:
            ones = all_ones(len(pins))
            own = zip(pin_tables(len(pins)), pins, strict=True)
            tables.append(
                composed(table, tuple(rows ^ ones * (pin & 1) for rows, pin in own), ones)
            )
            fanins.append([pin & ~1 for pin in pins] + [FALSE] * (self.num_pins - len(pins)))
            return 2 * (len(self.inputs) + len(tables))

        placed = {literal: literal for literal in (FALSE, TRUE, *self.inputs)}
        for literal, (pins, table) in self._needed(set(outputs)).items():
            copies, tiers = [placed[pin] for pin in pins], self._tiers.get((pins, table))
            placed[literal] = place_tree(copies, table, tiers) if tiers else place(copies, table)
            placed.setdefault(literal ^ 1, placed[literal] ^ 1)
        return Netlist(
            len(self.inputs),
            np.array(fanins, np.int32).reshape(-1, self.num_pins),
            np.array(tables, np.uint64),
            np.array([placed[literal] for literal in outputs], np.int32),
        )

    def _needed(self, outputs: set[int]) -> dict[int, Lut]:
        """The LUTs to place, by literal. A second polarity is a copy, or a tree's inverter."""
        reached = {literal & ~1 for literal in outputs}
        needed: dict[int, Lut] = {}
        for literal, (pins, table) in reversed(self._luts.items()):
            if literal in reached:
                reached.update(pins)
                polarities = sorted(outputs & {literal, literal ^ 1}) or [literal]
                if len(polarities) == 2 and len(pins) > self.num_pins:
                    needed[polarities.pop()] = (literal,), NOT
                for wanted in polarities:
                    needed[wanted] = pins, table ^ all_ones(len(pins)) * (wanted & 1)
        for literal in self.inputs:
            if literal ^ 1 in outputs:
                needed[literal ^ 1] = (literal,), NOT
        return dict(reversed(needed.items()))


def tidied(netlist: Netlist) -> Netlist:
    """The same LUTs as a device takes them: no inverted literals, idle pins or duplicates."""
    builder = LutBuilder(netlist.num_inputs, netlist.num_pins)
    return builder.finish(builder.include(netlist))
