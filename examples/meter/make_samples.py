"""Writes samples.csv: what seven noisy comparators say of a voltage, and its true level."""

from pathlib import Path

import numpy as np

NUM_SAMPLES = 400
NOISE = 0.3  # of a comparator, in levels
THRESHOLDS = np.arange(1, 8)

rng = np.random.default_rng(0)
voltages = rng.uniform(0, len(THRESHOLDS) + 1, (NUM_SAMPLES, 1))
taps = voltages + rng.normal(0, NOISE, (NUM_SAMPLES, len(THRESHOLDS))) > THRESHOLDS
header = ",".join([*(f"tap{threshold}" for threshold in THRESHOLDS), "level"])
rows = np.hstack([taps, voltages.astype(int)])
np.savetxt(Path(__file__).with_name("samples.csv"), rows, "%d", ",", header=header, comments="")
