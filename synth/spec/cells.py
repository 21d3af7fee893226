"""Characters and numbers as arrays of `Cell`s."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from semsynth.spec.spec import Cell

Cells = NDArray[np.uint8]
INVALID = 255


def characters(rows: Sequence[str], width: int) -> NDArray[np.uint8]:
    """Equally long strings as ASCII codes, [row, position]. Other characters become 127."""
    text = "".join(rows)
    if not text.isascii():
        text = "".join(min(character, "\x7f") for character in text)
    return np.frombuffer(text.encode(), np.uint8).reshape(len(rows), width)


def translate(codes: NDArray[np.uint8], meanings: Mapping[str, int]) -> Cells:
    """What each ASCII code means, or INVALID. A key lists the characters with one meaning."""
    table = bytearray([INVALID] * 256)
    for spellings, meaning in meanings.items():
        for code in spellings.encode():
            table[code] = meaning
    return np.frombuffer(bytearray(codes.tobytes()).translate(table), np.uint8).reshape(codes.shape)


def first_invalid(cells: Cells) -> tuple[int, int] | None:
    """The row and position of the first INVALID cell."""
    if cells.max(initial=0) != INVALID:
        return None
    return divmod(int(cells.argmax()), cells.shape[1])


def replaced(cells: Cells, old: Cell, new: Cell) -> Cells:
    return np.where(cells == np.uint8(old), np.uint8(new), cells)


def number_cells(numbers: NDArray[np.integer], width: int) -> Cells:
    """The low `width` bits, at most 64, of each number: 6 in four bits is [0, 1, 1, 0]."""
    octets = numbers.astype(">u8").view(np.uint8).reshape(-1, 8)[:, -width // 8 :]
    return np.ascontiguousarray(np.unpackbits(octets, axis=1)[:, -width:])
