"""RideLens. Notebooks import its statistics from ``ridelens.analytics``."""

import sys
from pathlib import Path

_INSTALLED = Path(__file__).parent / "_app"
ROOT = _INSTALLED if _INSTALLED.is_dir() else Path(__file__).parents[1]
__path__.append(str(ROOT))


def use_application() -> None:
    """Make the application's own top-level names importable, for the command and the server."""
    if str(ROOT) not in sys.path:
        sys.path.insert(0, str(ROOT))
