"""The smallest boosted ensemble of a given accuracy, as LUT4s from Yosys.

It reads the same ports as our circuit. There are 2,000 settings of its depth, its number of trees,
and the bits of its thresholds and leaves. If all may compete on the test rows, the winner is partly
lucky, and no user could have found it. A validated choice is only among the settings that beat
every cheaper one on a fifth of the training rows. All are then trained on every training row.
"""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from semsynth.backends.yosys import process as yosys
from semsynth.learn.labelled_rows import labels
from semsynth.learn.pareto import pareto_front
from semsynth.learn.task import LearningTask
from semsynth.logic.words.decoder import roundest
from semsynth.netlist.parsing import parse_blif

DEPTHS, LEAF_BITS, BINS = (1, 2, 3, 4, 6), (3, 5), (16, 64)
MAX_ROUNDS, LEARNING_RATE = 100, 0.4
FOLDS = 5
ROUNDING = 5e-5  # of a stored accuracy

Codes = tuple[NDArray, NDArray]  # each port as an unsigned number, [row, port], and the classes
Tree = int | tuple[int, int, "Tree", "Tree"]  # a leaf; or a port, a bound, below it and from it on


class Ensemble(NamedTuple):
    accuracy: float
    cost: int  # about its LUTs
    trees: list[list[Tree]]  # for each class that has a score; of two, only the second
    offsets: list[int]


def smallest(task: LearningTask, aim: float, *, is_validated: bool) -> dict[str, Any]:
    """If none reaches the `aim`, the most accurate."""
    train, test = (_codes(task, name) for name in ("train", "test"))
    ensembles = _all_ensembles(train, test)
    if is_validated:
        is_held = np.arange(len(train[1])) % FOLDS == FOLDS - 1  # the rows are shuffled
        tried = _all_ensembles(*((train[0][it], train[1][it]) for it in (~is_held, is_held)))
        front = pareto_front([it.cost for it in tried], [1 - it.accuracy for it in tried], gain=1)
        ensembles = [ensembles[index] for index in front]
    best = min(ensembles, key=lambda it: (-min(it.accuracy, aim - ROUNDING), it.cost))
    text = _verilog(best, [len(span) for _, span in task.ports.spans])
    script = "read_verilog model.v; synth -flatten -lut 4; write_blif model.blif"
    with yosys.run(script, {"model.v": text.encode()}, None) as folder:
        (network,) = parse_blif((folder / "model.blif").read_bytes(), "model.blif")
    luts = sum(len(cover.fanins) > 1 for cover in network.covers.values())
    return {"test": best.accuracy, "luts": luts, "model": f"{sum(map(len, best.trees))} trees"}


def _codes(task: LearningTask, name: str) -> Codes:
    table = task.examples[name].table
    bits, columns = table.bits()[0], []
    for port, span in task.ports.spans:
        bits[span[0]] ^= getattr(port.attribute, "signed", False)
        columns.append((1 << np.arange(len(span))[::-1]) @ bits[span])
    return np.transpose(columns), labels(table)


def _all_ensembles(train: Codes, test: Codes) -> list[Ensemble]:
    ensembles = [it for shape in product(DEPTHS, BINS) for it in _ensembles(train, test, *shape)]
    assert (
        len(ensembles) == len(DEPTHS) * len(BINS) * len(LEAF_BITS) * MAX_ROUNDS
    )  # none ends early
    return ensembles


