"""Whole designs in the cells of a Liberty file, with their area and their clock periods."""
