"""The failures of a likelihood fit, in words."""

from collections.abc import Callable, Sequence

from survtui.arrays import Array
from survtui.core.fits import INTERCEPT
from survtui.errors import Failure
from survtui.numerics import newton
from survtui.text import listing


def require_settled(states: Array, names: Callable[[], Sequence[str]], remedy: str = "") -> None:
    """`states` says what became of each parameter under Newton's method."""
    if max(states.tolist(), default=newton.ESTIMATED) < newton.INFINITE:
        return
    infinite = [name for name, state in zip(names(), states) if state == newton.INFINITE]
    if not infinite:
        raise Failure("not_converged", "the fit did not converge")
    if len(infinite) > 1 and INTERCEPT in infinite:
        infinite.remove(INTERCEPT)  # it only follows the others
    raise Failure(
        "infinite",
        f"the coefficient of {listing(infinite)} runs to infinity, so there is no finite fit. "
        f"Look for a group with no events, or a covariate that orders the times perfectly{remedy}",
    )


def dropped_error(name: str) -> Failure:
    return Failure("dropped", f"{name} is constant or collinear in the training rows")
