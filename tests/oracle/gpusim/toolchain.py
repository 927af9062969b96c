"""Finds and runs LLVM's programs."""

import subprocess
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from .errors import OracleError

_REPOSITORY = Path(__file__).resolve().parents[3]

TOOLS_RELEASE = int((_REPOSITORY / "llvm-version.txt").read_text())
"""The release that links, disassembles and builds the host reference, whichever llc is tested."""

_LLVM_BIN = _REPOSITORY / "scripts" / "llvm-bin"
_TIMEOUT_SECONDS = 300


def run(
    *command: str | Path,
    stdin: str = "",
    env: Mapping[str, str] | None = None,
    error: type[OracleError] = OracleError,
) -> str:
    """Returns the command's standard output, or raises `error` with its complaint."""
    name = Path(command[0]).name
    try:
        done = subprocess.run(
            command, input=stdin, env=env, capture_output=True, text=True, errors="replace", timeout=_TIMEOUT_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise error(f"{name} ran for more than {_TIMEOUT_SECONDS} s") from None
    if done.returncode:
        complaint = "\n".join(done.stderr.strip().splitlines()[:8])
        raise error(f"{name} ended with status {done.returncode}: {complaint}")
    return done.stdout


@cache
def _bin_folder(release: int) -> Path:
    return Path(run(_LLVM_BIN, str(release)).strip())


def llvm(program: str, release: int = TOOLS_RELEASE) -> Path:
    return _bin_folder(release) / program
