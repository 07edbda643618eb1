"""A video's status is never stored. It follows from its content's runs, and the jobs that are left."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement
from sqlmodel import Session, case, col, func, select

from grab_shared.contract import Job, Video
from grab_shared.tables import ContentRow, JobKind, JobRow, RunRow, VideoRow, installation, now
from grab_shared.vocabulary import SEARCHABLE, UNFINISHED, Layer, Readiness, Status


def runs_by(model_name: str) -> tuple[bool, bool]:
    """The conditions for a run whose vectors this model made."""
    return RunRow.layer == Layer.VISUAL, RunRow.model == model_name


def readiness(model_name: str) -> ColumnElement[str]:
    """A video's, worked out in the database, for counting and filtering many."""
    runs = select(RunRow.id).where(RunRow.content_id == VideoRow.content_id, *runs_by(model_name))
    searchable = col(VideoRow.inspected) & runs.where(col(RunRow.status).in_(SEARCHABLE)).exists()
    inspecting = select(JobRow.id).where(JobRow.video_id == VideoRow.id).exists()
    under_way = inspecting | runs.where(col(RunRow.status).in_(UNFINISHED)).exists()
    states = (searchable, Readiness.SEARCHABLE.value), (under_way, Readiness.UNINDEXED.value)
    return case(*states, else_=Readiness.FAILED.value)


def current_runs(session: Session, videos: Sequence[VideoRow]) -> dict[int | None, tuple[ContentRow, RunRow]]:
    """By content: its published run, or else its newest."""
    query = (
        select(ContentRow, RunRow)
        .join(RunRow)
        .where(
            col(ContentRow.id).in_({video.content_id for video in videos}),
            *runs_by(installation(session).serving_model),
        )
        .order_by(col(RunRow.status).in_(SEARCHABLE), col(RunRow.id))
    )
    return {content.id: (content, run) for content, run in session.exec(query)}


def describe(session: Session, videos: Sequence[VideoRow]) -> list[Video]:
    runs = current_runs(session, videos)
    work = select(RunRow.content_id, func.sum(JobRow.seconds_left)).join(JobRow).group_by(col(RunRow.content_id))
    seconds_left: dict[int | None, float] = dict(session.exec(work.where(col(RunRow.content_id).in_(runs))).all())
    inspections = select(JobRow.video_id, JobRow.attempts).where(
        col(JobRow.video_id).in_([video.id for video in videos])
    )
    to_inspect = dict(session.exec(inspections).all())

    described = []
    for video in videos:
        content, run = runs.get(video.content_id, (None, None)) if video.inspected else (None, None)
        status = Status(run.status) if run else Status.FAILED if video.error else Status.QUEUED
        progress = float(status not in UNFINISHED)
        if video.id in to_inspect:
            status, progress = Status.QUEUED if status == Status.FAILED else status, 0
        elif content and content.id in seconds_left:
            progress = min(max(1 - seconds_left[content.id] / content.duration, 0), 0.99)
        described.append(_video(video, content, run, status, progress, to_inspect.get(video.id, 0)))
    return described


def _video(
    video: VideoRow, content: ContentRow | None, run: RunRow | None, status: Status, progress: float, attempts: int
) -> Video:
    return Video(
        id=video.id,
        library_id=video.library_id,
        name=video.name,
        status=status,
        layers={Layer.VISUAL: status},
        progress=progress,
        error=None if status in UNFINISHED else (run or video).error,
        retryable=status == Status.FAILED and (run or video).retryable,
        attempts=max(attempts, run.attempts if run else 0),
        duration=content.duration if content else None,
        width=content.width if content else None,
        height=content.height if content else None,
        frame_rate=content.frame_rate if content else None,
        timecode=content.timecode if content else None,
        shot_detector=run.shot_detector if run else None,
        size=video.size,
        origin=video.origin,
        version=video.version,
        missing=video.missing,
        source_id=video.source_id,
        external_id=video.external_id,
        metadata=video.details,
        date=video.date,
        created_at=video.created_at,
        purge_at=video.purge_at,
    )


def describe_job(job: JobRow) -> Job:
    return Job(
        kind=JobKind(job.kind).name.lower(),
        start=job.start,
        end=job.end,
        running=job.lease is not None and job.free_at > now(),
        attempts=job.attempts,
        error=job.error,
    )
