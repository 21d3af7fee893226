"""Spec to Netlist: one module per method."""
