"""The upload route: a file streams to disk, and the page is given only its id."""

import re
import shutil
from pathlib import Path

from flask import Flask, request
from flask.typing import ResponseReturnValue

from analytics import SurveyError

from .files import new_id, writing
from .identity import owner_id
from .settings import settings


def install(server: Flask) -> None:
    server.add_url_rule("/upload", "upload", _receive, methods=["POST"])


def uploaded_file(owner: str, upload_id: str) -> Path:
    """The owner's upload, under the name it came with."""
    found = _folder(owner).glob(f"{upload_id}/*") if upload_id.isalnum() else iter(())
    if (path := next(found, None)) is None:
        raise SurveyError("The uploaded file is no longer here. Upload it again.")
    return path


def _folder(owner: str) -> Path:
    return settings().home / "uploads" / owner


def _receive() -> ResponseReturnValue:
    limit = settings().max_upload_mb
    name = re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", request.args.get("name", ""))[-60:].strip(". ")
    if (request.content_length or 0) > limit * 1e6:
        return {"error": f"{name} is larger than the limit of {limit:g} MB."}, 413
    request.max_content_length = int(limit * 1e6)
    upload_id = new_id()
    path = _folder(owner_id()) / upload_id / (name or "upload")
    with writing(path) as scratch, scratch.open("wb") as file:
        shutil.copyfileobj(request.stream, file, 1 << 20)
    return {"id": upload_id}
