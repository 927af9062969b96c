"""Prints what a loader relies on in AMDGPU assembly or a code object. usage: abi.py LLVM_BIN FILE"""

import re
import subprocess
import sys
from pathlib import Path

FACT = re.compile(
    r"^\s*(\.(?:amdhsa_|amdgcn_target|globl|weak|hidden|protected|amdgpu_lds).*|(?:- )?\.[a-z_]+:.*|amdhsa\.target:.*"
    r"|(?:enable_\w+|user_sgpr_count|kernarg_segment\w+|workgroup_group\w+) = .*)",
    re.MULTILINE,
)
# What follows from the code, and so may differ.
DERIVED = re.compile(
    r"next_free|accum_offset|reserve_|private_segment_(fixed|wave|byte)|enable_private|dynamic_stack|inst_pref|[sva]gpr_count"
    r"(?<!user_sgpr_count)|spill_count|scratch_(en|memory)|stack_frame"
)


def facts(output: bytes, tools: Path) -> list[str]:
    if output.startswith(b"\x7fELF"):
        views = (["llvm-readelf", "--notes"], ["llvm-objdump", "-D", "-j", ".rodata"])
        runs = (subprocess.run([tools / program, *flags, "-"], input=output, capture_output=True) for program, *flags in views)
        output = b"".join(run.stdout for run in runs)
    return [line.removeprefix("- ") for line in FACT.findall(output.decode(errors="replace")) if not DERIVED.search(line)]


if __name__ == "__main__":
    print("\n".join(facts(Path(sys.argv[2]).read_bytes(), Path(sys.argv[1]))))
