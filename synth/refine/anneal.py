"""Annealing of one circuit on one thread."""

import numpy as np

from semsynth.netlist import Netlist
from semsynth.refine.checked import new_chain
from semsynth.refine.problem import Problem


def anneal(start: Netlist, problem: Problem, *, work: float, seed: int = 0) -> Netlist:
    """The best circuit met in `work` (about nanoseconds) of cooling from a right `start`."""
    chain = new_chain(start, problem, seed)
    temperatures = np.geomspace(0.25, 0.1, 16)
    for temperature in temperatures:
        chain.run(work / len(temperatures), temperature)
    return chain.best
