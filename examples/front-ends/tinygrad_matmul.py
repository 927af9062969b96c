"""Compiles a tinygrad matrix product to an object, with no GPU. usage: tinygrad_matmul.py rllc|stock OUTPUT

Set DEV=NULL:AMDLLVM:gfx1100.
"""

import sys
from pathlib import Path

import rllc_tinygrad
from tinygrad import Device, Tensor
from tinygrad.codegen import to_program
from tinygrad.uop.ops import Ops

if sys.argv[1] == "rllc":
    rllc_tinygrad.install()
product = (Tensor.empty(256, 256, dtype="half") @ Tensor.empty(256, 256, dtype="half")).relu()
(kernel,) = [call.src[0] for call in product.schedule_linear().src if call.src[0].op is Ops.SINK]
(binary,) = [part.arg for part in to_program(kernel, Device.default.renderer).src if part.op is Ops.BINARY]
Path(sys.argv[2]).write_bytes(binary)
