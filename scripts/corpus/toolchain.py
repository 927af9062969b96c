"""What the generators share: the manifest entry, pinned packages and LLVM's programs."""

import fcntl
import functools
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "rllc-corpus"
TRIPLE = "amdgcn-amd-amdhsa"


@dataclass(frozen=True)
class Module:
    """One manifest line, for one LLVM release."""

    source: str
    name: str
    gfx: str
    llvm: int
    settings: dict[str, str]

    @property
    def file_name(self) -> str:
        return f"{self.source}-{self.name}.{self.gfx}.ll"


def read_manifest(manifest: Path, llvm: int) -> list[Module]:
    modules = []
    for line in manifest.read_text().splitlines():
        if words := line.partition("#")[0].split():
            source, name, gfx, releases, *settings = words
            if str(llvm) in releases.split(","):
                modules.append(Module(source, name, gfx, llvm, dict(each.split("=", 1) for each in settings)))
    return modules


def run(*command: str | Path, stdin: str = "", cwd: Path | None = None) -> str:
    """Returns a program's output, or raises with its error messages."""
    done = subprocess.run(command, input=stdin, cwd=cwd, capture_output=True, text=True, timeout=900)
    if done.returncode:
        raise RuntimeError(f"{command[0]} exited with {done.returncode}:\n{done.stderr[-2000:]}")
    return done.stdout


@functools.cache
def llvm_bin(major: int) -> Path:
    return Path(run(HERE / "../llvm-bin", str(major)).strip())


def cached_folder(name: str, fill: Callable[[Path], object]) -> Path:
    """Returns a folder of the cache, filled once however many processes ask."""
    folder = CACHE / "packages" / name
    folder.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            partial = Path(f"{folder}.partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            fill(partial)
            partial.rename(folder)
    return folder


def apt_get(*arguments: str, cwd: Path | None = None) -> None:
    """Runs apt-get, and once more on fresh package lists if that fails."""
    apt = ("apt-get", "-qq", "-o", "DPkg::Lock::Timeout=300")
    try:
        run(*apt, *arguments, cwd=cwd)
    except RuntimeError:
        run(*apt, "update")
        run(*apt, *arguments, cwd=cwd)


def debian(package: str) -> Path:
    """Unpacks a Debian package without installing it, and returns its root."""

    def unpack(folder: Path) -> None:
        apt_get("download", package, cwd=folder)
        run("dpkg-deb", "--extract", next(folder.glob("*.deb")), folder)

    return cached_folder(package, unpack)


def use_pypi(package: str, version: str) -> None:
    """Makes one release of a PyPI package importable."""
    pip = (sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", f"{package}=={version}")
    sys.path.insert(0, str(cached_folder(f"{package}-{version}", lambda folder: run(*pip, "--target", folder))))
