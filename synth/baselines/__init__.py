"""What the usual two-level forms of a table cost: Espresso, and the canonical DNF and CNF."""

from semsynth.baselines.baseline import Baseline
from semsynth.baselines.canonical import canonical
from semsynth.baselines.espresso import TIME_LIMIT_SEC, Espresso, NoCover, measured
from semsynth.spec import Cell, Spec

__all__ = ["Baseline", "Baselines", "start"]

GRACE_SEC = 5  # how long a finished job waits for Espresso
MAX_DIGITS = 4000  # Python refuses to print or parse much longer integers


class Baselines:
    """The baselines of one table, while Espresso works on them in the background."""

    def __init__(self, spec: Spec, limit_sec: int) -> None:
        self._spec = spec
        self._espresso = Espresso(spec, limit_sec)

    def result(self, wait_sec: float | None = None) -> dict[str, Baseline]:
        """All three. Espresso gets at most `wait_sec` more (default: until its time limit)."""
        forms = {"dnf": canonical(self._spec, Cell.ONE), "cnf": canonical(self._spec, Cell.ZERO)}
        for name, form in forms.items():
            if form.size and form.size >= 10**MAX_DIGITS:
                forms[name] = Baseline(reason=f"it has more than 10^{MAX_DIGITS} gates")
        try:
            return {"espresso": measured(self._espresso.cover(wait_sec)), **forms}
        except NoCover as error:
            return {"espresso": Baseline(reason=str(error)), **forms}

    def cancel(self) -> None:
        """Stop Espresso if it is still running. `result` still works."""
        self._espresso.stop()

    def __enter__(self) -> "Baselines":
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()


def start(spec: Spec, *, limit_sec: int = TIME_LIMIT_SEC) -> Baselines:
    """Set Espresso going, and return at once."""
    return Baselines(spec, limit_sec)
