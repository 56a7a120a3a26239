"""The WSGI entry of an installed RideLens: ``gunicorn ridelens.wsgi:server``."""

from . import use_application

use_application()

from app import server  # noqa: E402

__all__ = ["server"]
