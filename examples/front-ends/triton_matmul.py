"""Compiles a Triton matrix product to a code object, with no GPU. usage: triton_matmul.py rllc|stock OUTPUT"""

import sys
from pathlib import Path

import rllc_triton
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget


@triton.jit
def matmul(a, b, c, depth, TILE: tl.constexpr):
    rows, inner = tl.arange(0, TILE), tl.arange(0, 32)
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, depth, 32):
        left = tl.load(a + rows[:, None] * depth + start + inner[None, :])
        right = tl.load(b + (start + inner[:, None]) * TILE + rows[None, :])
        total = tl.dot(left, right, total)
    tl.store(c + rows[:, None] * TILE + rows[None, :], total)


if sys.argv[1] == "rllc":
    rllc_triton.install()
signature = {"a": "*fp16", "b": "*fp16", "c": "*fp32", "depth": "i32", "TILE": "constexpr"}
kernel = triton.compile(triton.compiler.ASTSource(matmul, signature, {"TILE": 128}), GPUTarget("hip", "gfx942", 64))
Path(sys.argv[2]).write_bytes(kernel.asm["hsaco"])
