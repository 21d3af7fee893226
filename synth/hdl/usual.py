"""What Yosys's usual flow makes of a table or a module. It is a baseline, and a rival."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from threading import Lock
from weakref import WeakKeyDictionary

from semsynth.backends.module_spec import ModuleSpec
from semsynth.backends.writers import aiger
from semsynth.backends.writers.ports import sides
from semsynth.backends.yosys.readback import elaborating
from semsynth.base.children import usable_cores
from semsynth.hdl.device_cells import as_device_cells
from semsynth.hdl.library_cells import as_library_cells
from semsynth.hdl.networks import Places, as_gates, as_luts
from semsynth.hdl.structure import in_basis, structure
from semsynth.hdl.table_forms import case_rom, is_rom, sum_of_products
from semsynth.hdl.tools import NoCircuit, Run, Script
from semsynth.netlist import Netlist
from semsynth.netlist.parsing import parse_blif
from semsynth.options import Options
from semsynth.spec import Spec
from semsynth.targets.cells.library import Conditions, Library
from semsynth.targets.luts.devices import DEVICES
from semsynth.targets.luts.lut_builder import LutBuilder

GATES_PER_SECOND, MAPPED_GATES_PER_SECOND = 1200, 600  # roughly, for gates and for LUTs
ROM_BITS_PER_SECOND, PLA_CELLS_PER_SECOND = 5000, 6000
MAX_EXPECTED_SECONDS = 60  # without --time
GRACE_SECONDS, LEAST_SECONDS = 2, 10  # past --time, and in all however short that is
CORES_SHARE = 1 / 3  # of all cores during --time; on few of them, the search pays for the flow

# Everything must end as LUTs: no carry chains, memories or multipliers.
DEVICE_FLOWS = {
    "ice40": "synth_ice40 -nocarry -nobram",
    "ecp5": "synth_ecp5 -noccu2 -nobram -nolutram -nodsp",
    "xilinx": "synth_xilinx -flatten -nocarry -nobram -nolutram -nodsp -noiopad",
    "gowin": "synth_gowin -noalu -nobram -nolutram -nodsp -noiopads",
}
GATE_FLOWS = {
    "xaig": "synth -flatten; abc -g AND,NAND,OR,NOR,ANDNOT,ORNOT,XOR,XNOR",
    "aig": "synth -flatten; abc -g AND,NAND,OR,NOR,ANDNOT,ORNOT",
    "nand": "synth -flatten; abc -g NAND",
    "nor": "synth -flatten; abc -g NOR",
}
_FLATTENABLE = "setattr -mod -unset keep_hierarchy; setattr -unset keep_hierarchy"
_WRITE = "setundef -zero -undriven; opt_clean -purge; write_blif -param usual.blif"
_RESULT = "its result"

_runs: WeakKeyDictionary[Spec, dict[object, Run]] = WeakKeyDictionary()
_lock = Lock()


def has_usual_flow(spec: Spec, options: Options) -> bool:
    """A table in gates has the two-level baselines instead."""
    return isinstance(spec, ModuleSpec) or options.lut_pins is not None or options.has_cells


def usual_run(spec: Spec, options: Options) -> Run:
    """The flow, started if it was not before. Its one netlist is of the target's nodes."""
    key: tuple = options.target, options.basis, options.device, options.time, bool(options.stages)
    if options.has_cells:
        key += (options.liberty and options.cells[0], options.driver, options.load, options.arrival)
    with _lock:
        runs = _runs.setdefault(spec, {})
        if key not in runs:
            # The target is made here, as two threads must not import numba at once.
            cells = options.cell_target(spec.inputs) if options.has_cells else None
            collect = partial(_collect_cells, cells.timed) if cells else _collect
            runs[key] = Run(
                partial(_script, spec, options), partial(_named, collect, spec, options)
            )
        return runs[key]


def expected_seconds(spec: Spec, options: Options) -> float:
    rate = MAPPED_GATES_PER_SECOND if options.lut_pins or options.liberty else GATES_PER_SECOND
    if isinstance(spec, ModuleSpec):
        return len(spec.circuit.gates) / rate
    if is_rom(spec):
        return (spec.num_outputs << spec.num_inputs) / ROM_BITS_PER_SECOND
    return (spec.cubes.size + spec.values.size) / PLA_CELLS_PER_SECOND


def allowed_seconds(time: float) -> float:
    return max(time + GRACE_SECONDS, LEAST_SECONDS)


