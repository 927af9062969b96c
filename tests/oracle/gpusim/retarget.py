"""Rewrites a kernel's IR into a host function that runs one work-item.

Where LLVM IR leaves a result open (NaN payloads, optional fusing and flushing, oversized shifts, conversions
that overflow), the rewritten code makes one choice when @oracle.variant is false and another when it is true.
"""

import re
import struct

ARGUMENT_SLOT_BYTES = 256
MAX_BRANCHES = 3000

_FLOAT = r"(?:<\d+ x (?:half|float|double)>|half|float|double)"
_INTEGER = r"(?:<\d+ x i\d+>|i\d+)"
_FLAGS = r"(?:(?:nnan|ninf|nsz|nuw|nsw|exact|noundef) )*"
_LAST_OPERAND = r"(%[\w.$-]+|%\"[^\"]+\")(?:, !.*)?$"
_MOVE_ASM = re.compile(r'call [^"\n]* asm (?:sideeffect )?"[sv]_mov_b(?:32|64) \$0, \$1", "[^"]*"\((.*)\).*')
"""Inline asm that only copies its operand, and so has a meaning on any CPU."""
_NAN = {"half": "0xH7E00", "float": "0x7FF8000000000000", "double": "0x7FF8000000000000"}
_OTHER_NAN = {"half": "0xHFFFF", "float": "0xFFFFFFFFE0000000", "double": "0xFFFFFFFFFFFFFFFF"}
_SIGNALLING_CLASS, _DENORMAL_CLASS = 0x1, 0x90

_PRELUDE = f"""
@oracle.variant = internal global i1 false
@oracle.thread = internal global i32 0
@oracle.branches = internal global i32 0
declare void @_exit(i32)
define internal void @oracle.require(i1 %holds) {{
  br i1 %holds, label %yes, label %no
no:
  call void @_exit(i32 1)
  unreachable
yes:
  ret void
}}
define internal void @oracle.count_branch() {{
  %old = load i32, ptr @oracle.branches
  %new = add i32 %old, 1
  store i32 %new, ptr @oracle.branches
  %few = icmp ult i32 %new, {MAX_BRANCHES}
  call void @oracle.require(i1 %few)
  ret void
}}
"""


class NoHostMeaning(Exception):
    """The kernel uses something that one work-item on a CPU cannot imitate."""


def _element(type_: str) -> str:
    return type_.strip("<>").split()[-1]


def _like(type_: str, element: str) -> str:
    """The type with the same number of elements."""
    return f"{type_.rpartition(' ')[0]} {element}>" if "<" in type_ else element


def _splat(type_: str, value: str | int) -> str:
    return f"splat ({_element(type_)} {value})" if "<" in type_ else str(value)


def _double(value: float) -> str:
    return "0x" + struct.pack(">d", value).hex().upper()


