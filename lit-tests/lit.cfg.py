"""Configures lit. Its parameters choose the release of llc (`llvm=N`), the build (`rllc=PATH`) and the `transport`."""

import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import lit.formats

RELEASES = range(14, 23)
REPOSITORY = Path(__file__).resolve().parent.parent


def llvm_bin(major):
    return Path(subprocess.check_output([REPOSITORY / "scripts/llvm-bin", str(major)], text=True).strip())


def offer(name, *command):
    """Replaces a word of a RUN line, unless it is part of a flag, a path or a longer name."""
    config.substitutions.append((rf"(?<![^\s|(;&]){name}(?![^\s|);&])", shlex.join(map(str, command))))


default_release = int((REPOSITORY / "llvm-version.txt").read_text())
release = int(lit_config.params.get("llvm", default_release))
rllc = Path(lit_config.params.get("rllc", REPOSITORY / "target/release/rllc")).resolve()
if not rllc.exists():
    lit_config.fatal(f"{rllc} is not built: run cargo build --release, or pass --param rllc=PATH")
tested_bin, default_bin = llvm_bin(release), llvm_bin(default_release)

config.name = f"rllc on LLVM {release}"
config.test_format = lit.formats.ShTest()
config.suffixes = [".ll", ".mir"]
config.excludes = ["Inputs"]
config.test_source_root = str(REPOSITORY / "lit-tests")
config.test_exec_root = str(rllc.parent / "lit" / str(release))
os.makedirs(config.test_exec_root, exist_ok=True)

# Kept by lit's own module, so that the folder lasts until lit exits.
lit.rllc_cache = tempfile.TemporaryDirectory(prefix="rllc-lit-")
config.environment["RLLC_CACHE_DIR"] = lit.rllc_cache.name
config.environment["RLLC_LLC"] = str(tested_bin / "llc")
config.environment["RLLC_FLAGS"] = f"--rllc-cache=off --rllc-verify --rllc-transport={lit_config.params.get('transport', 'auto')}"
# The oracle finds LLVM and its instruction tables through the first two. scripts/mutants sets the others.
passed_on = ("HOME", "XDG_CACHE_HOME", "RLLC_MUTANT", "RLLC_REACHED")
config.environment.update({name: os.environ[name] for name in passed_on if name in os.environ})

for program in ("rllc", "rllc-ir", "rllc-tool"):
    offer(program, rllc.with_name(program))
for program in ("llc", "opt", "llvm-as", "llvm-dis", "llvm-mc", "llvm-objdump", "llvm-readelf"):
    offer(program, tested_bin / program)
# Not every package of LLVM has FileCheck. `not` is built into lit's shell, which runs the program only for --crash.
offer("FileCheck", default_bin / "FileCheck")
config.environment["PATH"] += os.pathsep + str(default_bin)
offer("%check-kernel", REPOSITORY / "tests/oracle/check-kernel", f"--llvm={release}", f"--command={rllc}")

offer("clang", tested_bin / "clang")
offer("%clang", tested_bin / "clang", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx900", "-nogpulib", "-O2")
offer("%lld", tested_bin / "ld.lld")
offer("%check-opencl", REPOSITORY / "lit-tests/clang-and-lld/Inputs/check", rllc.with_name("rllc-tool"), tested_bin)
if lit_config.params.get("transport") != "mir" and release == default_release and (tested_bin / "clang").exists():
    config.available_features.add("clang-plugin")

if browser := shutil.which("chromium"):
    # Chromium does not start as root with its sandbox.
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    offline = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]
    offer("%browser", browser, "--headless", "--disable-gpu", *offline, *as_root, "--user-data-dir=%t.profile")
    config.available_features.add("browser")

config.available_features.add(f"llvm-{release}")
config.available_features.update(f"llvm-{major}-or-newer" for major in RELEASES if release >= major)
config.available_features.update(f"llvm-{major}-or-older" for major in RELEASES if release <= major)
if release == default_release and rllc.with_name("rllc-ir").exists():
    config.available_features.add("ir-stage")
