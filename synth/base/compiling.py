"""Changes to numba that halve the time in which a kernel of many steps is compiled.

Steps pass records of dozens of arrays to each other, and lie up to five calls deep. None of this
changes what a kernel computes.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from llvmlite import binding as llvm
from numba import types
from numba.core import ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import register_pass
from numba.core.datamodel.models import TupleModel
from numba.core.lowering import Lower
from numba.core.registry import CPUDispatcher
from numba.core.typed_passes import NativeLowering
from numba.extending import register_model


class Step(CPUDispatcher):
    """numba would compile a step again for each constant and each width of integer it is given."""

    def get_call_template(self, args: Sequence[Any], kws: dict[str, Any]) -> Any:
        return super().get_call_template([*map(_widened, args)], kws)


def _widened(kind: Any) -> Any:
    is_signed = isinstance(kind, types.Integer) and kind.signed
    return types.int64 if is_signed else types.unliteral(kind)


class StepCompiler(Compiler):
    """Leaves a step's optimisation and machine code to the kernel that it ends up in."""

    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [
            (_StepLowering if it is NativeLowering else it, title) for it, title in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _StepLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class _StepLibrary(JITCodeLibrary):
    """numba would optimise each step, and generate its code, together with all that it calls."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, self._codegen._pass_builder())

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        """Callers get a copy, and the code generator a module without functions."""
        self._finalized = True
        self._get_module_for_linking()
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"
        passes = llvm.create_new_module_pass_manager()
        passes.add_global_dead_code_eliminate_pass()
        passes.run(self._final_module, self._codegen._pass_builder())
        super()._finalize_final_module()


class _ArgumentsInRegisters(Lower):
    """On the stack, a record would be loaded whole wherever one of its fields is read."""

    def _find_singly_assigned_variable(self) -> None:
        super()._find_singly_assigned_variable()
        assignments = [it for block in self.blocks.values() for it in block.find_insts(ir.Assign)]
        counts = Counter(it.target.name for it in assignments)
        arguments = (it.target.name for it in assignments if isinstance(it.value, ir.Arg))
        self._singly_assigned_vars.update(name for name in arguments if counts[name] == 1)


@register_pass(mutates_CFG=True, analysis_only=False)
class _StepLowering(NativeLowering):
    _name, lowering_class = "semsynth_step_lowering", _ArgumentsInRegisters


class _WholeRecord(TupleModel):
    """Passed as one value. numba would make an argument of each field of each array in it."""

    def get_argument_type(self) -> Any:
        return self.get_value_type()

    def as_argument(self, builder: Any, value: Any) -> Any:
        return value

    def from_argument(self, builder: Any, value: Any) -> Any:
        return value


@register_model(types.NamedTuple)
def _record_model(manager: Any, record: Any) -> TupleModel:
    """Other packages' records keep the convention that their cached code was compiled with."""
    is_ours = record.instance_class.__module__.partition(".")[0] == "semsynth"
    return (_WholeRecord if is_ours else TupleModel)(manager, record)
