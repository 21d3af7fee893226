"""Starts and ends child processes, which Ctrl-C must not reach: the parent decides what it ends."""

import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from semsynth.base.errors import LimitError

POLL_SECONDS = 0.1  # Windows answers Ctrl-C only between two waits

Child = subprocess.Popen[bytes]


def start(command: Sequence[str], **settings: Any) -> Child:
    """`settings` are those of `Popen`."""
    if sys.platform == "win32":
        settings["creationflags"] = subprocess.CREATE_NEW_PROCESS_GROUP
    else:
        settings["start_new_session"] = True
    return subprocess.Popen(command, **settings)


def output_of(command: Sequence[str], given: bytes) -> bytes:
    """Run a program that reads all that is `given` before it answers."""
    child = start(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    try:
        hang_up(child, given)
        child.stdin = None  # or `communicate` would flush it
        while True:
            with suppress(subprocess.TimeoutExpired):
                answer, _ = child.communicate(timeout=POLL_SECONDS)
                break
    finally:
        end(child)
    if child.returncode:
        raise LimitError(f"{command[0]} stopped with status {child.returncode}; is memory short?")
    return answer


def has_ended(child: Child, seconds: float = POLL_SECONDS) -> bool:
    """Wait for it, but no longer than `seconds`."""
    with suppress(subprocess.TimeoutExpired):
        child.wait(seconds)
    return child.returncode is not None


def hang_up(child: Child, last_words: bytes = b"") -> None:
    """Close its standard input, whether or not it still reads."""
    if child.stdin and not child.stdin.closed:
        with suppress(OSError), child.stdin:
            child.stdin.write(last_words)


def end(child: Child) -> None:
    """Kill it, and return once it is gone."""
    child.kill()
    child.wait()
    hang_up(child)
    if child.stdout:
        child.stdout.close()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
