"""Makes rllc the code generator of tinygrad 0.14 under DEV=AMD:LLVM: call `install()` before a tensor is realized."""

import subprocess

from tinygrad import Device
from tinygrad.device import Compiler


class RllcCompiler(Compiler):
    def __init__(self, arch: str, rllc: str = "rllc", opt: str = "opt-22") -> None:
        # With no key, tinygrad leaves the caching to rllc.
        super().__init__()
        self.target = ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={arch}", "-mattr=+cumode"]
        self.rllc, self.opt = rllc, opt

    def compile(self, src: str) -> bytes:
        # tinygrad's allocas are in an address space that the verifier refuses. Optimizing removes them.
        module = subprocess.check_output([self.opt, *self.target, "-O2", "-disable-verify"], input=src.encode())
        return subprocess.check_output([self.rllc, *self.target, "-relocation-model=pic", "-filetype=obj"], input=module)


def install(rllc: str = "rllc", opt: str = "opt-22") -> None:
    renderer = Device.default.renderer
    renderer.compiler = RllcCompiler(renderer.target.arch, rllc, opt)
