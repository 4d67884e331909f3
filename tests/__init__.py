"""Give each checkout its own temporary root.

Whenever a run starts, pytest closes its top temporary folder to other users. That would lock
makepkg's ordinary user out of a build that another checkout's tests have under way.
"""

import os
import tempfile
import zlib
from pathlib import Path

if os.geteuid() == 0 and "PYTEST_DEBUG_TEMPROOT" not in os.environ:
    _root = Path(tempfile.gettempdir(), f"pkggen-{zlib.crc32(os.fsencode(__file__)):08x}")
    _root.mkdir(exist_ok=True)
    os.environ["PYTEST_DEBUG_TEMPROOT"] = str(_root)
