"""What a circuit must do, and one reader per format."""

from semsynth.spec.spec import Cell, Spec, bus
from semsynth.spec.table import Table

__all__ = ["Cell", "Spec", "Table", "bus"]
