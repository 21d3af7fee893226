"""The portfolio of learners for one label: a class number, or one output of a PLA."""

import math
from dataclasses import replace

import numpy as np

from semsynth.anneal.budget import Budget
from semsynth.learn.forms import find_forms
from semsynth.learn.labelled_rows import joined, outputs_of, take
from semsynth.learn.learners.attempts import AnnealingSearch
from semsynth.learn.learners.pool import CandidateModel, Origin, Pool, SizePenalty, mixed_kind
from semsynth.learn.learners.rule_search import RuleSearch
from semsynth.learn.learners.trees import grow_tree
from semsynth.learn.learners.votes import Ensemble, Vote
from semsynth.learn.training_set import TrainingSet
from semsynth.netlist import Builder
from semsynth.options import Options
from semsynth.spec import Table

MAX_SPLITS = 256  # of a plain tree, and four more for each class
# Each stage's share of the budget that is left.
FIRST_SHARE, RULE_SHARE, VOTE_SHARE, FINAL_SHARE, FRONT_SHARE = 0.15, 0.75, 0.8, 0.92, 0.5
PATIENCE = 0.3  # of the budget: so much work without progress ends a search that is not timed
CONVINCING_ROWS = 500  # for validation: on fewer, a form may win by chance
NEGLIGIBLE = 0.02  # of the best tree's misses
MAX_VOTERS = 255  # for each class
TRIED_VOTERS = 7  # so many are always tried, and more only while they are nearly the best
NEARLY = 1.5  # times the best candidate's misses
FEW_MISSES = 8  # so small a lead may yet fall to annealing, however few the leader has
VOTE_MARGIN = 0.93  # of the size limit, as voters vary in size
REGULARISATIONS = 1.0, 0.7, 0.5, 0.35, 0.25, 0.18, 0.12
# A handful of rows is more likely a specification than a sample.
UNVALIDATED_REGULARISATION = 0.3


