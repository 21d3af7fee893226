"""Espresso, DNF and CNF sizes, to set beside ours."""