class _Rewriter:
    def __init__(self, flushed: set[str]) -> None:
        self.flushed = flushed
        self.helpers: dict[str, str] = {}
        self.count = 0

    def helper(self, result: str, parameters: list[str], body: str) -> str:
        """Defines a function of %a, %b and %c, whose body sets %first and %second: the results of the variants."""
        signature = ", ".join(f"{type_} %{name}" for type_, name in zip(parameters, "abc"))
        ending = f"%r = select i1 %variant, {result} %second, {result} %first\nret {result} %r"
        text = f"({signature}) {{\n%variant = load i1, ptr @oracle.variant\n{body}\n{ending}\n}}"
        return self.helpers.setdefault(f"define internal {result} @NAME{text}", f"@oracle.helper{len(self.helpers)}")

    def either_nan(self, t: str) -> str:
        select = f"select {_like(t, 'i1')} %nan, {t} {{}}, {t} %a"
        first, second = (select.format(_splat(t, nans[_element(t)])) for nans in (_NAN, _OTHER_NAN))
        return self.helper(t, [t], f"%nan = fcmp uno {t} %a, %a\n%first = {first}\n%second = {second}")

    def maybe_flushed(self, t: str) -> str:
        body = f"""%tiny = call {_like(t, "i1")} @llvm.is.fpclass({t} %a, i32 {_DENORMAL_CLASS})
            %zero = call {t} @llvm.copysign({t} zeroinitializer, {t} %a)
            %first = freeze {t} %a
            %second = select {_like(t, "i1")} %tiny, {t} %zero, {t} %a"""
        return self.helper(t, [t], body)

    def fma(self, t: str, may_split: bool) -> str:
        fused = f"%first = call {t} @llvm.fma({t} %a, {t} %b, {t} %c)"
        if _element(t) == "half":  # Going through float would round twice.
            wide = _like(t, "double")
            fused = "".join(f"%{name}.wide = fpext {t} %{name} to {wide}\n" for name in "abc")
            fused += f"%wide = call {wide} @llvm.fma({wide} %a.wide, {wide} %b.wide, {wide} %c.wide)\n"
            fused += f"%first = fptrunc {wide} %wide to {t}"
        product = f"call {t} {self.maybe_flushed(t)}({t} %exact)" if _element(t) in self.flushed else f"freeze {t} %exact"
        split = f"%exact = fmul {t} %a, %b\n%product = {product}\n%second = fadd {t} %product, %c"
        return self.helper(t, [t] * 3, f"{fused}\n{split if may_split else f'%second = freeze {t} %first'}")

    def minnum(self, t: str, name: str) -> str:
        flags, opposite = _like(t, "i1"), "max" if name == "min" else "min"
        body = f"""%first = call {t} @llvm.{name}imumnum({t} %a, {t} %b)
            %opposite = call {t} @llvm.{opposite}imumnum({t} %a, {t} %b)
            %equal = fcmp oeq {t} %a, %b
            %other.zero = select {flags} %equal, {t} %opposite, {t} %first
            %a.signals = call {flags} @llvm.is.fpclass({t} %a, i32 {_SIGNALLING_CLASS})
            %b.signals = call {flags} @llvm.is.fpclass({t} %b, i32 {_SIGNALLING_CLASS})
            %signals = or {flags} %a.signals, %b.signals
            %second = select {flags} %signals, {t} {_splat(t, _NAN[_element(t)])}, {t} %other.zero"""
        return self.helper(t, [t, t], body)

    def poison_unless(self, t: str, operand: str, condition: str) -> str:
        select = f"select {_like(t, 'i1')} %defined, {t} %a, {t}"
        return self.helper(t, [t, operand], f"{condition}\n%first = {select} zeroinitializer\n%second = {select} {_splat(t, -1)}")

    def conversion(self, t: str, source: str, is_signed: bool) -> str:
        wide, limit = _like(t, "double"), 2.0 ** (int(_element(t)[1:]) - is_signed)
        condition = f"""%wide = {"bitcast" if source == wide else "fpext"} {source} %b to {wide}
            %above = fcmp ogt {wide} %wide, {_splat(wide, _double(-limit * is_signed - 1))}
            %below = fcmp olt {wide} %wide, {_splat(wide, _double(limit))}
            %defined = and {_like(t, "i1")} %above, %below"""
        return self.poison_unless(t, source, condition)

    def temporary(self) -> str:
        self.count += 1
        return f"%oracle.{self.count}"

    def filters(self, operation: str) -> tuple[str, list[str]]:
        """The type of a result, and the calls that it has to go through, with {} for the value."""
        if match := re.match(rf"(?:shl|lshr|ashr) {_FLAGS}({_INTEGER}) .*, {_LAST_OPERAND}", operation):
            t = match[1]
            helper = self.poison_unless(t, t, f"%defined = icmp ult {t} %b, {_splat(t, _element(t)[1:])}")
            return t, [f"{helper}({t} {{}}, {t} {match[2]})"]
        if match := re.match(rf"fpto([su])i ({_FLOAT}) (.*) to ({_INTEGER})", operation):
            t = match[4]
            return t, [f"{self.conversion(t, match[2], match[1] == 's')}({t} {{}}, {match[2]} {match[3]})"]
        computed = (
            re.match(rf"f(?:add|sub|mul|div|rem) {_FLAGS}({_FLOAT}) ", operation)
            or re.match(rf"fp(?:ext|trunc) .* to ({_FLOAT})", operation)
            or re.match(rf"(?:tail )?call {_FLAGS}({_FLOAT}) @(?:oracle|llvm\.(?!fabs|copysign))", operation)
        )
        match = computed or re.match(rf"(?:load (?:volatile )?|bitcast .* to )({_FLOAT})", operation)
        if not match:
            return "", []
        t = match[1]
        helpers = [self.either_nan(t)] if computed else []
        if _element(t) in self.flushed:
            helpers.append(self.maybe_flushed(t))
        return t, [f"{helper}({t} {{}})" for helper in helpers]

    def rewrite(self, line: str) -> list[str]:
        if line.startswith("  br "):
            return ["  call void @oracle.count_branch()", line]
        name, _, operation = line.partition(" = ")
        if not name.startswith("  %"):
            return [line]
        if match := re.search(r"@llvm\.amdgcn\.work(item|group)\.id\.([xyz])", operation):
            return [f"{name} = {'load i32, ptr @oracle.thread' if match.groups() == ('item', 'x') else 'add i32 0, 0'}"]
        lines = []
        if match := re.match(rf"(?:extract|insert)element <(\d+) x .*, (i\d+) {_LAST_OPERAND}", operation):
            wide, inside = self.temporary(), self.temporary()  # The length may not fit in the index's own type.
            lines = [f"{wide} = zext {match[2]} {match[3]} to i128", f"{inside} = icmp ult i128 {wide}, {match[1]}"]
            lines.append(f"call void @oracle.require(i1 {inside})")
        if match := re.search(rf"({_FLOAT}) (@llvm\.(fma|fmuladd|minnum|maxnum)\.\w+)", operation):
            t, intrinsic = match[1], match[3]
            helper = self.fma(t, intrinsic == "fmuladd") if intrinsic[0] == "f" else self.minnum(t, intrinsic[:3])
            operation = operation.replace(match[2], helper)
        type_, calls = self.filters(operation)
        for call in calls:
            value = self.temporary()
            lines.append(f"{value} = {operation}")
            operation = f"call {type_} {call.replace('{}', value)}"
        return [*lines, f"{name} = {operation}"]


