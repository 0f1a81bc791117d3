"""Optimise each kernel once, as a whole. Like `jit.py`, this relies on Numba's internals.

Numba would optimise every inner function and make its machine code, and then do both again inside each function that
calls it. That was a third of the wait on first use.
"""

from typing import Any

from llvmlite.binding import Linkage
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _NoMachineCode:
    """Numba's code generator, which must not be asked where an inner function's variables are."""

    def __init__(self, codegen: Any) -> None:
        self._codegen = codegen

    def __getattr__(self, name: str) -> Any:
        return getattr(self._codegen, name)

    def set_env(self, name: str, environment: Any) -> None:
        pass


class _InnerLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _KernelLibrary(JITCodeLibrary):
    """What it links in becomes private. So its bits cannot depend on which other kernels were loaded, and what it
    does not use is dropped, and need not be imported when it comes from the cache.

    Internal linkage would not do: the loader hands internal functions, whose arguments LLVM may have changed, to
    any later code that has the same name.
    """

    def finalize(self) -> None:
        self._own_variables = {variable.name for variable in self._final_module.global_variables}
        super().finalize()

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr and not function.name.startswith("NRT_"):
                function.linkage = Linkage.private
        for variable in self._final_module.global_variables:
            if variable.name.startswith("_ZN08NumbaEnv") and variable.name not in self._own_variables:
                variable.linkage = Linkage.private
        super()._optimize_final_module()


class InnerPipeline(Compiler):
    def __init__(self, typing_context: Any, target_context: Any, library: None, *rest: Any) -> None:
        own = _InnerLibrary(_NoMachineCode(target_context.codegen()), "inner")
        super().__init__(typing_context, target_context, own, *rest)


class KernelPipeline(Compiler):
    def __init__(self, typing_context: Any, target_context: Any, library: None, *rest: Any) -> None:
        own = _KernelLibrary(target_context.codegen(), "kernel")
        own.enable_object_caching()
        super().__init__(typing_context, target_context, own, *rest)
