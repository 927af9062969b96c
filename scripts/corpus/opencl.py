"""Compiles OpenCL C to optimized IR, with the built-in functions linked in."""

import tempfile
from pathlib import Path

from toolchain import TRIPLE, Module, apt_get, debian, llvm_bin, run


def rocm_controls(gfx: str) -> str:
    """The constants that ROCm's device libraries branch on; Debian's copy knows no recent GPU."""
    major, minor, stepping = int(gfx[3:-2]), int(gfx[-2], 16), int(gfx[-1], 16)
    constants = {
        "ISA_version": f"i32 {major * 1000 + minor * 100 + stepping}",
        "ABI_version": "i32 500",
        "wavefrontsize64": f"i8 {int(major < 10)}",
        "correctly_rounded_sqrt32": "i8 0",
        "daz_opt": "i8 0",
        "finite_only_opt": "i8 0",
        "unsafe_math_opt": "i8 0",
    }
    lines = [f"@__oclc_{name} = linkonce_odr addrspace(4) constant {value}" for name, value in constants.items()]
    return "\n".join([f'target triple = "{TRIPLE}"', *lines])


def libraries(module: Module, scratch: Path) -> list[Path]:
    if module.llvm == 14:  # ROCm's libraries are LLVM 15 bitcode. libclc has no image functions.
        return [debian("libclc-14") / "usr/lib/clc/amdgcn--amdhsa.bc"]
    controls = scratch / "controls.bc"
    run(llvm_bin(module.llvm) / "llvm-as", "-o", controls, stdin=rocm_controls(module.gfx))
    rocm = debian("rocm-device-libs")
    return [*(next(rocm.rglob(f"{name}.bc")) for name in ("opencl", "ocml", "ockl")), controls]


def compile_opencl(module: Module, source: str, include: Path, defines: dict[str, str], *options: str) -> str:
    clang = llvm_bin(module.llvm) / "clang"
    if not clang.exists():
        apt_get("install", "--yes", "--no-install-recommends", f"clang-{module.llvm}")
    with tempfile.TemporaryDirectory() as scratch:
        linked = [
            word
            for library in libraries(module, Path(scratch))
            for word in ("-Xclang", "-mlink-builtin-bitcode", "-Xclang", str(library))
        ]
        return run(
            *(str(clang), f"--target={TRIPLE}", f"-mcpu={module.gfx}", "-nogpulib", *linked),
            *("-mllvm", "-amdgpu-internalize-symbols"),  # As ROCm does: only kernels are entry points.
            *("-x", "cl", "-cl-std=CL1.2", "-O3", "-w", "-S", "-emit-llvm", "-I.", *options),
            *(f"-D{name}={value}" for name, value in (defines | module.settings).items()),
            *("-o", "-", "-"),
            stdin=source,
            cwd=include,
        )
