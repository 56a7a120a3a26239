"""Long analyses, run in other processes. A job's row holds its state, progress and heartbeat."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import cache
from typing import Any

import sqlalchemy as sa

from .codec import product_object
from .database import engine, jobs
from .files import new_id
from .projects import Project
from .settings import settings

PATIENCE = 0.6
"""Seconds a request waits for a job before the page shows progress instead."""
SILENCE = 15.0
"""Seconds without a heartbeat after which a job is taken to be lost."""


class UnfinishedJob(Exception):  # noqa: N818 - a state to show, not an error
    """The result is not there yet (queued, running) or will not come (cancelled, failed)."""

    def __init__(self, job: sa.Row[Any]) -> None:
        super().__init__(job.state)
        self.id: str = job.id
        self.state: str = job.state
        self.progress: float = job.progress
        self.message: str = job.message

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")


def wait_briefly(project: Project, key: str, order: bytes) -> None:
    """Start the job unless it exists. Return once it is done, or raise ``UnfinishedJob``."""
    job = find(key=key)
    if job is None:
        row = {"id": new_id(), "key": key, "owner_id": project.owner_id, "project_id": project.id}
        with suppress(sa.exc.IntegrityError):  # another request started it first
            with engine().begin() as connection:
                started = {"order": order, "state": "queued", "heartbeat": time.time()}
                connection.execute(jobs.insert(), row | started)
            _submit(row["id"])
    elif time.time() - job.heartbeat > SILENCE:
        if job.state == "running":
            update(job.id, "running", state="failed", message="The work was interrupted.")
        elif update(job.id, "queued"):
            _submit(job.id)
    deadline = time.monotonic() + PATIENCE
    while (job := find(key=key)) is not None:
        unfinished = UnfinishedJob(job)
        if not unfinished.active or time.monotonic() > deadline:
            raise unfinished
        time.sleep(0.02)


def find(**where: str) -> sa.Row[Any] | None:
    with engine().connect() as connection:
        return connection.execute(jobs.select().filter_by(**where)).first()


def update(job_id: str, while_state: str, /, **values: Any) -> bool:
    """Change a job if it is still in this state, and say whether it was."""
    change = jobs.update().filter_by(id=job_id, state=while_state)
    with engine().begin() as connection:
        return connection.execute(change.values(heartbeat=time.time(), **values)).rowcount == 1


def cancel(owner_id: str, job_id: str) -> None:
    with engine().begin() as connection:
        owned = jobs.update().filter_by(id=job_id, owner_id=owner_id)
        connection.execute(owned.values(state="cancelled", message="Cancelled."))


def forget(owner_id: str, job_id: str) -> None:
    """Drop a job's row, so that the next request for its result finds it or starts afresh."""
    with engine().begin() as connection:
        connection.execute(jobs.delete().filter_by(id=job_id, owner_id=owner_id))


def _submit(job_id: str) -> None:
    run_job = product_object("workspace.tasks:run_job")
    try:
        _pool().submit(run_job, job_id)
    except BrokenProcessPool:
        _pool.cache_clear()
        _pool().submit(run_job, job_id)


@cache
def _pool() -> ProcessPoolExecutor:
    # Forking a threaded server can copy a held lock, so workers are spawned.
    return ProcessPoolExecutor(settings().job_workers, multiprocessing.get_context("spawn"))
