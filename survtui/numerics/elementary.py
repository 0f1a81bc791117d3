"""exp and log as plain arithmetic, because calls to libm do not vectorise."""

import math
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from survtui.numerics.jit import scalar


def _reinterpret(source: Any, target: Any) -> Any:
    @intrinsic
    def cast(_context: Any, _value: Any) -> Any:
        return target(source), lambda context, builder, _, values: builder.bitcast(
            values[0], context.get_value_type(target)
        )

    return cast


_as_double = _reinterpret(types.int64, types.float64)
_double_bits = _reinterpret(types.float64, types.int64)

_LOG2_E = 1 / math.log(2)
_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10
_ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest integer in the low bits
_SQRT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))


@scalar
def exp(x: float) -> float:
    """Within 2 units in the last place. It saturates near 1e-307 and 8e307."""
    x = -707.0 if x < -707.0 else x
    x = 709.0 if x > 709.0 else x
    rounded = x * _LOG2_E + _ROUNDER
    power = rounded - _ROUNDER
    r = x - power * _LN2_HIGH - power * _LN2_LOW
    r2 = r * r
    even = 1 / 2 + r2 * (1 / 24 + r2 * (1 / 720 + r2 * (1 / 40320 + r2 * (1 / 3628800 + r2 * (1 / 479001600)))))
    odd = 1 / 6 + r2 * (1 / 120 + r2 * (1 / 5040 + r2 * (1 / 362880 + r2 * (1 / 39916800))))
    return (1.0 + (r + r2 * (even + r * odd))) * _as_double((_double_bits(rounded) + 1023) << 52)


@scalar
def log(x: float) -> float:
    """For positive, normal x."""
    bits = _double_bits(x)
    power = (bits - _SQRT_HALF_BITS) >> 52
    mantissa = _as_double(bits - (power << 52))
    s = (mantissa - 1.0) / (mantissa + 1.0)
    q = s * s
    tail = 1 / 11 + q * (1 / 13 + q * (1 / 15 + q * (1 / 17 + q * (1 / 19))))
    series = 1.0 + q * (1 / 3 + q * (1 / 5 + q * (1 / 7 + q * (1 / 9 + q * tail))))
    return float(np.int32(power)) * math.log(2) + 2.0 * s * series
