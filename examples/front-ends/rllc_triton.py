"""Makes rllc the code generator of Triton 3.6 for AMD GPUs: call `install()` before a kernel is compiled.

Triton's cache does not know of the change, so clear it once, or give it another TRITON_CACHE_DIR.
"""

import re
import subprocess
from collections.abc import Callable
from typing import Any

from triton import knobs


def install(rllc: str = "rllc") -> None:
    def replace_stage(backend: Any, stages: dict[str, Callable[..., Any]], options: Any, *_: object) -> None:
        def assembly(ir: str, metadata: dict[str, Any]) -> str:
            (metadata["name"],) = re.findall(r"define amdgpu_kernel void @(\w+)", ir)
            flags = ["-O3", "-relocation-model=pic", "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={options.arch}"]
            flags += ["-fp-contract=fast"] * options.enable_fp_fusion + ["-mattr=-real-true16"] * ("gfx11" in options.arch)
            return subprocess.run([rllc, *flags], input=ir, stdout=subprocess.PIPE, text=True, check=True).stdout

        if "amdgcn" in stages:
            stages["amdgcn"] = assembly

    knobs.runtime.add_stages_inspection_hook = replace_stage
