"""Files in the data folder, which other processes see whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from .settings import settings


def new_id() -> str:
    return secrets.token_hex(12)


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    """A scratch path that becomes ``path`` when the block ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{new_id()}.part")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@cache
def secret(name: str) -> str:
    """A random value made once and shared by every worker."""
    path = settings().home / name
    if not path.exists():
        scratch = path.with_name(f".{new_id()}.part")
        scratch.touch(mode=0o600)
        scratch.write_text(secrets.token_urlsafe(32))
        with suppress(FileExistsError):  # another worker was first, and its value stands
            os.link(scratch, path)
        scratch.unlink()
    return path.read_text()
