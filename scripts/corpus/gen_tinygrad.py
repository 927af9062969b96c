"""The longest kernel that tinygrad's AMD LLVM renderer makes for a tensor program.

Settings: program=FILE.FUNCTION, dtype=, and the function's integer parameters.
"""

import importlib
import os
import sys
import types

from toolchain import TRIPLE, Module, llvm_bin, run, use_pypi


def generate(module: Module) -> str:
    # tinygrad takes every GPU it does not know for one with RDNA3's matrix instructions.
    tensor_cores = module.gfx in ("gfx942", "gfx1100", "gfx1201")
    os.environ.update(DEV="NULL", CACHELEVEL="0", TC=str(int(tensor_cores)))
    use_pypi("tinygrad", "0.14.0")
    from tinygrad import Tensor
    from tinygrad.codegen import to_program
    from tinygrad.device import Compiler
    from tinygrad.helpers import Target
    from tinygrad.renderer.llvmir import AMDLLVMRenderer
    from tinygrad.uop.ops import Ops

    # Only the IR is wanted, so the renderer gets a compiler that does nothing and needs no libLLVM.
    stand_in = types.ModuleType("tinygrad.runtime.support.compiler_llvm")
    vars(stand_in).update(AMDLLVMCompiler=lambda _: Compiler())
    sys.modules[stand_in.__name__] = stand_in
    renderer = AMDLLVMRenderer(Target("AMD", "LLVM", module.gfx))

    settings = dict(module.settings)
    file, function = settings.pop("program").split(".")
    dtype = settings.pop("dtype")
    program = getattr(importlib.import_module(file), function)
    result = program(lambda *shape: Tensor.empty(*shape, dtype=dtype), **{key: int(n) for key, n in settings.items()})
    kernels = [call.src[0] for call in result.schedule_linear().src if call.src[0].op is Ops.SINK]
    sources = [part.arg for kernel in kernels for part in to_program(kernel, renderer).src if part.op is Ops.SOURCE]
    # tinygrad's allocas are in the wrong address space, which the verifier refuses; optimizing removes them.
    opt = (llvm_bin(module.llvm) / "opt", "-S", "-disable-verify", "-passes=default<O2>")
    return run(*opt, f"-mtriple={TRIPLE}", f"-mcpu={module.gfx}", stdin=max(sources, key=len))
