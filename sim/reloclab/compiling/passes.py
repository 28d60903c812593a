"""A shorter way through numba for the lab's own kernels, whose parts are large tuples that are passed around a lot."""

from collections import Counter
from types import SimpleNamespace
from typing import Any

from numba import types
from numba.core import errors, ir, typed_passes, untyped_passes
from numba.core.compiler import DefaultPassBuilder
from numba.core.compiler_machinery import PassManager, register_pass
from numba.core.datamodel import default_manager, models
from numba.core.lowering import Lower

from reloclab.compiling.content import is_built_in

# They serve closures, `with`, array expressions and other things that code without allocation does not have.
_NEEDLESS = (
    untyped_passes.WithLifting,
    untyped_passes.InlineClosureLikes,
    untyped_passes.MakeFunctionToJitFunction,
    untyped_passes.InlineInlinables,
    untyped_passes.FindLiterallyCalls,
    untyped_passes.LiteralUnroll,
    untyped_passes.LiteralPropagationSubPipelinePass,
    typed_passes.NopythonRewrites,
    typed_passes.AnnotateTypes,
    typed_passes.DumpParforDiagnostics,
)


def short_pipeline(state: Any) -> Any:
    """For a function that counts no references."""
    pipeline = PassManager("short")
    for step, description in DefaultPassBuilder.define_nopython_pipeline(state).passes:
        if step not in _NEEDLESS:
            pipeline.add_pass(_LowerInRegisters if step is typed_passes.NativeLowering else step, description)
    pipeline.finalize()
    return pipeline


class _InRegisters(Lower):  # type: ignore[misc]
    """numba keeps most variables in memory, and LLVM takes long to bring a large tuple back from there."""

    def init(self) -> None:
        super().init()
        targets = [
            (step.target.name, label) for label, block in self.blocks.items() for step in block.find_insts(ir.Assign)
        ]
        assignments, homes = Counter(name for name, _ in targets), dict(targets)
        lifetime = self.func_ir.variable_lifetime
        dominators = lifetime.cfg.dominators()
        self._fixed = {name for name, count in assignments.items() if count == 1}
        for label, names in lifetime.usedefs.usemap.items():
            # Blocks are lowered in the order of their labels.
            self._fixed -= {
                name for name in names if homes.get(name, label) >= label or homes[name] not in dominators[label]
            }
        self._values: dict[str, Any] = {}

    def storevar(self, value: Any, name: str, argidx: int | None = None) -> None:
        if name in self._fixed:
            self._values[name] = value
        else:
            super().storevar(value, name, argidx)

    def loadvar(self, name: str) -> Any:
        return self._values[name] if name in self._fixed else super().loadvar(name)

    def _alloca_var(self, name: str, fetype: Any) -> None:
        if name not in self._fixed:
            super()._alloca_var(name, fetype)

    def delvar(self, name: str) -> None:
        pass


@register_pass(mutates_CFG=False, analysis_only=False)
class _LowerInRegisters(typed_passes.NativeLowering):  # type: ignore[misc]
    _name = "lower_in_registers"
    lowering_class = _InRegisters


class _WholeTuple(models.TupleModel):  # type: ignore[misc]
    """It is passed as one argument, where numba would take it apart for each call and put it together again."""

    def get_argument_type(self) -> Any:
        return self.get_value_type()

    def as_argument(self, builder: Any, value: Any) -> Any:
        return value

    from_argument = as_argument


# numba prepares an error message for every instruction, and colouring each would ask the terminal about itself.
errors._termcolor_inst = SimpleNamespace(code=str, errmsg=str, filename=str, indicate=str, highlight=str, reset=str)
default_manager.register(
    types.NamedTuple,
    lambda manager, kind: (_WholeTuple if is_built_in(kind.instance_class) else models.TupleModel)(manager, kind),
)
