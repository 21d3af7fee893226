"""Runs pyeda's Espresso as a script, so that it can be killed and cannot take its parent down.

Usage: espresso_child.py PARENT_PID SECONDS INPUTS OUTPUTS TYPE. Standard input and output are
covers with one byte per cell, in pyeda's notation. Importing only pyeda keeps the start quick.
"""

import faulthandler
import os
import signal
import sys

MAX_MEMORY_BYTES = 1 << 30
PR_SET_PDEATHSIG = 1  # from linux/prctl.h


def _limit(parent: int, seconds: int) -> None:
    """Espresso never lets Python run, so every limit is set outside the interpreter."""
    faulthandler.dump_traceback_later(seconds, exit=True)
    if sys.platform == "linux":
        import ctypes
        import resource

        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent:
            sys.exit(1)
        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        if hard == resource.RLIM_INFINITY or hard > MAX_MEMORY_BYTES:
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, hard))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def main(parent: int, seconds: int, num_inputs: int, num_outputs: int, kind: int) -> None:
    _limit(parent, seconds)
    from pyeda.boolalg.espresso import espresso, set_config
    from pyeda.boolalg.minimization import CONFIG

    cells, width = sys.stdin.buffer.read(), num_inputs + num_outputs
    rows = (tuple(cells[start : start + width]) for start in range(0, len(cells), width))
    cover = [(row[:num_inputs], row[num_inputs:]) for row in rows]
    set_config(**CONFIG)
    terms = espresso(num_inputs, num_outputs, cover, intype=kind)
    sys.stdout.buffer.write(b"".join(bytes(cube + outputs) for cube, outputs in sorted(terms)))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
