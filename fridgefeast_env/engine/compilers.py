"""Shorter ways through Numba, which save about a third of the time to compile a game.

Numba optimises each function together with all that it calls, and makes machine code of it. A rule that is three calls
deep is so optimised four times, and only the kernel's copy is ever run. Here a rule stops at LLVM's IR, and the kernel
is optimised once.

This overrides private methods of Numba's. If a release stops calling them, compiling only takes longer.
"""

import functools
import gc
import sys
from typing import Any

from llvmlite import binding
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

ENVIRONMENT_PREFIX = "_ZN08NumbaEnv"
NOTICE = "Compiling the game, which is done once. `fridgefeast compile` does it all ahead of time."


class _RuleLibrary(JITCodeLibrary):
    def _optimize_functions(self, module: binding.ModuleRef) -> None:
        module.data_layout = str(self.codegen.target_data)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        """Numba goes on to fill in the function's environment, which `print` needs. Only that is loaded."""
        whole: binding.ModuleRef = self._final_module  # type: ignore[has-type]
        variables = [str(each) for each in whole.global_variables if each.name.startswith(ENVIRONMENT_PREFIX)]
        self._final_module = binding.parse_assembly("\n".join(variables))
        self._final_module.triple = whole.triple
        super()._finalize_final_module()  # type: ignore[misc]
        self._final_module = whole


class RuleCompiler(Compiler):
    def __init__(self, typing_context: Any, target_context: Any, library: object, *rest: Any) -> None:
        super().__init__(typing_context, target_context, _RuleLibrary(target_context.codegen(), "rule"), *rest)


class KernelCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        """Compiling makes millions of objects that last until it ends, so collecting garbage meanwhile is wasted."""
        _announce()
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()


@functools.cache
def _announce() -> None:
    if sys.stderr is not None and sys.stderr.isatty():
        print(NOTICE, file=sys.stderr)
