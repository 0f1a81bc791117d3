"""Actions that take several steps."""

from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any

from survtui.errors import SurvtuiError, explain


def flow(steps: Callable[..., Coroutine[Any, Any, None]]) -> Callable[..., None]:
    """An action that may ask questions and wait for work. What goes wrong in it is shown, not raised.

    Later keys wait until it asks, ends, or calls `app.type_ahead.release()`.
    """

    @wraps(steps)
    def start(owner: Any, *arguments: Any) -> None:
        async def guarded() -> None:
            try:
                await steps(owner, *arguments)
            except (SurvtuiError, OSError) as error:
                owner.app.tell(explain(error), failed=True)

        owner.app.type_ahead.wait_for(owner.app.run_worker(guarded))

    return start
