"""The result cache: files that every worker shares, with the newest also kept in memory."""

import hashlib
import threading
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from cachetools import LRUCache

from analytics.survey import Sample, Selection
from analytics.survey.sample import Request

from . import codec, jobs
from .files import writing
from .projects import Project, StoredSurvey
from .settings import settings

_recent: LRUCache[Path, Any] = LRUCache(maxsize=96)
_recent_lock = threading.Lock()
_ABSENT = object()


@dataclass(frozen=True)
class StoredResults:
    """Results keyed by owner, data, codebook, selection, settings and code version."""

    project: Project
    stored: StoredSurvey
    may_defer: bool = True
    """Whether long work goes to a job. Inside a job it does not."""

    def sample(self, selection: Selection) -> Sample:
        return Sample(self.project.open_survey(self.stored), selection, self)

    def get(self, sample: Sample, request: Request) -> Any:
        asked = (sample.selection, request.name, request.settings)
        identity = (self.project.owner_id, self.project.id, self.stored.fingerprint, code_version())
        key = hashlib.sha256(codec.encode((identity, asked))).hexdigest()
        path = self.project.folder / "results" / key
        result = self._known(path)
        long = len(sample.survey) * request.effort > settings().inline_effort
        if result is _ABSENT and long and self.may_defer:
            jobs.wait_briefly(self.project, key, codec.encode((self.stored, *asked)))
            result = self._known(path)
        if result is _ABSENT:
            result = request.run(sample)
            with writing(path) as scratch:
                scratch.write_bytes(codec.encode(result))
        with _recent_lock:
            _recent[path] = result
        return result

    def _known(self, path: Path) -> Any:
        with _recent_lock:
            if path in _recent:
                return _recent[path]
        try:
            return codec.decode(path.read_bytes(), self.sample)
        except FileNotFoundError:
            return _ABSENT


@cache
def code_version() -> str:
    """A digest of the code that makes results, so that an upgrade never shows stale ones."""
    root, digest = Path(__file__).parents[1], hashlib.sha256()
    for package in ("analytics", "components"):
        for path in sorted((root / package).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()
