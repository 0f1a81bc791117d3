"""Two things that every numerical layer needs: the array type, and the normal 97.5% point."""

from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, Any]
Z_95 = 1.959963984540054
