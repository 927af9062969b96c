"""Reads cases, and judges an llc-compatible command on one. docs/testing.md describes their headers."""

import os
import re
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
CHECK_KERNEL = HERE / "../oracle/check-kernel"
NEWEST = int((HERE / "../../llvm-version.txt").read_text())
JOBS = 2
KINDS = ("wrong-code", "crash", "size", "slower", "stays-right")
REQUIRED = ("KIND", "ARGS", "APPLIES", "SEEN-ON", "SEEN", "WANTED")
OPTIONAL = ("COUNT", "LOOP-COUNT", "SIZE", "OR-ERROR", "EXECUTE")


class Failure(Exception):
    """Why a case failed, in one line."""


@dataclass(frozen=True)
class Case:
    path: Path
    header: dict[str, list[str]]

    @staticmethod
    def read(path: Path) -> "Case":
        header: dict[str, list[str]] = {}
        for key, value in re.findall(r"^[;#] ([A-Z][A-Z-]+): *(.*)$", path.read_text(), re.M):
            header.setdefault(key, []).append(value)
        unknown = [key for key in header if key not in REQUIRED + OPTIONAL and not key.startswith("CHECK")]
        missing = [key for key in REQUIRED if key not in header]
        if unknown or missing or header["KIND"][0] not in KINDS:
            raise ValueError(f"{path.name}: bad KIND, unknown lines {unknown} or missing lines {missing}")
        return Case(path, header)

    def all(self, key: str) -> list[str]:
        return self.header.get(key, [])

    @property
    def kind(self) -> str:
        return self.header["KIND"][0]

    def applies_to(self, major: int) -> bool:
        return in_range(major, self.header["APPLIES"][0].split()[0])


