"""Compiling a kernel's helpers no further than to the text that LLVM reads.

numba optimises every function and turns it into machine code, and does so again inside each caller. A helper is only
ever run inside a kernel, so that is wasted, and its loops would be unrolled before LLVM knew their lengths.
"""

from typing import Any

import llvmlite.binding
from numba.core import cgutils
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

from reloclab.compiling.content import is_built_in
from reloclab.compiling.passes import short_pipeline

_helpers: dict[object, Any] = {}


class _Compiler(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        is_plain = is_built_in(self.state.func_id.func) and not self.state.flags.nrt
        return [short_pipeline(self.state)] if is_plain else super().define_pipelines()


class HelperCompiler(_Compiler):
    def compile_extra(self, function: Any) -> Any:
        state = self.state
        # numba would compile it again for each kind of caller.
        key = function, tuple(state.args)
        if key not in _helpers:
            state.flags.no_compile = state.flags.no_cfunc_wrapper = True
            state.library = _Helper(state.targetctx.codegen(), function.__qualname__)
            # numba knows a function by its entry point, which must be a built-in method. This one is never called.
            result = _helpers[key] = super().compile_extra(function)._replace(entry_point=object().__dir__)
            state.targetctx.insert_user_function(result.entry_point, result.fndesc, [result.library])
        return _helpers[key]._replace(metadata={})


# Without numba's runtime there is no reference counting, which would cost more than a training step. No fastmath:
# one fused multiply-add changes a whole bicycle run.
INLINED = {
    "_nrt": False,
    "forceinline": True,
    "error_model": "numpy",
    "no_cpython_wrapper": True,
    "pipeline_class": HelperCompiler,
}


class KernelCompiler(_Compiler):
    def compile_extra(self, function: Any) -> Any:
        if not self.state.flags.nrt:
            self.state.library = _Kernel(self.state.targetctx.codegen(), function.__qualname__)
            self.state.library.enable_object_caching()
        return super().compile_extra(function)


class _Unoptimised(JITCodeLibrary):  # type: ignore[misc]
    def add_ir_module(self, module: Any) -> None:
        # LLVM trusts AVX2's vector look-ups only on some of Intel's processors. Elsewhere it would take a test's
        # steps one at a time, with branches that cannot be guessed, which is three times slower.
        if "+avx2" in (features := self._codegen._tm_features):
            for function in module.functions:
                if not function.is_declaration:
                    set.add(function.attributes, f'"target-features"="{features},+fast-gather"')
        self._final_module.link_in(llvmlite.binding.parse_assembly(cgutils.normalize_ir_text(str(module))))

    def reached(self) -> list[Any]:
        """Each library that it needs, after all that call it: LLVM links in only what is already called."""
        order: dict[Any, None] = {}

        def visit(library: Any) -> None:
            for callee in library._linking_libraries if isinstance(library, _Unoptimised) else ():
                if callee not in order:
                    visit(callee)
                    order[callee] = None

        visit(self)
        return list(order)[::-1]


class _Helper(_Unoptimised):
    def finalize(self) -> None:
        for function in self._final_module.functions:
            if not function.is_declaration and function.linkage == llvmlite.binding.Linkage.external:
                function.linkage = "linkonce_odr"
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """For callers that numba compiles in its own way."""
        module = self._final_module.clone()
        for function in module.functions:
            if function.linkage == llvmlite.binding.Linkage.linkonce_odr:
                function.linkage = "external"
        _link(module, self)
        for function in module.functions:
            if not function.is_declaration and function.linkage == llvmlite.binding.Linkage.external:
                function.linkage = "linkonce_odr"
        return module


class _Kernel(_Unoptimised):
    def finalize(self) -> None:
        _link(self._final_module, self)
        # The wrapper that takes the arguments from Python is long, and is not worth optimising.
        for function in self._final_module.functions:
            if function.name.startswith("_ZN7cpython"):
                function.add_function_attribute("noinline")
                function.add_function_attribute("optnone")
        # No references are counted, so the first of numba's two rounds, which is for pruning counts, is not needed.
        # Copies of a short loop whose length is unknown take long to compile, and run no faster.
        llvmlite.binding.set_option("", "-unroll-runtime=false")
        options = llvmlite.binding.create_pipeline_tuning_options(speed_level=3)
        options.loop_vectorization, options.slp_vectorization, options.loop_interleaving = True, False, False
        builder = llvmlite.binding.create_pass_builder(self._codegen._tm, options)
        builder.getModulePassManager().run(self._final_module, builder)
        self._finalize_final_module()


def _link(module: Any, library: _Unoptimised) -> None:
    for callee in library.reached():
        module.link_in(callee._final_module if isinstance(callee, _Helper) else callee._get_module_for_linking(), True)
