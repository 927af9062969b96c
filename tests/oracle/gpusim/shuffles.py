"""Instructions that move values between lanes: DPP, v_permlane16 and ds_bpermute."""

import re
from collections.abc import Callable
from dataclasses import replace

from . import vector_alu
from .codeobject import Kernel
from .errors import Unsupported
from .instruction import Instruction
from .isa import Format
from .operands import SHUFFLED_NAME, lane_reader, register, scalar_reader
from .pseudocode import Mode
from .wavefront import EXEC, SHUFFLED, Step, Wavefront

_WORD = Format(32)

# The lane that a lane reads, given the control's number. None, or a lane outside the wave, is no source.
_DPP_CONTROLS: dict[str, Callable[[int, int], int | None]] = {
    "quad_perm": lambda lane, selects: lane & ~3 | selects >> 2 * (lane & 3) & 3,
    "row_shl": lambda lane, count: lane + count if lane % 16 + count < 16 else None,
    "row_shr": lambda lane, count: lane - count if lane % 16 >= count else None,
    "row_ror": lambda lane, count: lane & ~15 | (lane - count) % 16,
    "row_mirror": lambda lane, _: lane ^ 15,
    "row_half_mirror": lambda lane, _: lane ^ 7,
    "row_bcast": lambda lane, last: (lane & ~last) - 1,
    "row_share": lambda lane, chosen: lane & ~15 | chosen,
    "row_xmask": lambda lane, flipped: lane ^ flipped,
    "wave_shl": lambda lane, _: lane + 1,
    "wave_shr": lambda lane, _: lane - 1,
    "wave_rol": lambda lane, _: (lane + 1) % 64,
    "wave_ror": lambda lane, _: (lane - 1) % 64,
}
_DPP_WORD = re.compile(rf" ({'|'.join(_DPP_CONTROLS)}|row_mask|bank_mask|bound_ctrl|fi)\b:?(\S*)")
_FIRST_SOURCE = re.compile(r"(?<=[ |(-])v\d+\b")


def decode_dpp(instruction: Instruction, kernel: Kernel, mode: Mode) -> Step:
    """Shuffles the first source into a spare register, and runs the plain instruction on the lanes that are written."""
    settings = dict(_DPP_WORD.findall(instruction.text))
    control = next((name for name in settings if name in _DPP_CONTROLS), None)
    head, _, sources_text = _DPP_WORD.sub("", instruction.text).replace("_dpp", "", 1).partition(",")
    if not control or head.startswith("v_cmp") or "v[" in sources_text or not (first := _FIRST_SOURCE.search(sources_text)):
        raise Unsupported("this form of DPP")
    digits = [int(digit) for digit in re.findall(r"\d+", settings[control])]
    number = sum(digit << 2 * place for place, digit in enumerate(digits))
    lanes = range(kernel.descriptor.wave_size)
    origins = [origin if (origin := _DPP_CONTROLS[control](lane, number)) in lanes else None for lane in lanes]
    rows, banks = (int(settings[name], 0) for name in ("row_mask", "bank_mask"))
    enabled = sum((rows >> lane // 16 & banks >> lane // 4 % 4 & 1) << lane for lane in lanes)
    source = register(first[0], kernel).number
    plain = replace(instruction, text=f"{head},{_FIRST_SOURCE.sub(SHUFFLED_NAME, sources_text, 1)}")
    compute = vector_alu.decode(plain, kernel, mode)

    def step(wave: Wavefront) -> None:
        saved, values = wave.read_scalar(EXEC, 2), wave.vectors[source]
        readable = -1 if "fi" in settings else saved
        fetched = [values[origin] if origin is not None and readable >> origin & 1 else None for origin in origins]
        written = -1 if "bound_ctrl" in settings else sum(1 << lane for lane in lanes if fetched[lane] is not None)
        wave.vectors[SHUFFLED] = [value or 0 for value in fetched]
        wave.write_scalar(EXEC, 2, saved & enabled & written)
        compute(wave)
        wave.write_scalar(EXEC, 2, saved)

    return step


def _permute_rows(instruction: Instruction, kernel: Kernel) -> Step:
    flags = instruction.modifiers("op_sel").get("op_sel", "[0,0]")
    fetches_inactive, writes_zero = flags[1] == "1", flags[3] == "1"
    target, source = (register(text, kernel).number for text in instruction.operands[:2])
    low, high = (scalar_reader(text, kernel, _WORD) for text in instruction.operands[2:])
    other_row = 16 if "x16" in instruction.mnemonic else 0

    def step(wave: Wavefront) -> None:
        selects, readable = low(wave) | high(wave) << 32, -1 if fetches_inactive else wave.exec
        values, others = wave.vectors[source], [0] * wave.size if writes_zero else wave.vectors[target]
        origins = [(lane & ~15 ^ other_row) | selects >> 4 * (lane % 16) & 15 for lane in range(wave.size)]
        wave.write_vector(target, 1, [values[at] if readable >> at & 1 else other for at, other in zip(origins, others)])

    return step


def _gather(instruction: Instruction, kernel: Kernel) -> Step:
    """On gfx10 and gfx11, a lane reaches only the 32 lanes of its own half."""
    offset = int(instruction.modifiers("offset").get("offset", 0))
    target = register(instruction.operands[0], kernel).number
    addresses, data = (lane_reader(text, kernel, _WORD) for text in instruction.operands[1:])
    reach = 32 if kernel.target.generation in (10, 11) else kernel.descriptor.wave_size

    def step(wave: Wavefront) -> None:
        values, active = data(wave), wave.exec
        origins = [lane & -reach | (address + offset) // 4 % reach for lane, address in enumerate(addresses(wave))]
        wave.write_vector(target, 1, [values[origin] if active >> origin & 1 else 0 for origin in origins])

    return step


DECODERS: dict[str, Callable[[Instruction, Kernel], Step]] = {
    "v_permlane16_b32": _permute_rows,
    "v_permlanex16_b32": _permute_rows,
    "ds_bpermute_b32": _gather,
}
