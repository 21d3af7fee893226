"""Yosys's circuit as the search's rival, which is delivered if it is the better one."""

import time
from collections.abc import Callable

from semsynth import backends
from semsynth.base.errors import SemsynthError
from semsynth.hdl.usual import allowed_seconds, usual_run
from semsynth.netlist import Netlist
from semsynth.options import Options
from semsynth.spec import Spec


class UsualRival:
    """Making this sets Yosys going, so do that early.

    `is_right` tells whether a circuit of Yosys's does what the spec asks. The default is a proof.
    """

    def __init__(
        self, spec: Spec, options: Options, is_right: Callable[[Netlist], bool] | None = None
    ) -> None:
        self._spec, self._options, self._is_right = spec, options, is_right or self._is_proven
        self._started, self._run = time.monotonic(), usual_run(spec, options)

    def circuits(self, should_stop: Callable[[], bool]) -> list[Netlist]:
        """Its circuit, if that is right and comes in time."""
        return [*filter(self._is_right, self._run.wait(should_stop))]

    def better_of(self, found: Netlist, should_stop: Callable[[], bool]) -> Netlist:
        """The less late, or else the smaller. Only --time or `should_stop` ends the wait."""
        options, levels = self._options, self._options.depth.levels

        def is_over() -> bool:
            spent = time.monotonic() - self._started
            return should_stop() or (
                options.time is not None and spent > allowed_seconds(options.time)
            )

        def rank(netlist: Netlist) -> tuple[int, float]:
            delay = netlist.delay_after(options.arrival_levels(self._spec.inputs))
            return 0 if levels is None else max(levels, delay), options.basis.cost(netlist)

        usual = self._run.wait(is_over)
        self._run.cancel()
        better = (it for it in usual if rank(it) < rank(found) and self._is_right(it))
        return next(better, found)

    def _is_proven(self, netlist: Netlist) -> bool:
        design = backends.Design(self._spec, netlist, "usual")
        try:
            backends.prove(design, ".blif", seconds=self._options.proof_time)
        except SemsynthError:
            return False
        return True
