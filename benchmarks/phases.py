"""Runs Python code, and writes how many wall seconds each phase took as JSON.

Usage: python benchmarks/phases.py OUT.json CODE

A thread samples the main thread's stack, so any command or function is split in the same way and
the product needs no hooks. Work in the background counts only while the main thread waits for it.
"""

import json
import re
import sys
import threading
import time
from collections import Counter
from pathlib import Path
from traceback import walk_stack

INTERVAL_SEC = 0.005
# A sample belongs to the first phase that has a file, or file:function, anywhere on the stack.
PHASES = {
    "compiling": r"numba/core/compiler.py:compile_extra",
    "start-up": r"<frozen importlib|numba/core/caching",
    "baselines": r"/baselines/",
    "proof": r"/backends/(proof|yosys)/",
    "search": r"/search.py|synth/(methods/|anneal/|targets/|compare/trials|fit/curve)|/learners/",
    "writing": r"/backends/|synth/(report|markup)/|/export.py|/amaranth/",
    "reading": r"synth/(spec/|learn/|fit/|flow/cache)",
    "workers": r"synth/batch/",  # other processes, which load, search and prove
    "other": r"",
}


def sample(seconds: Counter[str], done: threading.Event) -> None:
    last = time.perf_counter()
    while not done.wait(INTERVAL_SEC):
        top = sys._current_frames()[threading.main_thread().ident]
        codes = [frame.f_code for frame, _ in walk_stack(top)]
        stack = "\n".join(f"{code.co_filename}:{code.co_name}" for code in codes)
        phase = next(name for name, pattern in PHASES.items() if re.search(pattern, stack))
        now = time.perf_counter()
        seconds[phase] += now - last
        last = now


def main() -> None:
    _, path, code = sys.argv
    seconds, done = Counter[str](), threading.Event()
    sampler = threading.Thread(target=sample, args=(seconds, done))
    sampler.start()
    try:
        exec(code, {"__name__": "sampled"})
    finally:
        done.set()
        sampler.join()
        Path(path).write_text(json.dumps(seconds))


if __name__ == "__main__":
    main()
