import math
import operator

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import seeds, truth_strings

from semsynth.bits import all_rows, pack, unpack
from semsynth.learn.forms import find_forms
from semsynth.learn.forms.operations import OPERATIONS
from semsynth.learn.forms.thresholds import best_bound, reaches
from semsynth.netlist import AND, Builder
from semsynth.netlist.simulate import simulate
from semsynth.spec import Table

NUM_TRAIN = 3000


def number(bits):
    """Python integers, from bits with the most significant first."""
    return sum(bit.astype(object) << place for place, bit in enumerate(bits[::-1]))


def signed(bits):
    return number(bits) - (number(bits[:1]) << len(bits))


def unit(bits):
    return number(bits).astype(float) / 2 ** len(bits)


def learn(function, num_columns, *, noise=0.05, shuffled=False, seed=0, **options):
    """The kind, accuracy on fresh clean rows and circuit of each form."""
    rng = np.random.default_rng(seed)
    bits = rng.random((num_columns, 2 * NUM_TRAIN)) < 0.5
    labels = function(bits).astype(bool)
    bits = rng.permutation(bits) if shuffled else bits
    noisy = labels[:NUM_TRAIN] ^ (rng.random(NUM_TRAIN) < noise)
    train = Table.from_bits(noisy[None], inputs=bits[:, :NUM_TRAIN])
    found = []
    for kind, circuit in find_forms(train, **options):
        answers = unpack(simulate(circuit, pack(bits[:, NUM_TRAIN:])), NUM_TRAIN)[0]
        found.append((kind, (answers == labels[NUM_TRAIN:]).mean(), circuit))
    return found


@np.vectorize
def remainder(a, b):
    return a % b if b else a


def radius(x):
    return np.hypot(unit(x[:9]) - 0.45, unit(x[9:18]) - 0.55)


IN_ANY_ORDER = {
    "parity": (lambda x: x[:13].sum(0) % 2 == 0, 1),
    "multiplexer": (lambda x: np.choose(number(x[:4]).astype(int), x[4:20]), 1),
    "counter": (lambda x: np.isin(x[:7].sum(0) + (~x[7:12]).sum(0), [5, 6, 9]), 0.999),
    "remainder": (lambda x: number(x[:14]) % 5 == 2, 1),
    "threshold": (lambda x: np.array([5, -4, 3, 3, -2, 2, 1, 1, 1, -6]) @ x[:10] > 1, 1),
    "half-plane": (lambda x: 0.83 * unit(x[:10]) + unit(x[10:20]) > 0.9, 0.985),
    "conic": (lambda x: radius(x) < 0.35, 0.985),
    "two conics": (lambda x: abs(radius(x) - 0.3) < 0.1, 0.975),
    "polygon": (lambda x: abs(unit(x[:8]) - 0.5) + abs(unit(x[8:16]) - 0.4) > 0.4, 0.975),
    "smooth shape": (lambda x: unit(x[:8]) > 0.5 + 0.3 * np.sin(11 * unit(x[8:16])), 0.97),
    "two counts": (lambda x: (x[:9].sum(0) > 3) & (x[9:20].sum(0) > 4), 0.99),
    "carried": (lambda x: number(x[:10]) + number(x[10:20]) >> 8 & 1, 0.985),
    "toggled": (lambda x: x[:8].sum(0) % 2 ^ x[9] & x[10], 1),
    "chosen": (lambda x: np.where(x[:9].sum(0) > 4, x[10], ~x[11]), 1),
    "enabled": (lambda x: x[0] & (x[1:12].sum(0) % 2 == 1), 1),
    "distance": (lambda x: (x[:9] ^ x[9:18]).sum(0) < 4, 1),
    "overlap": (lambda x: (x[:9] & ~x[9:18]).sum(0) > 2, 1),
}


@pytest.mark.parametrize("name", IN_ANY_ORDER)
def test_kinds_are_found_among_shuffled_columns_and_wrong_labels(name):
    function, least = IN_ANY_ORDER[name]
    found = learn(function, 22, noise=0.03, shuffled=True)
    assert max(accuracy for _, accuracy, _ in found) >= least


@pytest.mark.parametrize(
    ("kind", "num_columns", "function"),
    [
        ("bit of a product", 30, lambda x: number(x[3:11]) * number(x[11:19]) >> 7 & 1),
        ("bit of a sum", 30, lambda x: number(x[2:26:2]) + number(x[3:26:2]) >> 5 & 1),
        ("bit of a difference", 24, lambda x: number(x[22:14:-1]) - number(x[8:0:-1]) >> 4 & 1),
        ("bit of a remainder", 18, lambda x: remainder(number(x[:12]), number(x[12:])) >> 1 & 1),
        ("bit of a signed product", 16, lambda x: signed(x[:6]) * signed(x[6:12]) >> 9 & 1),
        ("comparison", 26, lambda x: number(x[12:18]) * number(x[18:24]) > number(x[:12])),
        ("bit of a square", 20, lambda x: number(x[4:16]) ** 2 >> 11 & 1),
        ("bit of a square root", 40, lambda x: np.vectorize(math.isqrt)(number(x)) & 1),
        ("bit of a product", 80, lambda x: number(x[:40]) * number(x[40:]) >> 39 & 1),
    ],
)
def test_operands_are_found_in_runs_of_columns(kind, num_columns, function):
    found, accuracy, _ = learn(function, num_columns)[0]
    assert found == kind
    assert accuracy >= 0.99


