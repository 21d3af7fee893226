"""Circuits: their form, how to build one, and how to simulate one."""

from semsynth.netlist.builder import Builder
from semsynth.netlist.netlist import AND, FALSE, TRUE, XOR, Netlist

__all__ = ["AND", "FALSE", "TRUE", "XOR", "Builder", "Netlist"]
