"""Vector ALU instructions: everything around the pseudocode, from SDWA and op_sel to the exec mask."""

import re
from collections.abc import Callable

from . import division
from .codeobject import Kernel
from .errors import Unsupported
from .instruction import Instruction
from .isa import Format
from .numerics import mask, signed
from .operands import Reader, Register, Source, find_register, lane_reader, mapped, parse_source, register, scalar_reader
from .pseudocode import Mode, semantics
from .scalar_alu import source_names
from .wavefront import EXEC, Lanes, Step, Wavefront

Writer = Callable[[Wavefront, Lanes], None]

_DESTINATION_SLOT = 3
_SDWA_FIELDS = {"DWORD": (0, 32), "WORD_0": (0, 16), "WORD_1": (16, 16)} | {f"BYTE_{n}": (8 * n, 8) for n in range(4)}
_MODIFIERS = "clamp mul div op_sel op_sel_hi neg_lo neg_hi dst_sel dst_unused src0_sel src1_sel".split()
_PACKED = re.compile(r"v_pk_(?!fmac)|v_dot2_[fiu]32")
_SATURATING = re.compile(r"v_(pk_)?(add|sub|subrev|mad)(_co|_nc)?(_legacy)?_[iu](16|32)|v_mul_[iu]32_|v_dot\d")
_UNFUSED = re.compile(r"v_ma(d|c|dak|dmk)(_legacy)?_f(16|32)")
_KEEPS_HIGH_HALF_ON_GFX9 = re.compile(r"v_(mad|fma|div_fixup|min3|max3|med3)_[fiu]16|v_(add|sub)_i16")


def _flags(modifiers: dict[str, str], name: str, default: int = 0) -> list[int]:
    return [int(digit) for digit in re.findall(r"\d", modifiers[name])] if name in modifiers else [default] * 4


def _with_sign_modifiers(read: Reader, source: Source, bits: int) -> Reader:
    cleared, flipped = source.absolute << bits - 1, source.negate << bits - 1
    return mapped(read, lambda value: value & ~cleared ^ flipped) if cleared or flipped else read


def _with_sdwa_select(read: Reader, source: Source, select: str) -> Reader:
    low, bits = _SDWA_FIELDS[select]
    if source.sign_extend:
        return mapped(read, lambda value: signed(value >> low, bits) & mask(32))
    return mapped(read, lambda value: value >> low & mask(bits))


def _with_packed_select(read: Reader, bits: int, slot: int, modifiers: dict[str, str]) -> Reader:
    low, high = _flags(modifiers, "op_sel")[slot] * bits, _flags(modifiers, "op_sel_hi", 1)[slot] * bits
    signs = _flags(modifiers, "neg_lo")[slot] << bits - 1 | _flags(modifiers, "neg_hi")[slot] << 2 * bits - 1
    half = mask(bits)
    return mapped(read, lambda value: (value >> low & half | (value >> high & half) << bits) ^ signs)


