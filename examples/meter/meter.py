"""A one-digit voltmeter: a learned module reads seven comparators, and a decoder shows the level.

In this folder:

    semsynth learn samples.csv --name quantiser --effort 0.2 -o quantiser.py
    python meter.py
"""

from pathlib import Path

from amaranth.hdl import Cat, Module
from amaranth.lib.wiring import Component, In, Out
from amaranth.sim import Simulator
from quantiser import quantiser

import semsynth

NUM_TAPS = 7
DISPLAY = semsynth.read(Path(__file__).parents[1] / "seven_segment.pla")


class Meter(Component):
    taps: In(NUM_TAPS)  # the lowest threshold is bit 0
    segments: Out(7)  # a is bit 0

    def elaborate(self, platform):
        m = Module()
        m.submodules.quantiser = learned = quantiser()
        m.submodules.decoder = decoder = semsynth.Synthesized(DISPLAY)
        for index, tap in enumerate(self.taps, 1):
            m.d.comb += getattr(learned, f"tap{index}").eq(tap)
        m.d.comb += decoder.digit.eq(learned.level)
        m.d.sync += self.segments.eq(Cat(getattr(decoder, name) for name in "abcdefg"))
        return m


def ramp():
    """The lit segments at each level of a rising voltage."""
    meter, shown = Meter(), []

    async def testbench(ctx):
        for level in range(NUM_TAPS + 1):
            ctx.set(meter.taps, (1 << level) - 1)
            await ctx.tick()
            lit = ctx.get(meter.segments)
            shown.append("".join(name for bit, name in enumerate("abcdefg") if lit >> bit & 1))

    simulator = Simulator(meter)
    simulator.add_clock(1e-6)
    simulator.add_testbench(testbench)
    simulator.run()
    return shown


if __name__ == "__main__":
    for level, segments in enumerate(ramp()):
        print(f"level {level} lights {segments}")
