"""Turns a truth table into a small, proven circuit."""
