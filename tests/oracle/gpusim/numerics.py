"""Bit-exact integer and IEEE arithmetic on Python numbers. A float of any width is held in a double."""

import math
import struct
from fractions import Fraction

_DOUBLE, _QUAD = struct.Struct("<d"), struct.Struct("<Q")
_QUIET_BIT = 1 << 51


def mask(bits: int) -> int:
    return (1 << bits) - 1


def signed(value: int, bits: int) -> int:
    """Sign-extends the low `bits` bits."""
    sign = 1 << bits >> 1
    return ((value & mask(bits)) ^ sign) - sign


def saturate(value: int, kind: str, bits: int) -> int:
    low, high = (-(1 << bits - 1), mask(bits - 1)) if kind == "i" else (0, mask(bits))
    return max(low, min(high, value))


def to_integer(value: float, kind: str, bits: int) -> int:
    """Truncates and saturates; NaN gives zero."""
    return 0 if value != value else saturate(int(max(-1e30, min(1e30, value))), kind, bits)


def _double_bits(value: float) -> int:
    return int(_QUAD.unpack(_DOUBLE.pack(value))[0])


def _double(bits: int) -> float:
    return float(_DOUBLE.unpack(_QUAD.pack(bits))[0])


def is_signalling(value: float) -> bool:
    return value != value and not _double_bits(value) & _QUIET_BIT


def quieted(value: float) -> float:
    return _double(_double_bits(value) | _QUIET_BIT)


def divide(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


class FloatFormat:
    """One IEEE format, rounding to nearest even. NaN payloads survive decoding and encoding."""

    def __init__(self, bits: int, flush: bool = False) -> None:
        float_code, integer_code, self.fraction_bits = {16: ("e", "H", 10), 32: ("f", "I", 23), 64: ("d", "Q", 52)}[bits]
        self.bits = bits
        self._float, self._integer = struct.Struct("<" + float_code), struct.Struct("<" + integer_code)
        self._sign = 1 << bits - 1
        self._infinity = mask(bits - 1) & ~mask(self.fraction_bits)
        self._flush_mask = self._infinity if flush else -1

    def decode(self, bits: int) -> float:
        if not bits & self._flush_mask:
            bits &= self._sign
        value: float = self._float.unpack(self._integer.pack(bits))[0]
        if value == value:
            return value
        payload = (bits & mask(self.fraction_bits)) << 52 - self.fraction_bits
        return _double(bits >> self.bits - 1 << 63 | 0x7FF << 52 | payload)

    def encode(self, value: float) -> int:
        if value != value:
            double = _double_bits(value)
            payload = (double & mask(52)) >> 52 - self.fraction_bits
            return (double >> 63) * self._sign | self._infinity | (payload or 1 << self.fraction_bits - 1)
        try:
            bits: int = self._integer.unpack(self._float.pack(value))[0]
        except OverflowError:
            return self._infinity | (value < 0) * self._sign
        return bits if bits & self._flush_mask else bits & self._sign

    def round(self, value: float) -> float:
        return self.decode(self.encode(value))

    def convert(self, value: float) -> float:
        return self.round(value if value == value else quieted(value))

    def toward_zero(self, value: float) -> float:
        nearest = self.convert(value)
        return self.decode(self.encode(nearest) - 1) if abs(nearest) > abs(value) else nearest

    def exponent(self, value: float) -> int:
        return (self.encode(value) & self._infinity) >> self.fraction_bits

    def fma(self, a: float, b: float, c: float) -> float:
        if self.bits == 64:
            return self.round(_fma_double(a, b, c))
        product = a * b  # exact
        total = product + c
        if math.isfinite(total):
            part = total - product
            error = (product - (total - part)) + (c - part)
            if error and not _double_bits(total) & 1:  # Round to odd, so that rounding again is harmless.
                total = math.nextafter(total, math.copysign(math.inf, error))
        return self.round(total)

    def ldexp(self, value: float, exponent: int) -> float:
        try:
            return self.convert(math.ldexp(value, exponent))
        except OverflowError:
            return math.copysign(math.inf, value)

    def sqrt(self, value: float) -> float:
        return math.nan if value < 0 else self.convert(math.sqrt(value))

    def trunc(self, value: float) -> float:
        return math.copysign(math.trunc(value), value) if math.isfinite(value) else self.convert(value)

    def floor(self, value: float) -> float:
        return math.copysign(math.floor(value), value) if math.isfinite(value) else self.convert(value)

    def rint(self, value: float) -> float:
        return math.copysign(round(value), value) if math.isfinite(value) else self.convert(value)

    def fract(self, value: float) -> float:
        fraction = self.round(value - self.floor(value))
        return self.decode(self.encode(1.0) - 1) if fraction == 1.0 else fraction

    def mantissa(self, value: float) -> float:
        return math.frexp(value)[0]


def _fma_double(a: float, b: float, c: float) -> float:
    if not (math.isfinite(a) and math.isfinite(b)):
        return a * b + c
    if not math.isfinite(c):
        return c + 0.0
    exact = Fraction(a) * Fraction(b) + Fraction(c)
    try:
        return float(exact) if exact else a * b + c
    except OverflowError:
        return math.inf if exact > 0 else -math.inf