def _most_expected_seconds(time: float | None) -> float:
    if time is None:
        return MAX_EXPECTED_SECONDS
    return allowed_seconds(time * min(1, CORES_SHARE * usable_cores()))


def _script(spec: Spec, options: Options) -> Script:
    expected, files = expected_seconds(spec, options), dict[str, bytes]()
    if expected > _most_expected_seconds(options.time):
        raise NoCircuit(
            f"its flow might take {expected:.0f} s, and runs only if --time allows that"
        )
    return "\n".join([*reading_commands(spec, files), _flow(spec, options, files), _WRITE]), files


def reading_commands(spec: Spec, files: dict[str, bytes]) -> list[str]:
    """Those that give Yosys the spec as a user would. What they read is added to `files`."""
    if not isinstance(spec, ModuleSpec):
        files["table.v"] = (case_rom if is_rom(spec) else sum_of_products)(spec).encode()
        return ["read_verilog table.v", "hierarchy -top usual"]
    if not spec.origin.has_only_bits:
        return [*elaborating(spec.origin, "n0", files), _FLATTENABLE]
    # Yosys sorts these ports by name.
    symbols = [f"i{k} i{k:05}" for k in range(spec.num_inputs)]
    symbols += [f"o{k} o{k:05}" for k in range(spec.num_outputs)]
    files["source.aig"] = aiger.encoded(structure(spec).forms[0], symbols)
    return ["read_aiger -module_name source source.aig"]


def cell_mapping(
    library: Library, conditions: Conditions, files: dict[str, bytes], folder: str = ""
) -> str:
    """With a driver and a load, ABC also buffers and sizes. It gets the same cells as we have."""
    driver, names = conditions.driver, [cell.name for cell in library.cells]
    files["cells.lib"] = library.text([*names, driver.name])
    femtofarads = 1000 * conditions.load
    files["ports.txt"] = f"set_driving_cell {driver.name}\nset_load {femtofarads:f}\n".encode()
    unused = "" if driver.name in names else f" -dont_use {driver.name}"
    ports = f" -constr {folder}ports.txt" if library.has_timing else ""
    return f"abc -liberty {folder}cells.lib{ports}{unused}"


def _flow(spec: Spec, options: Options, files: dict[str, bytes]) -> str:
    if options.liberty:
        return f"synth -flatten; {cell_mapping(*options.cells, files)}"
    if not options.device:
        return GATE_FLOWS.get(options.target, f"synth -flatten -lut {options.lut_pins}")
    # A module's circuit is also a start, and the annealer takes nothing but LUTs.
    is_narrow = isinstance(spec, ModuleSpec) or options.stages
    narrow = "-nowidelut" if is_narrow and DEVICES[options.device].muxes else ""
    return f"{DEVICE_FLOWS[options.device]} {narrow} -run :check"


def _named(
    collect: Callable[..., list[Netlist]], spec: Spec, options: Options, folder: Path
) -> list[Netlist]:
    return [it.named("Yosys") for it in collect(spec, options, folder)]


def _collect(spec: Spec, options: Options, folder: Path) -> list[Netlist]:
    network, places = parse_blif((folder / "usual.blif").read_bytes(), _RESULT)[0], places_of(spec)
    if options.device:
        cells = as_device_cells(network, places, DEVICES[options.device], _RESULT)
        if cells.kinds is not None:
            return [cells]
        builder = LutBuilder(cells.num_inputs, cells.num_pins)
        return [builder.finish(builder.include(cells))]
    for instance in network.instances:
        raise NoCircuit(f"Yosys's result has a {instance.kind or 'latch'}, which is not logic")
    if not options.lut_pins:
        return [in_basis(as_gates(network, places, options.basis, _RESULT), options.basis)]
    return [as_luts(network, places, options.lut_pins, _RESULT)]


def _collect_cells(
    timed: Callable[..., Netlist], spec: Spec, options: Options, folder: Path
) -> list[Netlist]:
    network = parse_blif((folder / "usual.blif").read_bytes(), _RESULT)[0]
    return [timed(*as_library_cells(network, places_of(spec), options.cells[0], _RESULT))]


def places_of(spec: Spec) -> Places:
    """Yosys writes the ports in their order, each from its least significant bit."""
    if not isinstance(spec, ModuleSpec):
        return range(spec.num_inputs)[::-1], range(spec.num_outputs)[::-1]
    if not spec.ports:
        return range(spec.num_inputs), range(spec.num_outputs)
    inputs, outputs = ([it for port in side for it in port.columns] for side in sides(spec))
    return inputs, outputs  # reversing each port twice changes nothing, so columns are places too
