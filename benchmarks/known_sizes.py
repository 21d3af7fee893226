"""Small functions whose best known XAIG sizes are published, at --time 10 --max-depth none.

Usage: python benchmarks/known_sizes.py
"""

import time
from pathlib import Path

import storage

import semsynth

PRESENT = [12, 5, 6, 11, 9, 0, 10, 13, 3, 14, 15, 8, 4, 7, 1, 2]


def main() -> None:
    counts = [row.bit_count() for row in range(128)]
    display = semsynth.read(Path(__file__).parents[1] / "examples" / "seven_segment.pla")
    rows = []
    for name, spec, known in (
        ("hexadecimal seven-segment decoder", display, 19),
        ("PRESENT S-box", semsynth.from_words(PRESENT, 4), 13),
        ("5-input majority", semsynth.from_words([int(it > 2) for it in counts[:32]], 1), 9),
        ("7-input population count", semsynth.from_words(counts, 3), 19),
    ):
        started = time.perf_counter()
        size = semsynth.synthesize(spec, time=10, max_depth=None, jobs=2).size
        seconds = round(time.perf_counter() - started, 1)
        rows.append({"function": name, "known": known, "size": size, "seconds": seconds})
        print(*rows[-1].values(), sep="\t")
    storage.save(storage.FOLDER / "known_sizes.csv", rows)


if __name__ == "__main__":
    main()