def _entry_point(ir: str, kernel: str) -> str:
    signature = re.search(rf"^define .*@{re.escape(kernel)}\((.*)\)", ir, re.MULTILINE)
    if not signature or "byref" in signature[1]:
        raise NoHostMeaning("the kernel's signature")
    types = re.findall(r"(?:^|, )(<[^>]*>|\[[^\]]*\]|\{[^}]*\}|[%\w.]+)[^%]*%", signature[1])
    lines = ["define void @oracle.run(ptr %slots, i32 %thread, i32 %variant) {"]
    lines += ["%flag = trunc i32 %variant to i1", "store i1 %flag, ptr @oracle.variant"]
    lines += ["store i32 %thread, ptr @oracle.thread", "store i32 0, ptr @oracle.branches"]
    for position, type_ in enumerate(types):
        lines.append(f"%slot{position} = getelementptr i8, ptr %slots, i32 {position * ARGUMENT_SLOT_BYTES}")
        lines.append(f"%argument{position} = load {type_}, ptr %slot{position}, align 1")
    arguments = ", ".join(f"{type_} %argument{position}" for position, type_ in enumerate(types))
    return "\n".join([*lines, f"call void @{kernel}({arguments})", "ret void", "}"])


def _flushed_types(ir: str) -> set[str]:
    flushing = r'"denormal-fp-math{}"="(?!ieee(,ieee)?")'
    if re.search(flushing.format(""), ir):
        return {"half", "float", "double"}
    return {"float"} if re.search(flushing.format("-f32"), ir) else set()


def has_loose_math(ir: str) -> bool:
    """Whether fast-math flags let each compiler round in its own way."""
    return bool(re.search(r'= (tail )?\w+ (\w+ )*?(fast|contract|reassoc|arcp|afn) |"unsafe-fp-math"="true"', ir))


def retarget(ir: str, kernel: str) -> str:
    """`ir` is as printed by opt. The result exports oracle.run(argument slots, work-item id, variant)."""
    ir = _MOVE_ASM.sub(r"freeze \1", ir)
    if obstacle := re.search(r"\bcall .*?(@llvm\.amdgcn\.(?!work(item|group)\.id)[\w.]+|\basm\b)", ir):
        raise NoHostMeaning(obstacle[1])
    if has_loose_math(ir):
        raise NoHostMeaning("fast-math flags")
    rewriter = _Rewriter(_flushed_types(ir))
    ir = re.sub(r"^(target |attributes |declare .*@llvm\.).*", "", ir, flags=re.MULTILINE)
    ir = re.sub(r",? addrspace\(\d+\)| #\d+| amdgpu_\w+(?= )| inreg\b", "", ir).replace("addrspacecast", "bitcast")
    ir = re.sub(r"(@llvm\.(?:mem\w+|lifetime\.\w+))\.p\d[\w.]*", r"\1", ir)
    body = [new for line in ir.splitlines() for new in rewriter.rewrite(line)]
    helpers = [text.replace("@NAME", name) for text, name in rewriter.helpers.items()]
    return "\n".join([*body, _PRELUDE, *helpers, _entry_point(ir, kernel), ""])
