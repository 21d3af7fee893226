"""From samples of a curve to a table: fit basis functions to them, and round to fixed point."""
