"""Has Yosys map a design again, with one shifter for those that are never needed at once.

Its `share` does that only for cells of one type, so every shift is first written as an arithmetic
shift to the right. Sharing adders in this way has not saved LUTs.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from threading import Event

from semsynth.backends.yosys.sources import NetlistSource
from semsynth.backends.yosys.synthesis import Flow, mapped_after
from semsynth.backends.yosys.wiring import Wiring
from semsynth.base.errors import SemsynthError

_ONE_KIND_OF_SHIFT = b"""
(* techmap_celltype = "$shl $sshl $shr $sshr" *)
module as_right_shift (A, B, Y);
    parameter A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 1, B_WIDTH = 1, Y_WIDTH = 1;
    parameter _TECHMAP_CELLTYPE_ = "";
    localparam IS_LEFT = _TECHMAP_CELLTYPE_ == "$shl" || _TECHMAP_CELLTYPE_ == "$sshl";
    localparam WIDTH = IS_LEFT || Y_WIDTH > A_WIDTH ? Y_WIDTH : A_WIDTH;
    input [A_WIDTH-1:0] A;
    input [B_WIDTH-1:0] B;
    output [Y_WIDTH-1:0] Y;
    wire _TECHMAP_FAIL_ = _TECHMAP_CELLTYPE_ == "$sshr" && A_SIGNED;
    wire [WIDTH-1:0] word = {{WIDTH{A_SIGNED && A[A_WIDTH-1]}}, A};
    wire [WIDTH-1:0] given, moved;
    genvar i;
    for (i = 0; i < WIDTH; i = i + 1) assign given[i] = word[IS_LEFT ? WIDTH - 1 - i : i];
    for (i = 0; i < Y_WIDTH; i = i + 1) assign Y[i] = moved[IS_LEFT ? WIDTH - 1 - i : i];
    assign moved = $signed({1'b0, given}) >>> B;
endmodule
"""
# The last command stops Yosys if it has found nothing to share, which spares the rest of the flow.
_STEPS = """
techmap -map n0/shifts.v; opt -fast; share t:$sshr; opt
select -assert-any t:$sshr c:*share.cc* %i
"""


@contextmanager
def sharing(source: NetlistSource, flow: Flow) -> Iterator[Callable[[], Wiring | None]]:
    """Runs Yosys beside whatever follows. What it gives waits for the mapped design, if any."""
    source = replace(source, files={**source.files, "shifts.v": _ONE_KIND_OF_SHIFT})
    is_over = Event()

    def design() -> Wiring | None:
        with suppress(SemsynthError):
            return mapped_after(_STEPS, source, flow, is_over.is_set)
        return None

    with ThreadPoolExecutor(1) as pool:
        try:
            yield pool.submit(design).result
        finally:
            is_over.set()