def test_given_words_may_lie_anywhere():
    a, b = [9, 2, 14, 5, 0, 11, 7], [3, 12, 1, 15, 8, 6, 13]
    found = learn(lambda x: number(x[a]) * number(x[b]) >> 6 & 1, 16, words=[a, b])
    assert found[0][:2] == ("bit of a product", 1)


def test_a_wide_comparison_reads_only_its_top_bits():
    found = learn(lambda x: number(x[:256]) < number(x[256:]), 512, noise=0, xor=False)
    assert (found[0][0], set(found[0][2].tables)) == ("comparison", {AND})
    sizes = [circuit.size for _, _, circuit in found]
    assert sizes == sorted(set(sizes), reverse=True)
    assert any(accuracy > 0.998 and circuit.size <= 4 * 12 for _, accuracy, circuit in found)


def test_sizes_stay_within_the_limit():
    found = learn(lambda x: number(x[:16]) * number(x[16:]) >> 15 & 1, 32, max_size=300)
    assert 200 < found[0][2].size <= 300
    assert 0.7 < found[0][1] < 1


def test_a_count_is_not_taken_to_repeat_before_it_was_seen_to():
    bits = np.tile(all_rows(6)[:, :-1], 4)  # all six are never set
    (_, circuit), *_ = find_forms(Table.from_bits(bits.sum(0)[None] == 2, inputs=bits))
    assert truth_strings(circuit) == ["".join(str(int(k.bit_count() == 2)) for k in range(64))]


def test_random_labels_give_nothing():
    assert learn(lambda x: x[0], 30, noise=0.5) == []


def test_nothing_is_sought_once_told_to_stop():
    assert learn(lambda x: x[0] ^ x[1], 8, should_stop=lambda: True) == []


@settings(max_examples=40)
@given(seeds, st.integers(1, 9), st.sampled_from([1, 20, 70, 400]), st.booleans())
def test_odd_tables_give_repeatable_circuits_that_beat_a_constant(seed, width, num_rows, worded):
    rng = np.random.default_rng(seed)
    bits = rng.random((width, num_rows)) < rng.choice([0, 0.1, 0.5, 0.5, 1], (width, 1))
    bits[-1] = bits[rng.integers(width)]
    labels = rng.integers(-2, 3, width) @ bits % rng.integers(2, 9) < 1
    care = rng.random(num_rows) < 0.9
    table = Table.from_bits(labels[None], care[None], bits)
    words = [range(width // 2), range(width // 2, width)] if worded and width > 1 else []
    first, second = ([c for _, c in find_forms(table, words=words)] for _ in range(2))
    assert list(map(truth_strings, first)) == list(map(truth_strings, second))
    for circuit in first:
        wrong = unpack(simulate(circuit, table.inputs), num_rows)[0] != labels
        assert wrong[care].sum() < min(labels[care].sum(), (~labels[care]).sum())


EXPECTED = {
    "sum": operator.add,
    "difference": operator.sub,
    "signed sum": lambda a, b: a + b < 0,
    "signed difference": operator.lt,
    "equality": operator.eq,
    "range": lambda a, b, c: a <= b < c,
    "product": operator.mul,
    "signed product": operator.mul,
    "dot product": lambda a, b: (a & b).bit_count(),
    "quotient": lambda a, b: a // b if b else -1,
    "remainder": remainder.pyfunc,
    "square": lambda a: a * a,
    "square root": math.isqrt,
    "sum of three": lambda a, b, c: a + b + c,
    "product plus a number": lambda a, b, c: a * b + c,
    "product less a number": lambda a, b, c: a * b - c,
}


@pytest.mark.parametrize("operation", OPERATIONS, ids=lambda operation: operation.name)
@settings(max_examples=10)
@given(st.tuples(st.integers(1, 6), st.integers(1, 4), st.integers(1, 3)), st.booleans())
def test_operations_are_exact_at_full_precision(operation, widths, xor):
    widths = widths[: operation.num_operands]
    builder = Builder(sum(widths), xor=xor)
    columns = np.split(np.arange(sum(widths)), np.cumsum(widths)[:-1])
    words = [[builder.inputs[column] for column in each[::-1]] for each in columns]
    read = signed if operation.signed else number
    integers = np.array([read(all_rows(sum(widths))[each]) for each in columns])
    wanted = list(map(EXPECTED[operation.name], *integers))
    wide, narrow = operation.values(*integers), operation.values(*integers.astype(int).view("u8"))
    for place in range(operation.width(*widths)):
        bit = operation.circuit(builder, place, max(place + 1, *widths), *words)
        for values in wanted, wide, narrow:
            expected = "".join(str(int(value) >> place & 1) for value in values)
            assert truth_strings(builder.finish([bit])) == [expected]


@given(st.lists(st.integers(-20, 20), min_size=1, max_size=6), st.integers(-70, 70), st.booleans())
def test_a_weighted_sum_reaches_its_bound(weights, bound, xor):
    builder = Builder(len(weights), xor=xor)
    terms = list(zip(builder.inputs[::-1], weights, strict=True))
    sums = [sum(w for k, w in enumerate(weights) if row >> k & 1) for row in range(1 << len(terms))]
    circuit = builder.finish([reaches(builder, terms, bound)])
    assert truth_strings(circuit) == ["".join(str(int(total >= bound)) for total in sums)]


@given(st.lists(st.tuples(st.integers(-9, 9), st.booleans()), min_size=1))
def test_no_bound_is_better_than_the_best(rows):
    sums, labels = map(np.array, zip(*rows, strict=True))
    errors = {bound: ((sums >= bound) != labels).sum() for bound in range(-10, 11)}
    least, bound = best_bound(sums, labels)
    assert least == errors[bound] == min(errors.values())
