"""A shorter way through numba for the lab's own kernels, whose parts are large tuples that are passed around a lot."""

from collections import Counter
from typing import Any, ClassVar

from numba import types
from numba.core import errors, ir, typed_passes, untyped_passes
from numba.core.compiler import DefaultPassBuilder
from numba.core.compiler_machinery import PassManager, register_pass
from numba.core.datamodel import default_manager, models
from numba.core.lowering import Lower

from reloclab.compiling.content import is_built_in

# They serve closures, `with`, array expressions, reference counts and other things that such code does not have.
_NEEDLESS = (
    untyped_passes.IRProcessing,
    untyped_passes.WithLifting,
    untyped_passes.InlineClosureLikes,
    untyped_passes.MakeFunctionToJitFunction,
    untyped_passes.InlineInlinables,
    untyped_passes.FindLiterallyCalls,
    untyped_passes.LiteralUnroll,
    untyped_passes.LiteralPropagationSubPipelinePass,
    untyped_passes.RewriteDynamicRaises,
    typed_passes.InlineOverloads,
    typed_passes.NopythonRewrites,
    typed_passes.NoPythonSupportedFeatureValidation,
    typed_passes.IRLegalization,
    typed_passes.AnnotateTypes,
    typed_passes.DumpParforDiagnostics,
)
_pipeline = PassManager("short")


def short_pipeline(state: Any) -> Any:
    """For a function that counts no references."""
    state.typingctx = _Remembering(state.typingctx)
    if not _pipeline.finalized:
        for step, description in DefaultPassBuilder.define_nopython_pipeline(state).passes:
            if step not in _NEEDLESS:
                _pipeline.add_pass(_LowerInRegisters if step is typed_passes.NativeLowering else step, description)
        _pipeline.finalize()
    return _pipeline


class _Remembering:
    """numba's knowledge of types. It would try every overload of an operator again at each use, several times."""

    _answers: ClassVar[dict[object, Any]] = {}

    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, arguments: Any, keywords: Any) -> Any:
        key = function, tuple(arguments), tuple(dict(keywords).items())
        if self._answers.get(key) is None:
            self._answers[key] = self._context.resolve_function_type(function, arguments, keywords)
        return self._answers[key]

    def resolve_getattr(self, holder: Any, name: str) -> Any:
        if self._answers.get((holder, name)) is None:
            self._answers[holder, name] = self._context.resolve_getattr(holder, name)
        return self._answers[holder, name]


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

    def _find_singly_assigned_variable(self) -> None:
        """`init` finds more."""
        self._singly_assigned_vars: set[str] = set()
        self._blk_local_varmap: dict[str, Any] = {}

    def lower_block(self, block: Any) -> None:
        """Without preparing an error message for each step."""
        self.pre_block(block)
        for step in block.body:
            self.loc = step.loc
            self.lower_inst(step)
        if hasattr(self.builder, "loop_hints"):
            self.builder.block.terminator.set_metadata("llvm.loop", self.builder.loop_hints)
            del self.builder.loop_hints
        self.post_block(block)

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


# numba prepares many error messages that it never shows. Colouring each would ask the terminal about itself, and swap
# the standard streams while other threads use them.
errors.termcolor()._markup = lambda message, *_: message
default_manager.register(
    types.NamedTuple,
    lambda manager, kind: (_WholeTuple if is_built_in(kind.instance_class) else models.TupleModel)(manager, kind),
)
