"""How code that is not ours is run: the estimators of other packages, and plugins."""

import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from survtui.core.fits import Context
from survtui.errors import Failure, explain

# Warning filters and NumPy's global seed belong to the process, and a Dask worker has several threads.
_GLOBAL_STATE = threading.RLock()
# Convergence warnings that only remark on the data before the fit, or on an optimum that was reached.
_ONLY_ADVICE = re.compile(
    "very low variance|has a large mean|more variables than samples|high sample correlation|close to the specified"
)


@contextmanager
def watched(context: Context | None = None) -> Iterator[None]:
    """The code inside runs seeded and silent. Its exceptions and its failures to converge become a `Failure`.

    Keep our own work outside, so that our faults are not put down to the method.
    """
    with _GLOBAL_STATE, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        if context:
            np.random.seed(context.random().integers(2**32))
        try:
            yield
        except (Failure, MemoryError, OSError):
            raise
        except (Exception, SystemExit) as error:
            status = "not_converged" if "Convergence" in type(error).__name__ else "error"
            raise Failure(status, explain(error)) from error
    for warning in caught:
        message = " ".join(str(warning.message).split())
        if "Convergence" in warning.category.__name__ and not _ONLY_ADVICE.search(message):
            raise Failure("not_converged", message[:200])
