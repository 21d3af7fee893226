"""Inputs for the timing benchmark, in two sizes. Nothing was tuned on them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

import semsynth
from semsynth.spec.export import to_pla


@dataclass(frozen=True)
class Size:
    operand_bits: int  # the table is the length of a vector of two such numbers
    num_samples: int
    num_features: int
    num_tables: int
    word_bits: int
    num_channels: int


SIZES = {"small": Size(4, 300, 4, 8, 8, 2), "large": Size(6, 5000, 24, 60, 48, 20)}

MODULE = """
module median #(parameter W = {word_bits}) (input [W-1:0] a, b, c, offset, output [W-1:0] y);
    wire [W-1:0] low = a < b ? a : b, high = a < b ? b : a;
    wire [W:0] sum = (c < low ? low : c > high ? high : c) + offset;
    assign y = sum[W] ? ~0 : sum;
endmodule
"""
DESIGN = """
module fader #(parameter N = {num_channels}) (
    input clk, write, input [4:0] channel, input [9:0] data, output reg [N-1:0] lamps
);
    reg [7:0] phase;
    always @(posedge clk) phase <= phase + 1;
    genvar k;
    for (k = 0; k < N; k = k + 1) begin : lamp
        reg [7:0] level, goal;
        reg [1:0] pace;
        always @(posedge clk) begin
            if (write && channel == k) {{pace, goal}} <= data;
            if (&(phase | 8'hff << 2 * pace) && level != goal)
                level <= level < goal ? level + 1 : level - 1;
            lamps[k] <= phase < level;
        end
    end
endmodule
"""


def write_inputs(folder: Path, size: Size) -> None:
    rng = np.random.default_rng(8)
    a, b = np.divmod(np.arange(4**size.operand_bits), 2**size.operand_bits)
    words = np.rint(np.hypot(a, b)).astype(int)
    np.save(folder / "words.npy", words)
    table = semsynth.from_array(words)
    (folder / "table.pla").write_bytes(to_pla(table))
    semsynth.synthesize(table, method="bdd", effort=0, prove=False).write(folder / "table.v")

    for name, text in ("module.v", MODULE), ("design.v", DESIGN):
        (folder / name).write_text(text.format(**vars(size)))

    features = rng.integers(64, size=(size.num_samples, size.num_features))
    is_inside = np.hypot(features[:, 0], features[:, 1]) + features[:, 2] / 2 < 64
    labels = is_inside ^ (rng.random(size.num_samples) < 0.03)
    names = ",".join([*(f"f{k}" for k in range(size.num_features)), "class"])
    np.savetxt(folder / "train.csv", np.c_[features, labels], "%d", ",", header=names, comments="")

    x = rng.uniform(0, 4, size.num_samples)
    y = x * np.exp(-x) + rng.normal(0, 0.003, size.num_samples)
    np.savetxt(folder / "curve.csv", np.c_[x, y], "%.4f", ",", header="x,y", comments="")

    (folder / "tables").mkdir()
    for number in range(size.num_tables):
        sums = (np.arange(64)[:, None] >> np.array([0, 2, 4]) & 3) @ rng.normal(0.3, 0.6, 3)
        neuron = semsynth.from_words(np.clip(np.rint(sums), 0, 3).astype(int).tolist(), 2)
        (folder / "tables" / f"n{number}.pla").write_bytes(to_pla(neuron))