@dataclass(frozen=True)
class Tools:
    major: int
    bin: Path
    filecheck: Path
    command: str | None
    timeout: float

    def run(self, *argv: str | Path) -> subprocess.CompletedProcess[str]:
        """Runs one program; past the time limit, ends it and everything it started."""
        env = {**os.environ, "RLLC_LLC": str(self.bin / "llc")}
        with subprocess.Popen(
            argv,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                out, err = process.communicate(timeout=self.timeout)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                raise Failure(f"{Path(argv[0]).name} ran for more than {self.timeout:g} s") from None
        return subprocess.CompletedProcess(argv, process.returncode, out, err)


def in_range(number: int, span: str) -> bool:
    """Whether number lies in a span written 'N', 'N-M' or 'N+'."""
    if span.endswith("+"):
        return number >= int(span[:-1])
    low, _, high = span.partition("-")
    return int(low) <= number <= int(high or low)


def complaint(stderr: str) -> str:
    """The most telling line of a program's diagnostics."""
    for pattern in (r"(?:error|ERROR): .*", r"Running pass '.*' on function", r"\S.*"):
        if found := re.search(pattern, stderr):
            return found[0][:160]
    return "no message"


def code_lines(assembly: str) -> list[str]:
    """The instructions and labels of an assembly file, without comments or indentation."""
    text = re.sub(r"\.amdgpu_metadata.*?\.end_amdgpu_metadata", "", assembly, flags=re.S)
    lines = (" ".join(line.partition(";")[0].split()) for line in text.splitlines())
    return [line for line in lines if re.fullmatch(r"[\w.$]+:|[a-z].*", line)]


def loop_lines(code: list[str]) -> list[str]:
    """The lines that lie between a label and a later branch to it."""
    labels: dict[str, int] = {}
    inside: set[int] = set()
    for at, line in enumerate(code):
        if line.endswith(":"):
            labels[line[:-1]] = at
        elif (branch := re.fullmatch(r"s_c?branch\w* (\S+)", line)) and branch[1] in labels:
            inside.update(range(labels[branch[1]], at + 1))
    return [code[at] for at in sorted(inside)]


def check_counts(rules: list[str], lines: list[str], where: str) -> None:
    for rule in rules:
        span, pattern = rule.split(maxsplit=1)
        found = len(re.findall(pattern, "\n".join(lines), re.M))
        if not in_range(found, span):
            raise Failure(f"{found} of /{pattern}/ {where}, wanted {span}")


def assemble(tools: Tools, args: list[str], source: Path) -> Path:
    target = [re.sub("^-mtriple", "-triple", a) for a in args if a.startswith(("-mtriple=", "-mcpu=", "-mattr="))]
    obj = source.with_suffix(".o")
    result = tools.run(tools.bin / "llvm-mc", *target, "-filetype=obj", source, "-o", obj)
    if result.returncode:
        raise Failure(f"does not assemble: {complaint(result.stderr)}")
    return obj


def check_size(tools: Tools, assembly: str, obj: Path) -> None:
    symbols = tools.run(tools.bin / "llvm-readelf", "--symbols", obj).stdout
    encoded = sorted(map(int, re.findall(r"(\d+) +FUNC ", symbols)))
    reported = sorted(map(int, re.findall(r"; codeLenInByte = (\d+)", assembly)))
    if not reported or reported != encoded:
        raise Failure(f"reports {reported} bytes of code, encodes {encoded}")


def check_execution(case: Case, tools: Tools, args: list[str], options: list[str]) -> None:
    mcpu = next(arg for arg in args if arg.startswith("-mcpu="))
    command = ["--command", tools.command] if tools.command else []
    result = tools.run(CHECK_KERNEL, f"--llvm={tools.major}", *command, f"-{mcpu}", *options, case.path, *args)
    if result.returncode:
        raise Failure(f"when run: {complaint(result.stdout + result.stderr)}")


def check_run(case: Case, tools: Tools, args: list[str], output: Path) -> None:
    result = tools.run(tools.command or tools.bin / "llc", *args, case.path, "-o", output)
    # A case's own name in a message must not satisfy its OR-ERROR pattern.
    diagnostics = "\n".join(re.findall(r"error: .*", result.stderr)).replace(case.path.stem, "")
    if result.returncode == 1 and any(re.search(pattern, diagnostics) for pattern in case.all("OR-ERROR")):
        return
    if result.returncode or diagnostics:
        raise Failure(f"status {result.returncode}: {complaint(result.stderr)}")
    if not output.exists():
        raise Failure("wrote no output")

    assembly = output.read_text(errors="replace")
    obj = assemble(tools, args, output)
    code = code_lines(assembly)
    check_counts(case.all("COUNT"), code, "in the code")
    check_counts(case.all("LOOP-COUNT"), loop_lines(code), "in loops")
    if case.all("SIZE"):
        check_size(tools, assembly, obj)
    if any(key.startswith("CHECK") for key in case.header):
        result = tools.run(tools.filecheck, case.path, "--input-file", output)
        if result.returncode:
            line = re.search(r":(\d+):", result.stderr)
            raise Failure(f"line {line[1] if line else '?'}: {complaint(result.stderr)}")
    for options in case.all("EXECUTE"):
        check_execution(case, tools, args, options.split())


def judge(case: Case, tools: Tools) -> str | None:
    """The line to print if the case fails."""
    for args in case.all("ARGS"):
        try:
            with tempfile.TemporaryDirectory() as folder:
                check_run(case, tools, args.split(), Path(folder) / "out.s")
        except Failure as failure:
            which_run = f" [{args}]" if len(case.all("ARGS")) > 1 else ""
            return f"FAIL {case.path.stem} (LLVM {tools.major}, {case.kind}){which_run}: {failure}"
    return None


def llvm_bin(major: int) -> Path:
    found = subprocess.run([HERE / "../../scripts/llvm-bin", str(major)], stdout=subprocess.PIPE, text=True)
    if found.returncode:
        raise ValueError(f"LLVM {major} is not available")
    return Path(found.stdout.strip())


def select_cases(folder: Path, names: list[str], kinds: Sequence[str]) -> list[Case]:
    paths = {path.stem: path for path in sorted(folder.resolve().iterdir()) if path.suffix in (".ll", ".mir")}
    wanted = [Path(name).stem for name in names] or list(paths)
    if unknown := [name for name in wanted if name not in paths]:
        raise ValueError(f"no such case: {', '.join(unknown)}")
    return [case for name in wanted if (case := Case.read(paths[name])).kind in kinds]
