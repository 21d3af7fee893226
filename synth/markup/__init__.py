"""Tables and charts as HTML that needs no script and no network. It knows nothing of circuits."""

from semsynth.markup.blocks import Block, Chart, Grid, Series

__all__ = ["Block", "Chart", "Grid", "Series"]