def _ensembles(train: Codes, test: Codes, depth: int, bins: int) -> Iterator[Ensemble]:
    """One after each round of boosting, for each width of the leaves."""
    from lightgbm import LGBMClassifier

    model = LGBMClassifier(
        n_estimators=MAX_ROUNDS, learning_rate=LEARNING_RATE, max_depth=depth, max_bin=bins,
        num_leaves=1 << depth, min_child_samples=10, reg_lambda=1, n_jobs=1, verbose=-1,
    ).fit(*train)  # fmt: skip
    dumped = model.booster_.dump_model()
    num_scores, (rows, classes) = dumped["num_tree_per_iteration"], test
    roots = [it["tree_structure"] for it in dumped["tree_info"]]
    values = [np.unique(column) for column in train[0].T]

    def quantised(node: dict[str, Any], low: float, step: float) -> Tree:
        if "leaf_value" in node:
            return round((node["leaf_value"] - low) / step)
        below, above = (quantised(node[it], low, step) for it in ("left_child", "right_child"))
        known = values[node["split_feature"]]
        at = np.searchsorted(known, node["threshold"], "right")
        bound = roundest(int(known[at - 1]) + 1, int(known[at]))
        return below if below == above else (node["split_feature"], bound, below, above)

    for bits in LEAF_BITS:
        step = max(np.ptp(_leaves(root)) for root in roots) / ((1 << bits) - 1)
        trees: list[list[Tree]] = [[] for _ in range(num_scores)]
        sums, lows, cost = np.zeros((num_scores, len(rows)), int), np.zeros(num_scores), 0
        for number, root in enumerate(roots):
            low, score = min(_leaves(root)), number % num_scores
            tree = quantised(root, low, step)
            trees[score] = [*trees[score], tree]
            lows[score] += low / step
            sums[score] += (outputs := _evaluated(tree, rows))
            cost += 3 * _num_splits(tree) + 2 * int(outputs.max()).bit_length()
            if score == num_scores - 1:
                offsets = np.rint(lows).astype(int)
                totals = sums + offsets[:, None]
                answers = totals.argmax(axis=0) if num_scores > 1 else totals[0] > 0
                yield Ensemble(float(np.mean(answers == classes)), cost, [*trees], offsets.tolist())


def _leaves(node: dict[str, Any]) -> list[float]:
    if "leaf_value" in node:
        return [node["leaf_value"]]
    return _leaves(node["left_child"]) + _leaves(node["right_child"])


def _evaluated(tree: Tree, rows: NDArray) -> NDArray:
    if isinstance(tree, int):
        return np.full(len(rows), tree)
    port, bound, below, above = tree
    return np.where(rows[:, port] >= bound, _evaluated(above, rows), _evaluated(below, rows))


def _num_splits(tree: Tree) -> int:
    return 0 if isinstance(tree, int) else 1 + _num_splits(tree[2]) + _num_splits(tree[3])


def _largest(tree: Tree) -> int:
    return tree if isinstance(tree, int) else max(map(_largest, tree[2:]))


def _verilog(ensemble: Ensemble, widths: list[int]) -> str:
    def expression(tree: Tree) -> str:
        if isinstance(tree, int):
            return str(tree)
        port, bound, below, above = tree
        return f"(x{port} >= {widths[port]}'d{bound} ? {expression(above)} : {expression(below)})"

    lines, is_binary = [], len(ensemble.trees) == 1
    offsets = [0] if is_binary else [it - min(ensemble.offsets) for it in ensemble.offsets]
    totals = [it + sum(map(_largest, own)) for it, own in zip(offsets, ensemble.trees, strict=True)]
    word = f"wire [{max(totals).bit_length() - 1}:0]"
    for score, (offset, trees) in enumerate(zip(offsets, ensemble.trees, strict=True)):
        names = [f"t{score}_{number}" for number in range(len(trees))]
        for name, tree in zip(names, trees, strict=True):
            lines.append(
                f"wire [{max(1, _largest(tree)).bit_length() - 1}:0] {name} = {expression(tree)};"
            )
        lines.append(f"{word} s{score} = {' + '.join(names)} + {offset};")
    rivals = [(f"s{score}", str(score)) for score in range(len(totals))]
    while len(rivals) > 1:
        (first, name), (second, other), *rivals = rivals
        at = len(lines)
        lines.append(
            f"wire w{at} = {first} >= {second}; {word} m{at} = w{at} ? {first} : {second};"
        )
        rivals.append((f"m{at}", f"(w{at} ? {name} : {other})"))
    answer = f"$signed({{1'b0, s0}}) > {-ensemble.offsets[0]}" if is_binary else rivals[0][1]
    ports = [f"input [{width - 1}:0] x{port}" for port, width in enumerate(widths)]
    ports.append(f"output [{max(1, len(totals) - 1).bit_length() - 1}:0] y")
    return "\n".join(
        [f"module model ({', '.join(ports)});", *lines, f"assign y = {answer};", "endmodule"]
    )
