"""A local worker: it takes pickled calls on standard input, and answers on standard output.

It ends as soon as its input closes, even in mid-search, so a killed batch leaves nothing running.
"""

import os
import pickle
import sys
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any


def main() -> None:
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # whatever a library prints is no answer
    calls: SimpleQueue[Callable[[], Any]] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                calls.put(pickle.load(sys.stdin.buffer))
        except EOFError:
            os._exit(0)
        finally:
            os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        try:
            answer = pickle.dumps((calls.get()(), None))
        except Exception as error:
            answer = pickle.dumps((None, error))
        answers.write(answer)
        answers.flush()


if __name__ == "__main__":
    main()
