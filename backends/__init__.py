"""One writer per format, and the Yosys proof."""
