"""From a training set to its models: set rows aside, run the learners, choose, and refit."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from semsynth.anneal.budget import Budget, Monitor
from semsynth.base.errors import InputError, LimitError
from semsynth.learn.class_weights import Weights, weighted
from semsynth.learn.labelled_rows import labels, outputs_of, take
from semsynth.learn.learners.assembly import assembled, over_features
from semsynth.learn.learners.pool import CONSTANT, CandidateModel, Pool, SizePenalty, mixed_kind
from semsynth.learn.learners.portfolio import Portfolio
from semsynth.learn.pareto import pareto_front
from semsynth.learn.training_set import (
    GATE_PRICE,
    Model,
    ModelChoice,
    TrainingSet,
    accuracy,
)
from semsynth.netlist import Netlist
from semsynth.options import Options
from semsynth.spec import Table

VALIDATION_SHARE = 0.2
MIN_SPLIT_ROWS = 40  # with fewer, no row can be spared
# The work of --effort 1 grows with the square root of the rows and of the outputs, within bounds.
USUAL_WORK, USUAL_ROWS = 2e10, 10_000
WORK_BOUNDS = 4e9, 5e10
FIT_SHARE, REFIT_SHARE = 0.7, 0.4  # the most of the budget that each stage takes
MAX_FRONT = 40  # models, if each has several outputs


def learn_models(
    data: TrainingSet,
    options: Options,
    monitor: Monitor,
    *,
    max_size: int | None = None,
    gate_price: float | None = None,
    weights: Weights = None,
) -> ModelChoice:
    """The best model of at most `max_size` gates, and its rivals of other sizes.

    A larger model must gain `gate_price` percent of accuracy for each 1,000 gates.
    """
    num_labels = 1 if data.num_classes else data.train.num_outputs
    num_rows = data.train.num_rows + (data.validate.num_rows if data.validate else 0)
    work = np.clip(USUAL_WORK * math.sqrt(num_labels * num_rows / USUAL_ROWS), *WORK_BOUNDS)
    budget = Budget.of(
        work=options.effort * work,
        seconds=options.time,
        jobs=options.threads,
        chains=options.chains,
        monitor=monitor,
    )
    limit = math.inf if max_size is None else max_size
    if gate_price is None:
        gate_price = GATE_PRICE
    if options.method != "auto":
        if weights:
            raise InputError("--class-weight needs --method auto; leave one of them out")
        return _one_method(data, options, budget, limit)
    return _auto(data, options, budget, limit, gate_price / 100 / 1000, weights)


def _one_method(
    data: TrainingSet, options: Options, budget: Budget, max_size: float
) -> ModelChoice:
    from semsynth.learn.learners.papers import by_method

    found = by_method(over_features(data.train, data), data, options, budget)
    netlist = assembled([found], data, basis=options.basis)
    if netlist.size > max_size:
        raise LimitError(
            f"{options.method}'s model has {netlist.size:,} gates, more than --max-size allows; "
            "use --method auto, which trades accuracy for size"
        )
    validated = accuracy(netlist, data.validate) if data.validate else None
    model = Model(netlist, options.method, accuracy(netlist, data.train), validated)
    return ModelChoice(model, (model,))


def _auto(
    data: TrainingSet,
    options: Options,
    budget: Budget,
    max_size: float,
    gate_price: float,
    weights: Weights,
) -> ModelChoice:
    train, validate = _split(data, options.seed)

    def whole(parts: Sequence[Netlist]) -> Netlist:
        return assembled(parts, data, basis=options.basis)

    def model(parts: Sequence[CandidateModel]) -> Model:
        netlist = whole([part.netlist for part in parts])
        kind = mixed_kind(part.kind for part in parts)
        validated = accuracy(netlist, validate) if validate.num_rows else None
        return Model(netlist, kind, accuracy(netlist, data.train), validated, validate.num_rows)

    tables = [over_features(it, data) for it in (train, validate)]
    penalty = SizePenalty(lambda part: whole([part]).size, gate_price)
    portfolios = [
        Portfolio(*weighted(own, weights, options.seed), penalty, data, options)
        for own in _by_label(tables, data)
    ]
    spare = budget.left * REFIT_SHARE if options.time is None else math.inf
    for portfolio, part in _shares(portfolios, budget.part(FIT_SHARE if validate.num_rows else 1)):
        portfolio.run(part, max_size)

    steps = list(_upgrades(portfolios))
    limits = _limits(steps, max_size)
    chosen = {it: it.chosen(limits[index]) for index, it in enumerate(portfolios)}
    refitted = [
        portfolio.refitted(chosen[portfolio], part, limit)
        for (portfolio, part), limit in zip(
            _shares(portfolios, budget.part(at_most=spare)), limits, strict=True
        )
    ]
    best = replace(model(refitted), validate=model(list(chosen.values())).validate)
    stride = math.ceil(len(steps) / MAX_FRONT) if len(portfolios) > 1 else 1
    rivals = _front(
        [model(step) for step in [*steps[:-1:stride], steps[-1]]], best, is_weighted=bool(weights)
    )
    return ModelChoice(best, rivals, _notes(best, rivals[-1], max_size))


def _notes(chosen: Model, most_accurate: Model, max_size: float) -> tuple[str, ...]:
    if most_accurate.netlist.size > max_size:
        return ("A model that is larger than --max-size did better.",)
    if chosen.kind == CONSTANT and chosen.train < 1:
        return ("No model did clearly better than always giving the commonest answer.",)
    return ()


def _split(data: TrainingSet, seed: int) -> tuple[Table, Table]:
    """Training and validation rows. Each class gives up its share, rounded down."""
    table = data.train
    if data.validate is not None:
        return table, data.validate
    is_held = np.zeros(table.num_rows, np.bool_)
    if table.num_rows >= MIN_SPLIT_ROWS:
        rows = np.random.default_rng(seed).permutation(table.num_rows)
        classes = labels(table) if data.num_classes else np.zeros(table.num_rows)
        rows = rows[np.argsort(classes[rows], kind="stable")]
        ranks = np.arange(len(rows)) - np.searchsorted(classes[rows], classes[rows])
        is_held[rows] = (ranks + 1) % round(1 / VALIDATION_SHARE) == 0
    return take(table, np.flatnonzero(~is_held)), take(table, np.flatnonzero(is_held))


def _by_label(tables: list[Table], data: TrainingSet) -> Iterator[list[Table]]:
    """The tables for each thing to learn, with only the rows that say something about it."""
    outputs = list(range(data.train.num_outputs))
    for label in [outputs] if data.num_classes else [[it] for it in outputs]:
        narrowed = (outputs_of(table, label) for table in tables)
        yield [take(table, table.specified_rows()) for table in narrowed]


def _shares(portfolios: list[Portfolio], budget: Budget) -> Iterator[tuple[Portfolio, Budget]]:
    for done, portfolio in enumerate(portfolios):
        yield portfolio, budget.part(1 / (len(portfolios) - done))


def _upgrades(portfolios: list[Portfolio]) -> Iterator[list[CandidateModel]]:
    """A candidate for each label, from the smallest on. Gates go first where they do most good."""
    fronts = {portfolio.pool: portfolio.pool.front() for portfolio in portfolios}

    def gain(pool: Pool) -> float:
        now, *later = fronts[pool]
        slopes = ((pool.loss(now) - pool.loss(it)) / (it.size - now.size) for it in later)
        return max(slopes, default=0)

    while True:
        yield [remaining[0] for remaining in fronts.values()]
        if not gain(pool := max(fronts, key=gain)):
            return
        del fronts[pool][0]


def _limits(steps: list[list[CandidateModel]], max_size: float) -> list[float]:
    """Each label's share of the size limit."""
    sizes = np.array([[part.size for part in step] for step in steps])
    fitting = sizes[sizes.sum(axis=1) <= max_size][-1]
    return (fitting + (max_size - fitting.sum()) / len(fitting)).tolist()


def _front(models: list[Model], chosen: Model, *, is_weighted: bool) -> tuple[Model, ...]:
    """By size, the chosen model and those that beat every smaller one.

    With weights the pools have seen to that, and plain accuracy is no guide.
    """
    models = [chosen, *(it for it in models if it.netlist.size != chosen.netlist.size)]
    sizes = [it.netlist.size for it in models]
    errors = [1 - (it.train if it.validate is None else it.validate) for it in models]
    best = range(len(models)) if is_weighted else pareto_front(sizes, errors, gain=1)
    kept = sorted({0, *best}, key=sizes.__getitem__)
    return tuple(models[index] for index in kept)
