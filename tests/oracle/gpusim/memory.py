"""Loads and stores: scalar, global, flat, scratch, raw buffer and LDS."""

import re
from collections.abc import Callable
from typing import NamedTuple

from .codeobject import Kernel
from .errors import Unsupported, WrongCode
from .instruction import Instruction
from .isa import Format
from .numerics import mask, signed
from .operands import Reader, lane_reader, register, scalar_reader
from .wavefront import LDS_APERTURE, SCRATCH_APERTURE, WORD, Step, Wavefront

SCRATCH_DESCRIPTOR = 0x00E0_0000_FFFF_FFFF_8000_0020_0000_0000
"""The buffer resource that a kernel is given for its scratch memory."""

_CACHE_POLICIES = ("glc", "slc", "dlc", "sc0", "sc1", "nt", "th", "scope")
_WORD = Format(32)
_OUT_OF_RANGE = -1
"""In place of an address: a load gives zero, and a store is dropped."""


class _Access(NamedTuple):
    """The bytes that one lane moves, and where in its registers they go."""

    size: int
    is_signed: bool
    half: int | None


def _parse_access(suffix: str) -> _Access:
    half = (1 if "hi" in suffix.split("_") else 0) if "d16" in suffix else None
    name = re.sub(r"_?(d16|hi)_?", "", suffix)
    if match := re.fullmatch(r"([biu])(\d+)", name):
        return _Access(int(match[2]) // 8, match[1] == "i", half)
    if match := re.fullmatch(r"([us]?)(byte|short|dword)(?:x(\d+))?", name):
        return _Access({"byte": 1, "short": 2, "dword": 4}[match[2]] * int(match[3] or 1), match[1] == "s", half)
    raise Unsupported("this kind of memory access")


def _locate(wave: Wavefront, address: int, lane: int, size: int) -> tuple[bytearray, slice]:
    memory, offset = wave.resolve(address, lane)
    if offset + size > len(memory):
        raise WrongCode(f"lane {lane} accesses {size} bytes at offset {offset:#x} of a {len(memory)}-byte region")
    return memory, slice(offset, offset + size)


def _accessing_lanes(wave: Wavefront, addresses: list[int]) -> list[int]:
    return [lane for lane in wave.active_lanes() if addresses[lane] != _OUT_OF_RANGE]


def _load(kernel: Kernel, target_text: str, access: _Access, *addresses: Reader) -> Step:
    """Each of `addresses` fills the next part of the target."""
    target = register(target_text, kernel)
    half = 1 if target.high_half else access.half

    def step(wave: Wavefront) -> None:
        values = [0] * wave.size
        for part, read in enumerate(addresses):
            lanes = read(wave)
            for lane in _accessing_lanes(wave, lanes):
                memory, span = _locate(wave, lanes[lane], lane, access.size)
                values[lane] |= int.from_bytes(memory[span], "little", signed=access.is_signed) << 8 * access.size * part
        if half is not None:
            old, low = wave.vectors[target.number], 16 * half
            values = [kept & ~(0xFFFF << low) | (new & 0xFFFF) << low for kept, new in zip(old, values)]
        wave.write_vector(target.number, target.words, values)

    return step


def _store(kernel: Kernel, source_text: str, access: _Access, addresses: Reader) -> Step:
    source = register(source_text, kernel)
    low = 16 if access.half or source.high_half else 0

    def step(wave: Wavefront) -> None:
        lanes, values = addresses(wave), wave.read_vector(source.number, source.words)
        for lane in _accessing_lanes(wave, lanes):
            memory, span = _locate(wave, lanes[lane], lane, access.size)
            memory[span] = (values[lane] >> low & mask(8 * access.size)).to_bytes(access.size, "little")

    return step


def _summed(kernel: Kernel, texts: list[str], offset: int, aperture: int | None) -> Reader:
    """The sum of some operands: a 64-bit address, or a 32-bit one inside `aperture`."""
    readers = [lane_reader(text, kernel, _WORD) for text in texts if text != "off"]
    base, kept = (0, mask(64)) if aperture is None else (aperture, WORD)
    return lambda wave: [base | sum(parts) & kept for parts in zip([offset] * wave.size, *[r(wave) for r in readers])]


def _decode_scalar(instruction: Instruction, kernel: Kernel, suffix: str) -> Step:
    target_text, *texts = instruction.operands
    target, access = register(target_text, kernel), _parse_access(suffix)
    texts.append(instruction.modifiers("offset", *_CACHE_POLICIES).get("offset", "0"))
    offset = sum(int(text, 0) for text in texts if text[0] in "-0")
    readers = [scalar_reader(text, kernel, _WORD) for text in texts if text[0] not in "-0"]

    def step(wave: Wavefront) -> None:
        address = (sum(read(wave) for read in readers) + offset) & -min(access.size, 4)
        memory, start = wave.resolve(address, 0)
        _locate(wave, address, 0, 1)  # A widened load may run past the end.
        value = int.from_bytes(memory[start : start + access.size], "little")
        wave.write_scalar(target.number, target.words, signed(value, 8 * access.size) if access.is_signed else value)

    return step


def _decode_flat(instruction: Instruction, kernel: Kernel, suffix: str) -> Step:
    offset = int(instruction.modifiers("offset", *_CACHE_POLICIES).get("offset", 0))
    texts, is_load = instruction.operands, "_load_" in instruction.mnemonic
    data = texts.pop(0 if is_load else 1)
    addresses = _summed(kernel, texts, offset, SCRATCH_APERTURE if instruction.mnemonic.startswith("scratch") else None)
    return (_load if is_load else _store)(kernel, data, _parse_access(suffix), addresses)


def _raw_addresses(wave: Wavefront, resource: int, scalar_offset: int, offsets: list[int], size: int) -> list[int]:
    """The scalar offset takes no part in the range check."""
    base, layout, limit, adds_lane = resource & mask(48), resource >> 48 & 0xFFFF, resource >> 64 & WORD, resource >> 119 & 1
    if layout or adds_lane:
        raise Unsupported("a buffer with a stride or swizzle")
    if any(offsets[lane] < limit < offsets[lane] + size for lane in wave.active_lanes()):
        raise Unsupported("an access across the end of a buffer")
    return [base + scalar_offset + offset if offset < limit else _OUT_OF_RANGE for offset in offsets]


def _decode_buffer(instruction: Instruction, kernel: Kernel, suffix: str) -> Step:
    offset = int(instruction.modifiers("offset", "offen", *_CACHE_POLICIES).get("offset", 0))
    data, lane_offset, resource_text, wave_offset_text = instruction.operands
    resource, wave_offset = (scalar_reader(text, kernel, _WORD) for text in (resource_text, wave_offset_text))
    lane_offsets, access = _summed(kernel, [lane_offset], offset, 0), _parse_access(suffix)

    def addresses(wave: Wavefront) -> list[int]:
        if resource(wave) != SCRATCH_DESCRIPTOR:
            return _raw_addresses(wave, resource(wave), wave_offset(wave), lane_offsets(wave), access.size)
        base = wave_offset(wave) // wave.size  # The scalar offset counts the bytes of all lanes.
        return [SCRATCH_APERTURE | (base + value) & WORD for value in lane_offsets(wave)]

    return (_load if "_load_" in instruction.mnemonic else _store)(kernel, data, access, addresses)


def _decode_lds(instruction: Instruction, kernel: Kernel, suffix: str) -> Step:
    mnemonic, texts, access = instruction.mnemonic, instruction.operands, _parse_access(suffix)
    if re.search(r"(read|write)2|2addr", mnemonic):
        modifiers = instruction.modifiers("offset0", "offset1")
        stride = access.size * (64 if re.search("st(ride)?64", mnemonic) else 1)
        offsets = [stride * int(modifiers.get(name, 0)) for name in ("offset0", "offset1")]
    else:
        offsets = [int(instruction.modifiers("offset").get("offset", 0))]
    if mnemonic.startswith(("ds_read", "ds_load")):
        return _load(kernel, texts[0], access, *(_summed(kernel, [texts[1]], at, LDS_APERTURE) for at in offsets))
    stores = [_store(kernel, data, access, _summed(kernel, [texts[0]], at, LDS_APERTURE)) for data, at in zip(texts[1:], offsets)]

    def step(wave: Wavefront) -> None:
        for store in stores:
            store(wave)

    return step


_DECODERS: dict[str, Callable[[Instruction, Kernel, str], Step]] = {
    r"s_load_(\w+)": _decode_scalar,
    r"(?:global|flat|scratch)_(?:load|store)_(\w+)": _decode_flat,
    r"buffer_(?:load|store)_(\w+)": _decode_buffer,
    r"ds_(?:read|write|load|store)(?:2|2st64|_2addr|_2addr_stride64)?_(\w+)": _decode_lds,
}


def decode(instruction: Instruction, kernel: Kernel) -> Step | None:
    for pattern, decoder in _DECODERS.items():
        if match := re.fullmatch(pattern, instruction.mnemonic):
            return decoder(instruction, kernel, match[1])
    return None
