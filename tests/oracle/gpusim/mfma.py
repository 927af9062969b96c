"""Dense MFMA: D = A * B + C on matrices spread over the lanes. A float sum is rounded once, at the end."""

import re
from collections.abc import Callable
from operator import mul

from .codeobject import Kernel
from .errors import Unsupported
from .instruction import Instruction
from .isa import Format
from .numerics import FloatFormat, mask, signed
from .operands import find_register, lane_reader, register
from .wavefront import WORD, Step, Wavefront

_NAME = re.compile(r"v_mfma_([fi]32|f64)_(\d+)x\d+x(\d+)_?(?:\d+b_)?(f16|f32|f64|i8|bf16)(?:_1k)?")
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


def _decoder(element: str) -> Callable[[int], float]:
    bits = int(element.lstrip("bfi"))
    if element.startswith("i"):
        return lambda raw: signed(raw, bits)
    number, padding = (FloatFormat(32), 16) if element == "bf16" else (FloatFormat(bits), 0)
    return lambda raw: number.decode((raw & mask(bits)) << padding)


def _result_position(size: int, bits: int, lane: int, item: int) -> tuple[int, int]:
    """The block and row of the `item`th result that a lane holds. Its column is lane % size."""
    if bits == 64:
        return (0, lane // 16 + 4 * item) if size == 16 else (lane // 4 % 4, lane // 16)
    if size == 4:
        return lane // 4, item
    per_block = size * size // 64
    return item // per_block, item % 4 + 4 * (lane // size) + 8 * (item % per_block // 4)


def decode(instruction: Instruction, kernel: Kernel) -> Step:
    name = _NAME.fullmatch(instruction.mnemonic)
    if not name:
        raise Unsupported("this MFMA data type")
    result_type, size, depth, element = name[1], int(name[2]), int(name[3]), name[4]
    modifiers = instruction.modifiers("cbsz", "abid", "blgp")
    broadcast, chosen, pattern = (int(modifiers.get(field, 0)) for field in ("cbsz", "abid", "blgp"))
    bits, element_bits = int(result_type[1:]), int(element.lstrip("bfi"))
    target_text, a_text, b_text, c_text = instruction.operands
    target, words = register(target_text, kernel), bits // 32
    items = target.words // words
    blocks = 64 * items // size**2
    groups = 64 // (size * blocks)
    read_a, read_b = (lane_reader(text, kernel, Format(32, element[0], element_bits)) for text in (a_text, b_text))
    read_c = lane_reader(c_text, kernel, Format(bits, result_type[0], bits))
    c_stride = bits if find_register(c_text, kernel) else 0
    decode_element, decode_result, number = _decoder(element), _decoder(result_type), FloatFormat(bits)

    def vectors(lanes: list[int]) -> list[list[float]]:
        """The rows of A, or the columns of B, one block after another."""
        lows = range(0, depth // groups * element_bits, element_bits)
        return [
            [decode_element(raw >> low) for raw in lanes[first :: size * blocks] for low in lows]
            for first in range(size * blocks)
        ]

    def encode(total: float) -> int:
        if result_type == "i32":
            return int(total) & WORD
        return number.encode(total if total == total else float("nan"))

    def step(wave: Wavefront) -> None:
        b_lanes, addends = read_b(wave), read_c(wave)
        rows, columns = vectors(read_a(wave)), vectors([b_lanes[_B_LANE_PATTERNS[pattern](lane)] for lane in range(64)])
        for item in range(items):
            results = []
            for lane in range(64):
                block, row = _result_position(size, bits, lane, item)
                a_block = block >> broadcast << broadcast | chosen & mask(broadcast)
                products = map(mul, rows[a_block * size + row], columns[block * size + lane % size])
                results.append(encode(sum(products, decode_result(addends[lane] >> item * c_stride))))
            for word in range(words):  # MFMA ignores the exec mask.
                wave.vectors[target.number + item * words + word] = [result >> 32 * word & WORD for result in results]

    return step
