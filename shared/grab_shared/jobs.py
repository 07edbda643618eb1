"""The queue: rows of the jobs table, each leased to one worker at a time."""

import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from sqlalchemy import ColumnElement, and_, true
from sqlmodel import Session, col, delete, func, select, update

from grab_shared.database import Database
from grab_shared.tables import JobKind, JobRow, LibraryRow, VideoRow, now

LEASE = timedelta(seconds=15)

# Within a library, the higher goes first.
BACKGROUND, BACKLOG, AWAITED = -1, 0, 1
FOR_PICTURES = col(JobRow.kind) >= JobKind.INSPECT


class JobLostError(Exception):
    """The job was cancelled, or its lease ran out and another worker took it."""


class Jobs:
    def __init__(self, database: Database) -> None:
        self.database = database

    def claim(self, may_read: bool = False, in_hand: Iterable[JobRow] = ()) -> JobRow | None:
        """Libraries take turns. In each, words wait for the pictures that are as urgent, free or `in_hand`."""
        not_behind = (
            (col(JobRow.library_id) != job.library_id) | (col(JobRow.priority) > job.priority)
            for job in in_hand
            if not job.is_for_words
        )
        wanted = FOR_PICTURES | and_(true(), *not_behind) if may_read else FOR_PICTURES
        free = select(JobRow).where(JobRow.free_at <= now(), wanted)
        has_work = free.where(JobRow.library_id == LibraryRow.id).exists()
        next_library = select(LibraryRow).where(has_work).order_by(col(LibraryRow.served_at).nulls_first()).limit(1)
        with self.database.read() as session:  # idle workers ask often, and shouldn't take the write lock
            if not session.exec(next_library).first():
                return None
        with self.database.write() as session:
            if not (library := session.exec(next_library).first()):
                return None
            order = (col(JobRow.priority).desc(), col(JobRow.kind).desc(), col(JobRow.id))
            job = session.exec(free.where(JobRow.library_id == library.id).order_by(*order).limit(1)).one()
            library.served_at = now()
            job.attempts, job.lease, job.free_at = job.attempts + 1, secrets.token_hex(8), now() + LEASE
            return job

    def waiting(self, for_words: bool = False, at_most: int | None = None) -> tuple[int, float]:
        """How many jobs are free for a worker to take, and the age in seconds of the oldest."""
        kinds = ~FOR_PICTURES if for_words else FOR_PICTURES
        free = select(JobRow.created_at).where(JobRow.free_at <= now(), kinds).limit(at_most).subquery()
        with self.database.read() as session:
            count, oldest = session.exec(select(func.count(), func.min(free.c.created_at))).one()
        return count, (now() - oldest).total_seconds() if count else 0

    def renew(self, jobs: Iterable[JobRow]) -> None:
        """Extend the leases, and record each job's progress."""
        with self.database.write() as session:
            for job in jobs:
                session.exec(
                    update(JobRow).where(_held(job)).values(free_at=now() + LEASE, seconds_left=job.seconds_left)
                )

    def release(self, job: JobRow, *, count_attempt: bool, wait_seconds: float = 0, error: str | None = None) -> None:
        attempts, free_at = job.attempts - (not count_attempt), now() + timedelta(seconds=wait_seconds)
        with self.database.write() as session:
            session.exec(
                update(JobRow).where(_held(job)).values(lease=None, attempts=attempts, free_at=free_at, error=error)
            )

    def check_held(self, job: JobRow) -> None:
        with self.database.read() as session:
            if not session.exec(select(JobRow.id).where(_held(job))).first():
                raise JobLostError

    @contextmanager
    def finish(self, job: JobRow) -> Iterator[Session]:
        """The transaction that records a job's result. Of all who run a job, only one gets it."""
        with self.database.write() as session:
            if not session.exec(delete(JobRow).where(_held(job))).rowcount:
                raise JobLostError
            yield session


def _held(job: JobRow) -> ColumnElement[bool]:
    return and_(col(JobRow.id) == job.id, col(JobRow.lease) == job.lease)


def inspection(video: VideoRow, priority: int) -> JobRow:
    return JobRow(kind=JobKind.INSPECT, library_id=video.library_id, video_id=video.id, priority=priority)


def top_priority(session: Session) -> int:
    """A priority that goes before all the work that is waiting."""
    return max(session.exec(select(func.max(JobRow.priority))).one() or 0, AWAITED) + 1
