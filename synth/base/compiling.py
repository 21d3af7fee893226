"""Two changes to numba that halve the time in which a kernel of many steps is compiled."""

from typing import Any

from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.datamodel.models import TupleModel
from numba.extending import register_model


class StepCompiler(Compiler):
    """Leaves a step's optimisation and machine code to the kernel that it ends up in.

    numba does both for each function together with all that it calls, so a step that lies five
    calls deep would go through them six times.
    """

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _StepLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class _StepLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # makes the copy that callers get
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"  # for which no code is generated
        super()._finalize_final_module()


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
