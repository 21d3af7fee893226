"""Circuits that are learnt from examples, and meant to be right on rows that they have not seen."""
