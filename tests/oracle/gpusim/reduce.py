"""Shrinks a failing kernel, written as the generators write them: one instruction a line, with typed pointers."""

import re
from collections.abc import Callable, Iterator

from .generate.mixed import GLOBAL

Lines = list[str]

_NAME = re.compile(r"%[\w.]+")
_TYPE = r"(?:<\d+ x [^>]+>|\w+)(?: addrspace\(\d\)\*)*"
_RESULT_TYPES = (
    rf"\w+ .* to ({_TYPE})$",
    r"extractelement <\d+ x ([^>]+)>",
    rf"select i1 [^,]+, ({_TYPE})",
    rf"(?![if]cmp|getelementptr)\w+ (?:volatile )?({_TYPE})",
)
_ROWS = 16


def _without_dead_code(lines: Lines) -> Lines:
    while True:
        operations = [line.split(" = ", 1)[-1] for line in lines]
        used = set(_NAME.findall("\n".join(operations)))
        live = [line for line in lines if not line.startswith("  %") or line.split()[0] in used]
        if live == lines:
            return lines
        lines = live


def _without_unused_functions(text: str) -> str:
    def keep_if_used(function: re.Match[str]) -> str:
        return function[0] if text.count(function[1]) > 1 else ""

    return re.sub(r"^(?:declare|define internal) .*?(@[\w.]+\().*\n(?:(?:  .*\n)+\}\n)?", keep_if_used, text, flags=re.M)


def _fresh_load(name: str, type_: str, row: int) -> Lines:
    pointer = f"{type_} addrspace(1)*"
    return [
        f"  {name}.row = getelementptr i32, {GLOBAL} %in, i32 {row % _ROWS * 256}",
        f"  {name}.base = bitcast {GLOBAL} {name}.row to {pointer}",
        f"  {name}.at = getelementptr {type_}, {pointer} {name}.base, i32 %lane",
        f"  {name} = load {type_}, {pointer} {name}.at",
    ]


def _simplifications(lines: Lines, at: int) -> Iterator[Lines]:
    """The kernel with one instruction replaced by an operand, by an argument or by a load."""
    name, _, operation = lines[at].strip().partition(" = ")
    result = next(filter(None, (re.match(pattern, operation) for pattern in _RESULT_TYPES)), None)
    if not result or "*" in result[1] or operation.startswith("load") or "%lane" in (name, *operation.split()[2:3]):
        return
    type_, before, after = result[1], lines[:at], lines[at + 1 :]
    if not operation.startswith("phi") and type_ != "i1":
        yield before + _fresh_load(name, type_, at) + after
    has_one_type = operation.startswith(("phi", "f", "call")) or " to " not in operation and "element" not in operation
    operands = _NAME.findall(operation) if has_one_type else re.findall(rf"{re.escape(type_)} (%[\w.]+)", operation)
    first = operation.startswith("select")
    for operand in dict.fromkeys(operands[first : first + (1 if operation.startswith("phi") else 2)]):
        yield [re.sub(rf"{re.escape(name)}(?![\w.])", operand, line) for line in before + after]


class _Reduction:
    def __init__(self, text: str, fails: Callable[[str], bool]) -> None:
        self.head, entry, rest = text.partition("entry:\n")
        body, ret, tail = rest.partition("  ret void\n")
        self.head, self.lines, self.tail = self.head + entry, body.splitlines(), ret + tail
        self.fails = fails

    def text(self, lines: Lines) -> str:
        return _without_unused_functions(self.head + "".join(f"{line}\n" for line in lines) + self.tail)

    def accept(self, lines: Lines) -> bool:
        lines = _without_dead_code(lines)
        if accepted := lines != self.lines and self.fails(self.text(lines)):
            self.lines = lines
        return accepted

    def drop_stores(self) -> None:
        stores = [line for line in self.lines if line.startswith("  store")]
        size = len(stores)
        while size > 1:
            size = (size + 1) // 2
            for start in range(0, len(stores), size):
                dropped = stores[start : start + size]
                if any(store in self.lines and store not in dropped for store in stores):
                    self.accept([line for line in self.lines if line not in dropped])
            stores = [store for store in stores if store in self.lines]

    def straighten(self) -> None:
        if not any(" = phi " in line for line in self.lines):
            self.accept([line for line in self.lines if not line.startswith("  br ") and not line.endswith(":")])

    def simplify(self) -> None:
        """Goes from the last instruction to the first, since a late replacement leaves the most dead."""
        for name in [line.split()[0] for line in reversed(self.lines) if line.startswith("  %")]:
            for at in [at for at, line in enumerate(self.lines) if line.startswith(f"  {name} =")]:
                any(map(self.accept, _simplifications(self.lines, at)))


def reduce(text: str, fails: Callable[[str], bool]) -> str:
    """Returns a smaller module for which `fails` still holds. It must be false for a module that does not parse."""
    reduction = _Reduction(text, fails)
    reduction.drop_stores()
    reduction.straighten()
    reduction.simplify()
    reduction.straighten()
    return reduction.text(reduction.lines)
