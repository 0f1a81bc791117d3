"""A run of single-precision numbers that a kernel holds in registers, and treats as one number.

A plain loop vectorises only if it is the innermost. With these, the loop over rows can be the outermost, so a
network's sums stay in registers. LLVM fits them to whatever vectors the processor has.
"""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from survtui.numerics.jit import scalar

LANES = 64
f32: Any = np.float32
_FLOATS, _INTEGERS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.IntType(32), LANES)
_LOG2_E = 1 / math.log(2)


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("lanes")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _FLOATS)


_LANES = LanesType()


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = signature.args[0]
    table = context.make_array(kind)(context, builder, arguments[0])
    place = [context.cast(builder, arguments[k], signature.args[k], types.intp) for k in (1, 2)]
    return builder.bitcast(cgutils.get_item_pointer(context, builder, kind, table, place), _FLOATS.as_pointer())


def _spread(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    """A single number goes into every lane."""
    if kind == _LANES:
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_FLOATS(ir.Undefined), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _INTEGERS(None))


@intrinsic
def load(_context: Any, table: Any, row: Any, start: Any) -> Any:
    """table[row, start : start + LANES]"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _LANES(table, row, start), emit


@intrinsic
def store(_context: Any, table: Any, row: Any, start: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=4)

    return types.none(table, row, start, lanes), emit


@intrinsic
def filled(_context: Any, number: Any) -> Any:
    return _LANES(number), lambda context, builder, _, arguments: _spread(context, builder, arguments[0], number)


@intrinsic
def total(_context: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.FloatType(), [ir.FloatType(), _FLOATS])
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.fadd.v{LANES}f32")
        return builder.call(function, [ir.FloatType()(-0.0), arguments[0]], fastmath=("reassoc",))

    return types.float32(lanes), emit


def _define(function: Callable[..., Any], operation: Callable[[Any, Any, Any], Any]) -> None:
    """Give a function of two numbers a meaning where either is lanes: `operation(builder, first, second)`."""

    @type_callable(function)
    def result_type(_context: Any) -> Any:
        return lambda first, second: _LANES if _LANES in (first, second) else None

    @lower_builtin(function, LanesType, types.Any)
    @lower_builtin(function, types.Number, LanesType)
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return operation(builder, *(_spread(context, builder, *each) for each in zip(arguments, signature.args)))


for _function, _instruction in (
    (operator.add, ir.IRBuilder.fadd),
    (operator.iadd, ir.IRBuilder.fadd),
    (operator.sub, ir.IRBuilder.fsub),
    (operator.mul, ir.IRBuilder.fmul),
    (operator.truediv, ir.IRBuilder.fdiv),
):
    _define(_function, partial(_instruction, flags=("contract",)))


@intrinsic
def _clipped(_context: Any, lanes: Any, limit: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        clipped, high = arguments[0], _spread(context, builder, arguments[1], limit)
        for comparison, bound in ((">", builder.fneg(high)), ("<", high)):
            clipped = builder.select(builder.fcmp_ordered(comparison, clipped, bound), clipped, bound)
        return clipped

    return _LANES(lanes, limit), emit


@intrinsic
def _times_power_of_two(_context: Any, lanes: Any, rounded: Any) -> Any:
    """The power is in the low bits of `rounded`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value, power = (builder.bitcast(each, _INTEGERS) for each in arguments)
        return builder.bitcast(builder.add(value, builder.shl(power, _INTEGERS([23] * LANES))), _FLOATS)

    return _LANES(lanes, rounded), emit


@scalar
def logistic(x: Any) -> Any:
    """Within 1e-6."""
    y = _clipped(x * -_LOG2_E, 40)
    rounded = y + 1.5 * 2.0**23
    r = y - (rounded - 1.5 * 2.0**23)
    two_to_r = 1 + r * (0.69312419 + r * (0.24022349 + r * (0.05590643 + r * 0.00966637)))
    return 1 / (1 + _times_power_of_two(two_to_r, rounded))
