"""Rebuilds the multiplexers of whole words, with new control signals that all their bits share.

No move of the annealer finds these, as a new control signal costs a LUT, and pays only once many
bits have changed. After Metzgen and Nancekievill, "Multiplexer restructuring for FPGA
implementation cost reduction", DAC 2005.
"""
