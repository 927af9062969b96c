"""Dense MFMA and WMMA: D = A * B + C on matrices spread over the lanes. A float sum is rounded once, at the end."""

import math
import re
import struct
from array import array
from collections.abc import Callable, Sequence
from operator import mul

from .codeobject import Kernel
from .errors import Unsupported
from .instruction import Instruction
from .isa import Format
from .numerics import mask
from .operands import Reader, find_register, lane_reader, register
from .wavefront import WORD, Lanes, Step, Wavefront

_MFMA = re.compile(r"v_mfma_([fi]32|f64)_(\d+)x\d+x(\d+)_?(?:\d+b_)?(f16|f32|f64|i8|bf16)(?:_1k)?")
_WMMA = re.compile(r"v_wmma_f32_16x16x16_(f16|bf16)")
_STRUCT_CODES = {"f16": "e", "f32": "f", "f64": "d", "i8": "b", "i32": "i", "bf16": "H"}
_B_LANE_PATTERNS: tuple[Callable[[int], int], ...] = (
    lambda lane: lane,
    lambda lane: lane % 32,
    lambda lane: lane % 32 + 32,
    lambda lane: (lane + 16) % 64,
    lambda lane: lane % 16,
    lambda lane: lane % 16 + 16,
    lambda lane: lane % 16 + 32,
    lambda lane: lane % 16 + 48,
)


def _bits(element: str) -> int:
    return int(element.lstrip("bfi"))


def _decoded(lanes: Lanes, element: str, per_lane: int) -> Sequence[float]:
    """The first `per_lane` elements of each lane, one lane after another."""
    size = per_lane * _bits(element) // 8
    kept = mask(8 * size)
    raw = b"".join([(value & kept).to_bytes(size, "little") for value in lanes])
    values = struct.unpack(f"<{per_lane * len(lanes)}{_STRUCT_CODES[element]}", raw)
    return array("f", array("I", [value << 16 for value in values]).tobytes()) if element == "bf16" else values


def _encoded(totals: list[float], element: str) -> list[Lanes]:
    """The one or two registers that hold a result for each lane."""
    if element == "i32":
        return [[int(total) & WORD for total in totals]]
    floats = array(_STRUCT_CODES[element], [total if total == total else math.nan for total in totals])
    words, count = array("I", floats.tobytes()).tolist(), _bits(element) // 32
    return [words[word::count] for word in range(count)]


def _vectors(lanes: Lanes, element: str, count: int, depth: int) -> list[list[float]]:
    """The `count` rows of A, or columns of B. Each is spread over the lanes with its number, modulo `count`."""
    per_lane = depth * count // len(lanes)
    values = _decoded(lanes, element, per_lane)
    starts = (range(first * per_lane, len(values), count * per_lane) for first in range(count))
    return [[value for start in vector for value in values[start : start + per_lane]] for vector in starts]


def _multiply_add(
    instruction: Instruction,
    kernel: Kernel,
    result_type: str,
    factors: Callable[[Wavefront], tuple[list[list[float]], list[list[float]]]],
    position: Callable[[int, int], tuple[int, int]],
) -> Step:
    """`position` gives, for a lane and one of its results, the row and the column among those of `factors`."""
    target, addend_text = register(instruction.operands[0], kernel), instruction.operands[3]
    addend, words = find_register(addend_text, kernel), _bits(result_type) // 32
    constant = lane_reader(addend_text, kernel, Format(32 * words, result_type[0], 32 * words))
    plan = [[position(lane, item) for lane in range(kernel.descriptor.wave_size)] for item in range(target.words // words)]

    def step(wave: Wavefront) -> None:
        rows, columns = factors(wave)
        results = []
        for item, places in enumerate(plan):
            lanes = wave.read_vector(addend.number + item * words, words) if addend else constant(wave)
            addends = zip(places, _decoded(lanes, result_type, 1))
            results += _encoded([sum(map(mul, rows[row], columns[column]), old) for (row, column), old in addends], result_type)
        wave.vectors.update(enumerate(results, target.number))  # The exec mask is ignored.

    return step


def _factor_readers(instruction: Instruction, kernel: Kernel, element: str) -> list[Reader]:
    return [lane_reader(text, kernel, Format(32, element[0], _bits(element))) for text in instruction.operands[1:3]]


def _result_position(size: int, bits: int, lane: int, item: int) -> tuple[int, int]:
    """The block and row of the `item`th result that a lane holds. Its column is lane % size."""
    if bits == 64:
        return (0, lane // 16 + 4 * item) if size == 16 else (lane // 4 % 4, lane // 16)
    if size == 4:
        return lane // 4, item
    per_block = size * size // 64
    return item // per_block, item % 4 + 4 * (lane // size) + 8 * (item % per_block // 4)


def decode_mfma(instruction: Instruction, kernel: Kernel) -> Step:
    name = _MFMA.fullmatch(instruction.mnemonic)
    if not name:
        raise Unsupported("this MFMA data type")
    result_type, size, depth, element = name[1], int(name[2]), int(name[3]), name[4]
    modifiers = instruction.modifiers("cbsz", "abid", "blgp")
    broadcast, chosen, pattern = (int(modifiers.get(field, 0)) for field in ("cbsz", "abid", "blgp"))
    bits = _bits(result_type)
    blocks = 64 * register(instruction.operands[0], kernel).words * 32 // bits // size**2
    read_a, read_b = _factor_readers(instruction, kernel, element)
    b_sources = [_B_LANE_PATTERNS[pattern](lane) for lane in range(64)]

    def factors(wave: Wavefront) -> tuple[list[list[float]], list[list[float]]]:
        a, b, count = read_a(wave), read_b(wave), size * blocks
        return _vectors(a, element, count, depth), _vectors([b[lane] for lane in b_sources], element, count, depth)

    def position(lane: int, item: int) -> tuple[int, int]:
        block, row = _result_position(size, bits, lane, item)
        a_block = block >> broadcast << broadcast | chosen & mask(broadcast)
        return a_block * size + row, block * size + lane % size

    return _multiply_add(instruction, kernel, result_type, factors, position)


def decode_wmma(instruction: Instruction, kernel: Kernel) -> Step:
    """On gfx11 each half of the wave holds all of A and B. On gfx12 each holds half of the depth."""
    name = _WMMA.fullmatch(instruction.mnemonic)
    instruction.modifiers()
    if not name or kernel.descriptor.wave_size != 32:
        raise Unsupported("this WMMA data type or wave size")
    element, is_repeated = name[1], kernel.target.generation == 11
    readers = _factor_readers(instruction, kernel, element)

    def factors(wave: Wavefront) -> tuple[list[list[float]], list[list[float]]]:
        rows, columns = (_vectors(read(wave), element, 32 if is_repeated else 16, 16) for read in readers)
        return rows, columns

    def position(lane: int, item: int) -> tuple[int, int]:
        half = lane // 16
        return (16 * half + 2 * item + half, lane) if is_repeated else (item + 8 * half, lane % 16)

    return _multiply_add(instruction, kernel, "f32", factors, position)
