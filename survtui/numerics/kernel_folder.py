"""Where compiled kernels are kept. Asking does not import Numba."""

import hashlib
from functools import cache
from pathlib import Path

from survtui import paths


@cache
def kernel_folder() -> Path | None:
    """Named by the kernels' source, as Numba's own check misses a change in a called file. None if it is read-only."""
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    folder = paths.cache_folder() / "kernels" / hashlib.sha256(sources).hexdigest()[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "writable").touch()
    except OSError:
        return None
    return folder
