"""Actions that take several steps."""

from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any

from survtui.errors import SurvtuiError, explain


def flow(steps: Callable[..., Coroutine[Any, Any, None]]) -> Callable[..., None]:
    """An action that may ask questions and wait for work. What goes wrong in it is shown, not raised."""

    @wraps(steps)
    def start(owner: Any, *arguments: Any) -> None:
        async def guarded() -> None:
            try:
                await steps(owner, *arguments)
            except (SurvtuiError, OSError) as error:
                owner.app.tell(explain(error), failed=True)

        owner.app.run_worker(guarded)

    return start
