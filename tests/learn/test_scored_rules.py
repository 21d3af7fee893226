"""Scored rules, their teacher, and when they are preferred."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import seeds

from semsynth import CircuitClassifier
from semsynth.anneal.budget import Budget
from semsynth.base.bits import pack, unpack
from semsynth.learn.learners.blending import blended
from semsynth.learn.learners.boosting import BoostedRules
from semsynth.learn.learners.row_weights import RowWeights
from semsynth.learn.learners.rule_fitting import swept
from semsynth.learn.learners.rule_search import RuleSearch
from semsynth.learn.learners.rules import POINT, ScoredRules, features_of
from semsynth.learn.learners.teacher import Targets
from semsynth.netlist.simulate import simulate


def coins(num_features, num_rows, seed=0):
    return np.random.default_rng(seed).random((num_features, num_rows)) < 0.5


def fitted(inputs, classes, price, sweeps, gates=0):
    chances = (classes == np.unique(classes)[:, None]).astype(np.float32)
    targets, rng = Targets(pack(inputs), chances, len(classes)), np.random.default_rng(0)
    model, gates = ScoredRules.constant(chances.mean(axis=1)), np.zeros(len(inputs)) + gates
    for _ in range(sweeps):
        model = swept(model, targets, gates, price, Budget.of(work=1e12), rng)
    return model


def literals(model):
    return sorted(it for own in model.rules for rule in own for it in features_of(rule.formula))


@given(seeds, st.integers(2, 5), st.integers(0, 2))
def test_the_circuit_names_the_class_with_the_most_points(seed, num_classes, sweeps):
    inputs = coins(7, 150, seed)
    classes = 1 + (inputs[:3].sum(axis=0) + (inputs[5] & inputs[6])) % num_classes
    model, names = fitted(inputs, classes, 1e-3, sweeps), np.unique(classes)
    answers = [4, 2, 1] @ unpack(simulate(model.netlist(7, names, 3), pack(inputs)), 150)
    scores = model.scores(pack(inputs), 150)
    assert np.isin(answers, names).all()
    # Rounding the offsets to whole points can only turn a close call.
    slack = 1e-4 + POINT * (len(names) > 2)
    assert (scores[names.searchsorted(answers), range(150)] + slack >= scores.max(axis=0)).all()


def test_a_rule_of_ands_and_ors_is_found():
    x = coins(20, 2000)
    classes = (x[2] | ~x[7]) & x[11] & (x[4] | x[5])
    model = fitted(x, classes, 4e-3, 6)
    assert set(literals(model)) == {2, 4, 5, 7, 11} and len(model) <= 3
    assert (model.scores(pack(x), 2000).argmax(axis=0) == classes).all()


@pytest.mark.parametrize("cheap", [0, 1])
def test_of_two_features_that_tell_as_much_the_cheaper_is_tested(cheap):
    x = coins(3, 1000)
    x[1] = x[0]
    gates = np.where(np.arange(3) == cheap, 1, 9)
    assert set(literals(fitted(x, x[0] & x[2], 2e-3, 3, gates))) == {cheap, 2}


def test_a_higher_price_gives_fewer_literals():
    x = coins(12, 2000)
    classes = np.arange(12) @ x > 33
    dear, cheap = (len(literals(fitted(x, classes, price, 4))) for price in (5e-3, 2e-4))
    assert 0 < 2 * dear < cheap


@given(seeds, st.integers(1, 200), st.integers(4, 6))
def test_row_weights_are_summed_to_within_their_rounding(seed, num_rows, planes):
    rng = np.random.default_rng(seed)
    weights, (rows, *features) = rng.normal(size=num_rows), coins(4, num_rows, seed)
    sums = RowWeights(weights, planes, rng).by_literal(pack(np.array(features)), pack(rows))
    exact = [weights[rows & side].sum() for it in features for side in (it, ~it)]
    unit = np.abs(weights).max() / (2 ** (planes - 1) - 1.01)
    assert sums == pytest.approx(exact, abs=3 * unit * np.sqrt(num_rows))


@given(seeds, st.integers(1, 40), st.integers(0, 100))
def test_a_blend_takes_each_column_whole_from_a_given_row(seed, num_rows, count):
    given = coins(15, num_rows, seed)
    rows = blended(pack(given), num_rows, [9, 6], count, np.random.default_rng(seed))
    rows = unpack(rows, num_rows + count)
    assert (rows[:, :num_rows] == given).all()
    for column in slice(9), slice(9, 15):
        assert {*map(tuple, rows[column].T)} == {*map(tuple, given[column].T)}


def test_blends_are_new_but_stay_in_their_cluster():
    given = np.vstack([coins(1, 100).repeat(20, axis=0), coins(12, 100, 1)])
    rows = unpack(blended(pack(given), 100, [1] * 32, 500, np.random.default_rng(0)), 600)
    assert (rows[:20] == rows[0]).all()
    assert len({*map(tuple, rows.T)}) > 400


def boosted(inputs, classes, num_rules, work=1e12):
    model = BoostedRules(pack(inputs), np.array([~classes, classes]), np.random.default_rng(0))
    model.grow(num_rules, Budget.of(work=work))
    return model


def test_the_teacher_learns_the_chances():
    x, rng = coins(8, 4000), np.random.default_rng(1)
    truth = np.where(x[2] & ~x[7], 0.9, 0.3)
    chances = boosted(x, rng.random(4000) < truth, 15).chances(pack(x), 4000, 15)
    assert np.abs(chances[1] - truth).mean() < 0.04


def test_the_teachers_growth_ends_with_the_budget():
    x = coins(20, 100)
    assert 0 < len(boosted(x, x.sum(axis=0) % 2 == 0, 1000, work=1e7)) < 30


def many_weak_signs(seed):
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=2000)
    return np.rint(20 * rng.normal(size=(2000, 16)) * (1 + y[:, None])), y


def test_they_gain_where_many_weak_signs_add_up(monkeypatch):
    def fitted():
        return CircuitClassifier(effort=0.15).fit(*many_weak_signs(0))

    with_rules = fitted()
    monkeypatch.setattr(RuleSearch, "run", lambda *_: None)
    assert with_rules.circuit_.model.kind.endswith("scored rules")
    assert with_rules.score(*many_weak_signs(1)) > 0.02 + fitted().score(*many_weak_signs(1))


def test_they_keep_to_the_size_limit():
    classifier = CircuitClassifier(effort=0.05, max_size=150).fit(*many_weak_signs(0))
    assert 50 < classifier.circuit_.size <= 150


def test_a_crisp_rule_with_wrong_labels_stays_a_few_gates():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(1500, 12))
    y = (X[:, 0] & X[:, 1] | X[:, 2] & X[:, 3]) ^ (rng.random(1500) < 0.05)
    assert CircuitClassifier(effort=0.1).fit(X, y).circuit_.size == 3


def test_a_small_noisy_set_gets_a_small_circuit():
    rng = np.random.default_rng(0)
    X = rng.integers(64, size=(3600, 10))
    y = X[:, 0] + X[:, 1] + rng.normal(scale=40, size=3600) > 63
    classifier = CircuitClassifier(effort=0.3).fit(X[:600], y[:600])
    best = np.mean((X[600:, 0] + X[600:, 1] > 63) == y[600:])
    assert classifier.circuit_.size < 40 and classifier.score(X[600:], y[600:]) > best - 0.05
