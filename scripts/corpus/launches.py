"""How to launch one workgroup of a corpus kernel, so that its loops take a few trips and its results stay finite."""

import math
import random
import re
import struct
from functools import cache

from gpusim.codeobject import Kernel
from gpusim.inputs import Launch
from toolchain import Module

_LDS_BYTES = 1 << 16
_BUFFER_BYTES = {"triton": 1 << 21, "tinygrad": 1 << 24}
_PERIOD = 32749
"""Of a buffer's elements. It is prime, so that no two rows of a tile are alike."""
_SECOND_WORKGROUP = (1, 1, 0)
"""The first would hide a lost workgroup id."""
_TRIPS = 3
_RAGGED = 16
"""How far sizes fall short of whole tiles, so that masks matter. The kernels assume multiples of 16."""

SOURCES = tuple(_BUFFER_BYTES)


@cache
def _pattern(dtype: str, position: int) -> bytes:
    rng = random.Random(position)
    if dtype == "i8":
        return rng.randbytes(_PERIOD)
    values = [rng.uniform(-1, 1) for _ in range(_PERIOD)]
    if dtype in ("bf16", "bfloat16"):
        return b"".join(struct.pack("<f", value)[2:] for value in values)
    return struct.pack(f"<{_PERIOD}{'e' if dtype in ('fp16', 'half') else 'f'}", *values)


def _triton_scalars(settings: dict[str, str]) -> list[int | float]:
    sizes = {name: int(value) for name, value in settings.items() if value.isdigit()}
    match settings["kernel"].partition(".")[2]:
        case "matmul":
            return [2 * sizes["BM"] - _RAGGED, 2 * sizes["BN"] - _RAGGED, _TRIPS * sizes["BK"] - _RAGGED]
        case "attention":
            return [_TRIPS * sizes["BN"], 0.25]
        case "softmax":
            return [sizes["BLOCK"] - _RAGGED]
        case "layer_norm":
            return [_TRIPS * sizes["BLOCK"] - _RAGGED, 1e-5]
    raise LookupError(f"no arguments are known for {settings['kernel']}")


def _tinygrad_shape(kernel: Kernel, ir: str) -> list[int]:
    """A kernel's name lists its grid's sizes, then its workgroup's. Loops are long, so only a part runs if no LDS is shared."""
    sizes = [int(size) for size in kernel.name.split("_")[1:]]
    grid_axes, axes = (len(set(re.findall(rf"{kind}\.id\.[xyz]", ir))) for kind in ("workgroup", "workitem"))
    for start in range(grid_axes, len(sizes)):
        width, *others = shape = sizes[start : start + axes]
        if math.prod(shape) == kernel.max_threads:
            runs_whole = kernel.descriptor.lds_size or " phi " not in ir
            return shape if runs_whole else [width, *(min(size, 2) for size in others)]
    raise LookupError(f"the name {kernel.name} gives no workgroup size")


def launch_for(module: Module, ir: str, kernel: Kernel) -> Launch:
    is_triton, size = module.source == "triton", _BUFFER_BYTES[module.source]
    scalars = iter(_triton_scalars(module.settings) if is_triton else [])
    shape = [kernel.max_threads] if is_triton else _tinygrad_shape(kernel, ir)
    is_buffer = tuple(it.kind == "global_buffer" for it in kernel.arguments if not it.kind.startswith("hidden_"))
    arguments = []
    for position, is_pointer in enumerate(is_buffer):
        if is_pointer:
            pattern = _pattern(module.settings["dtype"], position)
            arguments.append((pattern * (size // len(pattern) + 1))[:size])
        else:
            value = next(scalars)
            arguments.append(struct.pack("<f" if isinstance(value, float) else "<i", value))
    _, height, depth, *_ = *shape, 1, 1
    return Launch(
        seed=0,
        threads=math.prod(shape),
        arguments=tuple(arguments),
        is_buffer=is_buffer,
        height_and_depth=(height, depth),
        workgroup=_SECOND_WORKGROUP,
        dynamic_lds_bytes=_LDS_BYTES - kernel.descriptor.lds_size if is_triton else 0,
        preloads_arguments=True,
    )
