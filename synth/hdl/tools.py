"""Runs Yosys on a module in the background, for a circuit of that module."""

import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path

from semsynth.backends.yosys import process as yosys
from semsynth.base.children import POLL_SECONDS
from semsynth.base.errors import SemsynthError
from semsynth.netlist import Netlist

Script = tuple[str, Mapping[str, bytes]]  # commands, and the files that they read


class NoCircuit(Exception):
    """The message says why."""


class Run:
    """Starts at once. `collect` makes netlists of the files that Yosys leaves in its folder.

    If it `may_be_cut_short`, `collect` gets whatever is there when it is cancelled.
    """

    def __init__(
        self,
        script: Callable[[], Script],
        collect: Callable[[Path], list[Netlist]],
        *,
        may_be_cut_short: bool = False,
    ) -> None:
        self._may_be_cut_short = may_be_cut_short
        self._outcome, self._is_cancelled = Future[list[Netlist]](), threading.Event()
        threading.Thread(target=self._work, args=(script, collect), daemon=True).start()

    def wait(self, should_stop: Callable[[], bool]) -> list[Netlist]:
        """Its netlists, or none if it has failed or is not done in time."""
        while not self._outcome.done() and not should_stop():
            wait([self._outcome], POLL_SECONDS)
        with suppress(NoCircuit):
            return self.netlists()
        return []

    def netlists(self) -> list[Netlist]:
        if not self._outcome.done():
            raise NoCircuit("Yosys had not finished when the search ended")
        return self._outcome.result()

    def cancel(self) -> None:
        self._is_cancelled.set()

    def cut_short(self, should_stop: Callable[[], bool]) -> list[Netlist]:
        """Its netlists, or else those that it has made by then."""
        self.wait(should_stop)
        self.cancel()
        return self.wait(lambda: False)

    def _work(self, script: Callable[[], Script], collect: Callable[[Path], list[Netlist]]) -> None:
        try:
            with yosys.run(
                *script(),
                None,
                self._is_cancelled.is_set,
                takes_spare=False,
                may_be_cut_short=self._may_be_cut_short,
            ) as folder:
                self._outcome.set_result(collect(folder))
        except TimeoutError:
            self._outcome.set_exception(NoCircuit("Yosys had not finished when the search ended"))
        except (yosys.ScriptError, SemsynthError, OSError) as error:
            cause = str(error).rpartition("ERROR:")[2].strip()
            self._outcome.set_exception(NoCircuit(f"Yosys failed: {cause}"))
        except Exception as error:  # raised again in the thread that asks
            self._outcome.set_exception(error)
