"""Expressions of the time t that are constant between jumps."""

from survtui.core.expressions import COMPARISONS, Node

TIME = "t"
OBSERVED_TIME = "time"
_T = Node("name", TIME)


def jumps_in(expression: Node) -> list[Node] | None:
    """What t is compared with, as in t > 6 or t > start. None if t is also used in any other way."""
    if expression == _T:
        return None
    if expression.kind == "call" and expression.value in COMPARISONS and _T in expression.operands:
        others = [operand for operand in expression.operands if TIME not in operand.names()]
        return others or None
    jumps = []
    for operand in expression.operands:
        own = jumps_in(operand)
        if own is None:
            return None
        jumps += own
    return list(dict.fromkeys(jumps))


def jumps_early(expression: Node) -> bool:
    """Whether it may have its new value at a jump itself, as t >= 6 has, and not only after it."""
    for node in expression.walk():
        if node.kind == "call" and node.value in COMPARISONS and _T in node.operands:
            only_after = (">", "<=") if node.operands[0] == _T else ("<", ">=")
            if node.value not in only_after:
                return True
    return False
