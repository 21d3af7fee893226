"""From a table to a bitstream: a glow that circles the four red LEDs of a Lattice iCEstick.

python examples/ice40/breathe.py    # needs yosys, nextpnr-ice40 and icepack
iceprog build/top.bin
"""

from pathlib import Path

from amaranth.build import Clock, Pins, Resource
from amaranth.hdl import Elaboratable, Module, Signal
from amaranth.lib import io
from amaranth.vendor import SiliconBluePlatform

import semsynth

LED_PINS = ("99", "98", "97", "96")


class ICEStick(SiliconBluePlatform):
    device, package, default_clk = "iCE40HX1K", "TQ144", "clock"
    resources = (
        Resource("clock", 0, Pins("21", dir="i"), Clock(12e6)),
        *(Resource("led", index, Pins(pin, dir="o")) for index, pin in enumerate(LED_PINS)),
    )
    connectors = ()


class Breathe(Elaboratable):
    """The LEDs take turns at one table, each a quarter of a breath after the last."""

    def __init__(self, table):
        self.table = table

    def elaborate(self, platform):
        m = Module()
        m.submodules.table = table = self.table
        time = Signal(25)  # wraps after 2.8 s
        turn, ramp, phase = time[:2], time[2:10], time[-8:]
        m.d.sync += time.eq(time + 1)
        m.d.comb += table.x.eq(phase + (turn << 6))
        for index in range(len(LED_PINS)):
            m.submodules += (led := io.FFBuffer("o", platform.request("led", index, dir="-")))
            with m.If(turn == index):
                m.d.sync += led.o.eq(ramp < table.y)
        return m


def build(result, folder):
    # Older versions of nextpnr refuse the notes that Yosys leaves where it flattens a module.
    design = Breathe(result.component())
    return ICEStick().build(design, build_dir=folder, script_after_synth="delete t:$scopeinfo")


if __name__ == "__main__":
    spec = semsynth.read(Path(__file__).with_name("breath.hex"))
    result = semsynth.synthesize(spec, device="ice40")
    print(f"The table takes {result.size} LUTs in {result.depth} levels.")
    build(result, "build")
    print("The bitstream is build/top.bin, and nextpnr's report is build/top.tim.")
