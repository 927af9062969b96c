"""Triton kernels, compiled ahead of time as far as Triton's `llir` stage.

Settings: kernel=FILE.FUNCTION, dtype= (of pointers that have no annotation), the kernel's
constexpr parameters, and Triton's own options such as num_warps.
"""

import ast
import importlib
import os

from toolchain import Module, use_pypi


def generate(module: Module) -> str:
    os.environ["TRITON_DISABLE_LINE_INFO"] = "1"
    use_pypi("triton", "3.6.0")
    from triton._C.libtriton import ir
    from triton.backends.compiler import GPUTarget
    from triton.compiler.compiler import ASTSource, make_backend

    settings = dict(module.settings)
    file, function = settings.pop("kernel").split(".")
    kernel = getattr(importlib.import_module(file), function)
    pointer = "*" + settings.pop("dtype")
    values = {name: ast.literal_eval(value) for name, value in settings.items()}

    signature = {p.name: "constexpr" if p.is_constexpr else p.annotation or pointer for p in kernel.params}
    constants = {p.name: values.pop(p.name) for p in kernel.params if p.is_constexpr}
    # What Triton's launcher finds out about aligned tensors under 2 GiB with round sizes.
    hints = {}
    for index, kind in enumerate(signature.values()):
        if kind.startswith("*"):
            hints[(index,)] = [["tt.divisibility", 16], ["tt.pointer_range", 32]]
        elif kind == "i32":
            hints[(index,)] = [["tt.divisibility", 16]]
    source = ASTSource(kernel, signature, constants, hints)

    target = GPUTarget("hip", module.gfx, 64 if module.gfx.startswith("gfx9") else 32)
    backend = make_backend(target)
    options = backend.parse_options(values)
    context = ir.context()
    ir.load_dialects(context)
    backend.load_dialects(context)
    code = source.make_ir(target, options, backend.get_codegen_implementation(options), backend.get_module_map(), context)
    metadata: dict[str, int] = {}
    for stage in (backend.make_ttir, backend.make_ttgir, backend.make_llir):
        code = stage(code, metadata, options)
    if metadata["shared"] > 65536:
        raise ValueError(f"needs {metadata['shared']} bytes of LDS, so it could not be launched")
    return str(code)
