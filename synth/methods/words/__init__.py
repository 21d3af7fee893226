"""Starts for tables that compute on numbers: counts, arithmetic and weighted sums.

A word is a list of literals with the least significant bit first.
"""
