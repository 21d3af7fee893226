"""How hot loops are compiled, and the few primitives that they share."""

import hashlib
import inspect
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from enum import EnumType
from functools import cache
from numbers import Number
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache
from numba.extending import intrinsic

from semsynth.base.bits import Words
from semsynth.base.compiling import Step, StepCompiler
from semsynth.base.folders import cache_folder, made_writable

# The cast to a kernel's usual integer; numba's int() would keep an int32 or a uint32 as it is.
integer: Callable[[Any], int] = np.int64  # type: ignore[assignment]
INLINED = {
    "forceinline": True,
    "error_model": "numpy",
    "_nrt": False,
    "pipeline_class": StepCompiler,
}


def kernel(function: Callable[..., Any], *steps: Any) -> Any:
    """Compile a function that Python calls: it releases the GIL and is cached on disk.

    `steps` are compiled functions that it reaches other than by their names.
    """
    compiled = numba.njit(function, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    # numba's cache misses edits to what a kernel takes from other files, so those name its folder.
    functions, seen = (function, *(step.py_func for step in steps)), set[str]()
    ingredients = [part for it in functions for part in _ingredients(it, seen)]
    ingredients.append(_digest(inspect.getfile(StepCompiler)))
    fingerprint = hashlib.sha256(b"".join(ingredients)).hexdigest()[:16]
    usual = numba.config.CACHE_DIR
    folder = Path(usual or cache_folder(), fingerprint)
    if made_writable(folder):
        numba.config.CACHE_DIR = str(folder)
        try:
            compiled._cache = _RepairedCache(function)
        finally:
            numba.config.CACHE_DIR = usual
    return compiled


class _RepairedCache(FunctionCache):
    """A damaged file is compiled again, and a full disk only loses the copy."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # unpickling can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            super().save_overload(sig, data)


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a step of a kernel. It must not allocate: arrays go without reference counts."""
    return _step(function, INLINED)


def subroutine(function: Callable[..., Any]) -> Any:
    """As `inlined`, for a large step that is better optimised once than in every caller."""
    return _step(function, INLINED | {"forceinline": False})


def _step(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    step = numba.njit(function, **options, no_cpython_wrapper=True, no_cfunc_wrapper=True)
    step.__class__ = Step
    return step


@contextmanager
def on_compile(notify: Callable[[], None]) -> Iterator[None]:
    """Call `notify` whenever a kernel has to be compiled rather than loaded."""

    class Listener(event.Listener):
        def on_start(self, _: Any) -> None:
            notify()

        def on_end(self, _: Any) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield


@cache
def _digest(path: str) -> bytes:
    return hashlib.sha256(Path(path).read_bytes()).digest()


def _ingredients(function: Any, seen: set[str]) -> Iterator[bytes]:
    """The function's file, the constants and records that it imports, and the same for kernels."""
    if (path := inspect.getfile(function)) in seen:
        return
    seen.add(path)
    yield _digest(path)
    for name, value in sorted(function.__globals__.items()):
        if source := getattr(value, "py_func", None) or getattr(value, "_defn", None):
            yield from _ingredients(source, seen)
        elif isinstance(value, EnumType):
            yield repr(list(value)).encode()
        elif isinstance(value, type):
            yield repr(getattr(value, "_fields", None)).encode()
        elif name.isupper() and isinstance(value, Number | tuple | np.ndarray):
            yield value.tobytes() if isinstance(value, np.ndarray) else repr(value).encode()


@intrinsic
def popcount(typing_context: Any, word: Any) -> Any:
    """How many bits of a uint64 are set, as an int64."""
    return numba.int64(numba.uint64), lambda context, builder, _, args: builder.ctpop(args[0])


@intrinsic
def lowest_bit(typing_context: Any, word: Any) -> Any:
    """The position of a uint64's lowest set bit, or 64."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(numba.boolean, False))

    return numba.int64(numba.uint64), generate


def random_state(*seeds: int) -> Words:
    """The state of a kernel's generator. Different `seeds` give independent streams."""
    return np.asarray(np.random.SeedSequence(seeds).generate_state(1, np.uint64), np.uint64)


@inlined
def random_word(state: Words) -> np.uint64:
    """The next 64 bits of SplitMix64."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    word = state[0]
    word = (word ^ word >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ word >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return word ^ word >> np.uint64(31)


@inlined
def random_below(state: Words, limit: int) -> np.int64:
    """An integer from 0 to `limit` - 1, for limits below 2^32."""
    return np.int64((random_word(state) >> np.uint64(32)) * np.uint64(limit) >> np.uint64(32))


@inlined
def random_fraction(state: Words) -> float:
    """A number from 0 up to 1."""
    return np.int64(random_word(state) >> np.uint64(11)) * 2.0**-53