class Portfolio:
    """The tables are over the features."""

    def __init__(
        self,
        train: Table,
        validate: Table,
        penalty: SizePenalty,
        data: TrainingSet,
        options: Options,
    ) -> None:
        self.pool = Pool(
            train, validate, penalty, 1 if validate.num_rows else UNVALIDATED_REGULARISATION
        )
        self._words, self._options = data.words, options
        self._rules = RuleSearch(self.pool, data, options.seed)
        self._rng = np.random.default_rng(options.seed)
        self._ensembles: dict[CandidateModel, Ensemble] = {}

    def run(self, budget: Budget, max_size: float) -> None:
        """Fill the pool. It always gets a constant, which is within any limit."""
        pool, monitor = self.pool, budget.monitor
        monitor.stage = "Growing trees"
        self._grow_trees(budget)
        if len(self.pool.classes) < 2 or not self._options.effort:
            return
        monitor.stage = "Looking for known forms"
        self._find_forms(budget.part(0.5), max_size)
        if self._is_settled(max_size):
            return
        search, patience = self._search(pool, max_size), self._patience(budget)
        monitor.stage = "Annealing"
        search.run(budget.part(FIRST_SHARE), patience)
        monitor.stage = "Boosting"
        if pool.choose(pool.within(max_size)).errors:
            self._rules.run(budget.part(RULE_SHARE), max_size)
        self._boost(budget.part(VOTE_SHARE), max_size)
        monitor.stage = "Annealing"
        rival, chosen = pool.choose(pool.of(Origin.FREE)), self.chosen(max_size)
        if (
            chosen.origin not in (Origin.VOTE, Origin.RULES)
            or rival.misses <= NEARLY * chosen.misses + FEW_MISSES
        ):
            search.run(budget.part(FINAL_SHARE), patience)
        search.fill_front(budget.part(FRONT_SHARE))

    def chosen(self, max_size: float) -> CandidateModel:
        others = [it for it in self.pool.within(max_size) if it.origin is not Origin.RULES]
        return self._rules.rather_than(self.pool.choose(others), max_size)

    def refitted(self, chosen: CandidateModel, budget: Budget, max_size: float) -> CandidateModel:
        """The chosen candidate after it has learnt from the validation rows too.

        Its `missed` stays as it was: those rows can no longer judge it.
        """
        old = self.pool
        rival = old.choose([it for it in old.of(Origin.FREE) if it.size <= max_size])
        is_form = chosen.origin is Origin.FORM and old.validate.num_rows >= CONVINCING_ROWS
        if not (old.validate.num_rows and budget.left) or (
            is_form and rival.is_clearly_worse(chosen)
        ):
            return chosen
        budget.monitor.stage = "Refitting on all rows"
        rows = joined(old.train, old.validate)
        pool = Pool(rows, take(rows, np.arange(0)), old.penalty, self._regularisation(chosen))
        if chosen.origin is Origin.RULES:
            better = self._rules.refitted(chosen, pool, budget, max_size)
        elif chosen.origin is Origin.VOTE:
            vote, ensemble = self._vote(rows), self._ensembles[chosen]
            for _ in range(2):
                ensemble = vote.trained(ensemble, len(ensemble), budget)
            better = pool.add(vote.netlist(ensemble), chosen.kind, Origin.VOTE)
        else:
            for start in chosen, rival:
                pool.add(start.netlist, start.kind, start.origin)
            self._search(pool, max_size).run(budget, self._patience(budget))
            price = old.penalty.gate_price * rows.num_rows
            better = pool.shortest(
                it
                for it in pool.within(max_size)
                if it.size <= chosen.size
                or chosen.errors - it.errors >= price * (it.size - chosen.size)
            )
        return replace(better, missed=chosen.missed) if better.size <= max_size else chosen

    def _is_settled(self, max_size: float) -> bool:
        """Whether a form leaves next to nothing of the errors that trees make."""
        pool = self.pool
        negligible = NEGLIGIBLE * min(tree.misses for tree in pool.of(Origin.FREE))
        is_nearly_exact = any(
            form.errors <= negligible for form in pool.of(Origin.FORM) if form.size <= max_size
        )
        return is_nearly_exact and pool.validate.num_rows >= CONVINCING_ROWS

    def _grow_trees(self, budget: Budget) -> None:
        splits = 0
        while splits <= MAX_SPLITS + 4 * len(self.pool.classes):
            tree = grow_tree(self.pool.train, splits, self._rng)
            added = self.pool.add(tree, "decision tree")
            if added.errors == added.misses or budget.is_over():
                return
            splits = max(splits + 1, 2 * splits)

    def _find_forms(self, budget: Budget, max_size: float) -> None:
        """Each label bit may have a form. Where it has none, it is taken from the best tree."""
        pool, options = self.pool, self._options
        tree = pool.choose(pool.candidates)
        found = [
            list(
                find_forms(
                    outputs_of(pool.train, [bit]),
                    words=self._words,
                    basis=options.basis,
                    seed=options.seed,
                    max_size=None if max_size == math.inf else int(max_size),
                    should_stop=budget.is_over,
                )
            )
            for bit in range(pool.train.num_outputs)
        ]
        for rank in range(max(map(len, found))):
            builder, kinds = Builder(pool.train.num_inputs), []
            outputs = builder.include(tree.netlist)
            for bit, forms in enumerate(found):
                kind, form = forms[min(rank, len(forms) - 1)] if forms else (tree.kind, None)
                kinds.append(kind)
                if form is not None:
                    (outputs[bit],) = builder.include(form)
            origin = Origin.FORM if all(found) else Origin.FREE
            pool.add(builder.finish(outputs), mixed_kind(kinds), origin)

    def _boost(self, budget: Budget, max_size: float) -> None:
        """Double the voters while that pays, and while the limits allow."""
        pool, vote = self.pool, self._vote(self.pool.train)
        ensemble: Ensemble = []
        votes: list[CandidateModel] = []
        size = 3
        while len(ensemble) < size <= MAX_VOTERS and vote.work(ensemble, size) <= budget.left:
            best = pool.choose(pool.within(max_size))
            if not best.misses or (
                len(ensemble) >= TRIED_VOTERS and not self._may_win(votes, best)
            ):
                return
            ensemble = vote.trained(ensemble, size, budget)
            if len(ensemble) < size:
                return
            added = pool.add(vote.netlist(ensemble), f"vote of {size} small circuits", Origin.VOTE)
            self._ensembles[added] = ensemble
            votes.append(added)
            fitting = VOTE_MARGIN * max_size * size / max(1, added.size)
            size = int(min(2 * size + 1, fitting) - 1) | 1

    def _may_win(self, votes: list[CandidateModel], best: CandidateModel) -> bool:
        """Whether the last two doublings gained enough, and two more like them would catch up."""
        earlier, last = votes[-3:][0], votes[-1]
        gain = earlier.misses / max(1, last.misses)
        return earlier.is_clearly_worse(last) and last.misses <= NEARLY * gain * best.misses

    def _regularisation(self, chosen: CandidateModel) -> float:
        """The most that gates can count for, if the shortest description is to be this accurate."""
        free = [chosen, *self.pool.of(Origin.FREE)]
        enough = (
            it for it in REGULARISATIONS if self.pool.shortest(free, it).errors <= chosen.errors
        )
        return next(enough, REGULARISATIONS[-1])

    def _patience(self, budget: Budget) -> float:
        return budget.left * (PATIENCE if self._options.time is None else 1)

    def _search(self, pool: Pool, max_size: float) -> AnnealingSearch:
        return AnnealingSearch(pool, self._options.basis, max_size, self._rng)

    def _vote(self, table: Table) -> Vote:
        return Vote(table, self.pool.classes, self._options.basis, self._rng)
