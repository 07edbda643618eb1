"""Runs a claimed job, and decides what a failure means."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import Histogram
from sqlmodel import col, delete

from grab_ingest.jobs.inspect import inspect, settle
from grab_ingest.jobs.publish import publish
from grab_ingest.jobs.scan import scan_stretch
from grab_ingest.jobs.words import publish_words, read_stretch, take_subtitles
from grab_ingest.workshop import Workshop
from grab_shared.changes import note_change
from grab_shared.errors import (
    ConflictError,
    GrabError,
    ModelError,
    UnavailableError,
    UnreadableVideoError,
    is_disk_full,
)
from grab_shared.files import run_folder
from grab_shared.jobs import JobLostError
from grab_shared.tables import JobKind, JobRow, PassageRow, RunRow, VideoRow
from grab_shared.telemetry import events, job_id, request_id
from grab_shared.visibility import LIVE
from grab_shared.vocabulary import Status

MAX_ATTEMPTS = 3
MAX_DEATHS = 10  # decoders are processes of their own, so a worker's death is seldom its file's doing
HANDLERS = {
    JobKind.INSPECT: inspect,
    JobKind.SCAN: scan_stretch,
    JobKind.PUBLISH: publish,
    JobKind.SUBTITLES: take_subtitles,
    JobKind.READ: read_stretch,
    JobKind.PUBLISH_WORDS: publish_words,
}
OUTAGE_WAIT_SECONDS = 5
OUTCOMES = ("done", "retried", "postponed", "failed", "lost")

DURATIONS = Histogram(
    "grab_job_duration_seconds",
    "Time of an attempt at a job.",
    ["kind", "outcome"],
    buckets=[0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000, 3000],
)
# Every series exists from the start, so that the first failure shows as a rise.
SERIES = {(kind, outcome): DURATIONS.labels(kind.name.lower(), outcome) for kind in JobKind for outcome in OUTCOMES}

log = logging.getLogger(__name__)


def attempt(shop: Workshop, job: JobRow) -> None:
    began = time.perf_counter()
    with _in_the_context_of(job):
        outcome, cause = "done", None
        try:
            if job.attempts > MAX_DEATHS:
                raise GrabError(f"Its worker died {MAX_DEATHS} times.")
            HANDLERS[job.kind](shop, job)
        except Exception as error:
            outcome = _recover(shop, job, error)
            cause = error.for_operators if isinstance(error, UnavailableError) else str(error)
        seconds = time.perf_counter() - began
        SERIES[JobKind(job.kind), outcome].observe(seconds)
        facts = {"video_id": job.video_id, "run_id": job.run_id, "attempt": job.attempts, "cause": cause}
        events.info("%s %s", JobKind(job.kind).name.lower(), outcome, extra={**facts, "seconds": round(seconds, 3)})


@contextmanager
def _in_the_context_of(job: JobRow) -> Iterator[None]:
    """Log lines, and the jobs that this one makes, carry the id of the request that began it all."""
    request, own = request_id.set(job.request_id), job_id.set(job.id)
    try:
        yield
    finally:
        request_id.reset(request)
        job_id.reset(own)


def _recover(shop: Workshop, job: JobRow, error: Exception) -> str:
    try:
        shop.jobs.check_held(job)
        # Neither our stopping nor an outage is the file's fault.
        if shop.sandbox.closed:
            shop.jobs.release(job, count_attempt=False)
            return "postponed"
        if isinstance(error, UnavailableError) or is_disk_full(error):
            shop.jobs.release(job, count_attempt=False, wait_seconds=OUTAGE_WAIT_SECONDS, error=_explain(error))
            return "postponed"
        # Attempts count workers' deaths too, so a job's first error is never its last.
        if isinstance(error, UnreadableVideoError | ModelError) or (job.attempts >= MAX_ATTEMPTS and job.error):
            _fail(shop, job, error)
            return "failed"
        shop.jobs.release(job, count_attempt=True, wait_seconds=job.attempts, error=_explain(error))
        return "retried"
    except JobLostError:
        _clear_up(shop, job)
        return "lost"


def _fail(shop: Workshop, job: JobRow, error: Exception) -> None:
    # Such as a permission, an unmounted share or a model that can't be downloaded.
    retryable = isinstance(error, OSError | ConflictError | ModelError)
    with shop.jobs.finish(job) as session:
        if job.video_id:
            unused = settle(session, job.video_id, None, _explain(error))
            session.get_one(VideoRow, job.video_id).retryable = retryable
            note_change(session, job.library_id, VideoRow.id == job.video_id)
        else:
            run = session.get_one(RunRow, job.run_id)
            run.status, run.error, run.retryable = Status.FAILED, _explain(error), retryable
            session.exec(delete(JobRow).where(col(JobRow.run_id) == run.id))
            session.exec(delete(PassageRow).where(col(PassageRow.run_id) == run.id))
            unused = [run_folder(run.id)]
            note_change(session, job.library_id, (col(VideoRow.content_id) == run.content_id) & LIVE)
    for folder in unused:
        shop.files.delete(folder)


def _explain(error: Exception) -> str:
    if isinstance(error, GrabError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.strerror}."
    log.error("A job failed unexpectedly.", exc_info=error)
    return f"Indexing failed unexpectedly ({type(error).__name__}: {error})."


def _clear_up(shop: Workshop, job: JobRow) -> None:
    """Remove what a job wrote after its run was deleted, or had failed."""
    if job.run_id:
        with shop.database.read() as session:
            run = session.get(RunRow, job.run_id)
        if run is None or run.status == Status.FAILED:
            shop.files.delete(run_folder(job.run_id))
