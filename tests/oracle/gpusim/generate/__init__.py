"""Writes random kernels that are free of undefined behaviour."""

from .indexed import IndexedKernel
from .kimm import KimmKernel
from .mixed import MixedKernel
from .sdwa import SdwaKernel
from .sgpr import SgprKernel

FAMILIES: dict[str, type[MixedKernel]] = {
    "mixed": MixedKernel,
    "sdwa": SdwaKernel,
    "indexed": IndexedKernel,
    "kimm": KimmKernel,
    "sgpr": SgprKernel,
}


def random_kernel(seed: int, family: str) -> str:
    """The kernel is named k, runs 64 work-items, and uses typed pointers, which every release parses."""
    return FAMILIES[family](seed).module()
