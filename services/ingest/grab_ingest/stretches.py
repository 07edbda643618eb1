"""Divides a run's work into jobs of some minutes each."""

import math
from fractions import Fraction
from itertools import zip_longest

from sqlmodel import Session, col, select, update

from grab_ingest.scan import BLOCK_SECONDS
from grab_shared.jobs import AWAITED, BACKLOG
from grab_shared.tables import ContentRow, JobKind, JobRow, RunRow
from grab_shared.vocabulary import MediaInfo


def plan_stretches(
    session: Session, kind: JobKind, content: ContentRow, run: RunRow, priority: int, longest_seconds: float
) -> None:
    starts = stretch_starts(content.media, longest_seconds)
    if priority == AWAITED and len(starts) > 1:  # short uploads don't wait for a long one
        priority = BACKLOG
    session.add_all(stretch(kind, content, run, start, end, priority) for start, end in zip_longest(starts, starts[1:]))


def stretch(kind: JobKind, content: ContentRow, run: RunRow, start: float, end: float | None, priority: int) -> JobRow:
    job = JobRow(kind=kind, library_id=content.library_id, run_id=run.id, priority=priority)
    job.start, job.end, job.seconds_left = start, end, (end or content.duration) - start
    return job


def stretch_starts(media: MediaInfo, longest_seconds: float) -> list[int]:
    """Stretches of about equal length, on the grid of blocks."""
    if not media.seekable:
        return [0]
    # Work goes by frames, so a slideshow or a time-lapse gets longer stretches.
    longest = longest_seconds * max(1, 10 / float(Fraction(media.frame_rate)))
    blocks = math.ceil(media.duration / BLOCK_SECONDS)
    count = min(math.ceil(media.duration / longest), blocks)
    return [index * blocks // count * BLOCK_SECONDS for index in range(count)]


def follow_the_last(session: Session, finished: JobRow, kind: JobKind) -> None:
    """Queue a job of this kind, if the one that has finished was the last of its run."""
    if not session.exec(select(JobRow.id).where(JobRow.run_id == finished.run_id)).first():
        session.add(
            JobRow(kind=kind, library_id=finished.library_id, run_id=finished.run_id, priority=finished.priority)
        )


def hurry(session: Session, run: RunRow, priority: int) -> None:
    behind = update(JobRow).where(col(JobRow.run_id) == run.id, col(JobRow.priority) < priority)
    session.exec(behind.values(priority=priority))
