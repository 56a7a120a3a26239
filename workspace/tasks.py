"""What a job can run: any function of the product that is marked ``@analysis``."""

import logging
import threading

from threadpoolctl import threadpool_limits

from analytics import SurveyError
from analytics.progress import listener

from . import codec, jobs
from .projects import open_project
from .results import StoredResults

BEAT = 0.2


class CancelledError(BaseException):
    """Not an Exception, so that no analysis catches it by accident."""


def run_job(job_id: str) -> None:
    job = jobs.find(id=job_id)
    if job is None or not jobs.update(job_id, "queued", state="running"):
        return
    over = threading.Event()
    latest: dict[str, float | str] = {}

    def beat() -> None:
        while not over.wait(BEAT):
            if not jobs.update(job_id, "running", **latest):
                over.set()

    def note_progress(done: float, step: str) -> None:
        if over.is_set():
            raise CancelledError
        latest.update(progress=float(done), message=step)

    threading.Thread(target=beat, daemon=True).start()
    listener.set(note_progress)
    try:
        stored, selection, name, settings = codec.decode(job.order)
        results = StoredResults(open_project(job.owner_id, job.project_id), stored, False)
        with threadpool_limits(1):
            codec.product_object(name)(results.sample(selection), **settings)
        jobs.forget(job.owner_id, job_id)
    except CancelledError:
        pass
    except SurveyError as error:
        jobs.update(job_id, "running", state="failed", message=str(error))
    except Exception:
        logging.getLogger(__name__).exception("Job %s failed", job_id)
        jobs.update(job_id, "running", state="failed", message="The analysis failed unexpectedly.")
    finally:
        over.set()