def _source_reader(instruction: Instruction, kernel: Kernel, text: str, form: Format, slot: int) -> Reader:
    source, modifiers = parse_source(text), instruction.modifiers(*_MODIFIERS)
    read = lane_reader(source.text, kernel, form, slot)
    if _PACKED.match(instruction.mnemonic):
        return _with_packed_select(read, form.bits // 2, slot, modifiers)
    if instruction.is_sdwa:
        read = _with_sdwa_select(read, source, modifiers.get(f"src{slot}_sel", "DWORD"))
    elif source.text.endswith(".h") or _flags(modifiers, "op_sel")[slot]:
        if form.bits != 16:
            raise Unsupported("op_sel on an operand wider than 16 bits")
        read = mapped(read, lambda value: value >> 16)
    if (source.negate or source.absolute) and form.kind in "iu":
        raise Unsupported("neg or abs on an integer operand")
    return _with_sign_modifiers(read, source, form.bits)


def _mask_reader(text: str, kernel: Kernel) -> Reader:
    read = scalar_reader(text, kernel, Format(64, "b", 64))

    def lanes(wave: Wavefront) -> Lanes:
        bits = read(wave)
        return [bits >> lane & 1 for lane in range(wave.size)]

    return lanes


def _mask_writer(*targets: int) -> Writer:
    def write(wave: Wavefront, values: Lanes) -> None:
        bits = sum(value << lane for lane, value in enumerate(values)) & wave.exec
        for target in targets:
            wave.write_scalar(target, wave.size // 32, bits)

    return write


def _field_writer(target: Register, low: int, bits: int, unused: str) -> Writer:
    """Writes a field of a VGPR. `unused` says, in SDWA's terms, what becomes of the other bits."""
    field = mask(bits)

    def write(wave: Wavefront, values: Lanes) -> None:
        index = target.number + wave.gpr_index(_DESTINATION_SLOT)
        if unused == "UNUSED_PRESERVE":
            values = [old & ~(field << low) | (new & field) << low for old, new in zip(wave.vectors[index], values)]
        elif unused == "UNUSED_SEXT":
            values = [signed(value, bits) << low for value in values]
        elif bits < 32:
            values = [(value & field) << low for value in values]
        wave.write_vector(index, target.words, values)

    return write


def _with_output_modifiers(write: Writer, form: Format, modifiers: dict[str, str], kernel: Kernel, mode: Mode) -> Writer:
    scale = int(modifiers.get("mul", 1)) / int(modifiers.get("div", 1))
    clamp = "clamp" in modifiers and form.kind == "f"
    if scale == 1 and not clamp:
        return write
    bits = form.element_bits
    if scale != 1 and (form.kind != "f" or mode.ieee or not (mode.flush32 if bits == 32 else mode.flush16_64)):
        raise Unsupported("omod in a mode where hardware may ignore it")
    number = mode.float_format(bits)
    nan_to_zero = mode.generation >= 12 or kernel.descriptor.rsrc1 >> 21 & 1

    def modified(raw: int) -> int:
        value = number.decode(raw & mask(bits)) * scale
        if clamp and (nan_to_zero or value == value):
            value = min(value, 1.0) if value > 0 else 0.0
        return number.encode(value)

    lows = range(0, form.bits, bits)
    return lambda wave, values: write(wave, [sum(modified(value >> low) << low for low in lows) for value in values])


def _destination(instruction: Instruction, kernel: Kernel, target: Register, form: Format) -> tuple[Reader, Writer]:
    """How to read the old value, which v_mac and its like accumulate into, and how to write the new one."""
    modifiers, generation = instruction.modifiers(*_MODIFIERS), kernel.target.generation
    if not target.is_vector:  # v_s_rcp_f32 and its like, which ignore the exec mask
        return lambda wave: [0] * wave.size, lambda wave, values: wave.write_scalar(target.number, 1, values[0])

    def read(wave: Wavefront) -> Lanes:
        return wave.read_vector(target.number + wave.gpr_index(_DESTINATION_SLOT), target.words)

    if instruction.is_sdwa:
        low, bits = _SDWA_FIELDS[modifiers.get("dst_sel", "DWORD")]
        write = _field_writer(target, low, bits, modifiers.get("dst_unused", "UNUSED_PRESERVE"))
        return mapped(read, lambda value: value & mask(form.bits)), write
    if form.bits != 16:
        return read, _field_writer(target, 0, 32 * target.words, "UNUSED_PAD")
    if target.high_half or _flags(modifiers, "op_sel")[-1]:
        return mapped(read, lambda value: value >> 16), _field_writer(target, 16, 16, "UNUSED_PRESERVE")
    keeps = generation >= 10 or (generation == 9 and _KEEPS_HIGH_HALF_ON_GFX9.fullmatch(instruction.mnemonic))
    return read, _field_writer(target, 0, 16, "UNUSED_PRESERVE" if keeps else "UNUSED_PAD")


def _decode_mix(instruction: Instruction, kernel: Kernel, mode: Mode) -> Step:
    """v_fma_mix and v_mad_mix: an f32 operation in which any operand, and the result, may be an f16."""
    mnemonic, (target_text, *texts) = instruction.mnemonic, instruction.operands
    modifiers = instruction.modifiers("op_sel", "op_sel_hi", "clamp")
    core = semantics(f"{mnemonic[:5]}_f32", mode._replace(flush32=mode.flush32 or "mad" in mnemonic)).function
    half, single = mode.float_format(16), mode.float_format(32)

    def reader(slot: int, source: Source) -> Reader:
        bits = 16 if _flags(modifiers, "op_sel_hi")[slot] else 32
        read = lane_reader(source.text, kernel, Format(bits, "f", bits), slot)
        low = 16 * _flags(modifiers, "op_sel")[slot]
        if bits == 16:
            read = mapped(read, lambda value: single.encode(half.decode(value >> low & 0xFFFF)))
        return _with_sign_modifiers(read, source, 32)

    readers = [reader(slot, parse_source(text)) for slot, text in enumerate(texts)]
    bits = int(mnemonic[-2:])
    write = _field_writer(register(target_text, kernel), 16 * ("mixhi" in mnemonic), bits, "UNUSED_PRESERVE")
    write = _with_output_modifiers(write, Format(bits, "f", bits), modifiers, kernel, mode)

    def step(wave: Wavefront) -> None:
        results = [result for (result,) in map(core, *[read(wave) for read in readers], [0] * wave.size)]
        write(wave, results if bits == 32 else [half.encode(single.decode(result)) for result in results])

    return step


def decode(instruction: Instruction, kernel: Kernel, mode: Mode) -> Step:
    mnemonic, operands = instruction.mnemonic, instruction.operands
    if re.match(r"v_(fma|mad)_mix(lo|hi)?_f", mnemonic):
        return _decode_mix(instruction, kernel, mode)
    modifiers = instruction.modifiers(*_MODIFIERS)
    if _UNFUSED.fullmatch(mnemonic):
        mode = mode._replace(flush32=True, flush16_64=True)
    saturates = "clamp" in modifiers and bool(_SATURATING.match(mnemonic))
    look_up = division.semantics if mnemonic in division.HELPERS else semantics
    meaning = look_up(mnemonic.replace("v_cmpx", "v_cmp"), mode._replace(saturate=saturates))
    form = meaning.formats.get("D0", Format(32))
    if "clamp" in modifiers and not saturates and form.kind != "f":
        raise Unsupported("clamp on this integer instruction")

    readers: dict[str, Reader] = {"laneId": lambda wave: list(range(wave.size))}
    writers: dict[str, Writer] = {}
    if "RESULT" in meaning.outputs:
        targets = [EXEC] if "cmpx" in mnemonic else []
        if not targets or mode.generation < 10:
            targets.append(register(operands.pop(0), kernel).number)
        writers["RESULT"] = _mask_writer(*targets)
    else:
        readers["D0"], write = _destination(instruction, kernel, register(operands.pop(0), kernel), form)
        writers["D0"] = _with_output_modifiers(write, form, modifiers, kernel, mode)
    if "CARRY" in meaning.outputs:
        writers["CARRY"] = _mask_writer(register(operands.pop(0), kernel).number)
    if "CARRY" in meaning.inputs:
        readers["CARRY"] = _mask_reader("vcc" if mnemonic.startswith("v_div_fmas") else operands.pop(), kernel)
    names = source_names(meaning, mnemonic)
    if len(names) != len(operands):
        raise Unsupported("the operands do not match the pseudocode")
    for name, text in zip(names, operands):
        if name in meaning.formats:
            readers[name] = _source_reader(instruction, kernel, text, meaning.formats[name], int(name[1]))
        elif not find_register(text, kernel):
            readers[name] = lane_reader(text, kernel, form)
        else:
            raise Unsupported(f"no format for operand {text}")
    inputs, outputs = [readers[name] for name in meaning.inputs], [writers[name] for name in meaning.outputs]

    def step(wave: Wavefront) -> None:
        results = zip(*map(meaning.function, *[read(wave) for read in inputs]))
        for write, values in zip(outputs, results):
            write(wave, list(values))

    return step
