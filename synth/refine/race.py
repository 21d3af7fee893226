"""Spends a budget on several starts, dropping the losers early."""

from collections.abc import Sequence

from semsynth.netlist import Netlist
from semsynth.refine.budget import SLICE_WORK, Budget
from semsynth.refine.chain import Chain
from semsynth.refine.checked import new_chain
from semsynth.refine.problem import Problem


def race(starts: Sequence[Netlist], problem: Problem, budget: Budget, *, seed: int = 0) -> Netlist:
    """The best circuit found: the least late, then the smallest. Every start must be right."""
    chains = [new_chain(start, problem, seed, index) for index, start in enumerate(starts)]
    while len(chains) > budget.lanes:
        _cool(chains, budget.part(0.1))
        chains = sorted(chains, key=lambda chain: chain.score)[
            : max(budget.lanes, len(chains) // 2)
        ]
    _cool(chains, budget)
    return min(chains, key=lambda chain: chain.score).best


def _cool(chains: list[Chain], budget: Budget) -> None:
    while budget.left > 1e4:
        work, temperature = (
            min(SLICE_WORK, budget.left / len(chains) / 4 + 1e5),
            0.25 * 0.4**budget.done,
        )
        budget.map(lambda chain: chain.run(work, temperature), chains, work * len(chains))
