"""Sums of products: cube algebra, two-level minimisation and factoring."""

from semsynth.methods.covers.starts import cover_starts

__all__ = ["cover_starts"]
