"""Has Yosys run the ABC that it holds, on files of our own."""

from collections.abc import Mapping, Sequence

# Yosys starts ABC only if there is a gate to map, and expects that gate back.
_PRETEXT = b".model pretext\n.inputs a\n.outputs y\n.names a y\n0 1\n.end\n"
_SCRIPT = "read_blif pretext.blif\nsimplemap\nabc -g AND -script ./commands.abc"


def abc_job(commands: Sequence[str], files: Mapping[str, bytes]) -> tuple[str, dict[str, bytes]]:
    """A script for Yosys, and the files that it needs."""
    steps = "write_blif kept.blif", *commands, "read kept.blif", "strash", "map", ""
    return _SCRIPT, {**files, "pretext.blif": _PRETEXT, "commands.abc": "\n".join(steps).encode()}
