"""A video's status is never stored. It follows from its content's runs, and the jobs that are left."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from more_itertools import map_reduce
from sqlalchemy import ColumnElement
from sqlmodel import Session, case, col, func, select

from grab_shared.contract import Job, Video
from grab_shared.tables import ContentRow, JobKind, JobRow, RunRow, VideoRow, installation, now
from grab_shared.visibility import LIVE
from grab_shared.vocabulary import SEARCHABLE, UNFINISHED, WORD_LAYERS, Layer, Readiness, Status


class LayerState(NamedTuple):
    status: Status
    progress: float
    error: str | None = None


QUEUED = LayerState(Status.QUEUED, 0)
# Those that a content's speech is to come from. Copies of a video share one transcript.
SUBTITLES = (
    select(func.max(VideoRow.subtitles))
    .where(VideoRow.content_id == ContentRow.id, VideoRow.inspected, LIVE)
    .correlate(ContentRow)
    .scalar_subquery()
)


def runs_by(model_name: str) -> tuple[bool, bool]:
    """The conditions for a run whose vectors this model made."""
    return RunRow.layer == Layer.VISUAL, RunRow.model == model_name


def readiness(model_name: str, words: Collection[Layer] = ()) -> ColumnElement[str]:
    """A video's, worked out in the database, for counting and filtering many. With `words`, one of them is needed."""
    runs = select(RunRow.id).where(RunRow.content_id == VideoRow.content_id, *runs_by(model_name))
    searchable = col(VideoRow.inspected) & runs.where(col(RunRow.status).in_(SEARCHABLE)).exists()
    inspecting = select(JobRow.id).where(JobRow.video_id == VideoRow.id).exists()
    under_way = inspecting | runs.where(col(RunRow.status).in_(UNFINISHED)).exists()
    if words:
        its = select(RunRow.id).where(RunRow.content_id == VideoRow.content_id, col(RunRow.layer).in_(words))
        under_way |= searchable & ~its.where(RunRow.status == Status.FAILED).exists()
        searchable &= its.where(col(RunRow.status).in_(SEARCHABLE)).exists()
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
    runs, wanted = current_runs(session, videos), installation(session).word_models
    work = select(RunRow.content_id, RunRow.layer, func.sum(JobRow.seconds_left)).join(JobRow)
    work = work.where(col(RunRow.content_id).in_(runs)).group_by(col(RunRow.content_id), RunRow.layer)
    seconds_left = {(content_id, layer): seconds for content_id, layer, seconds in session.exec(work)}
    inspections = select(JobRow.video_id, JobRow.attempts).where(
        col(JobRow.video_id).in_([video.id for video in videos])
    )
    to_inspect = dict(session.exec(inspections).all())
    of_words = select(RunRow).where(col(RunRow.content_id).in_(runs), col(RunRow.layer).in_(WORD_LAYERS))
    word_runs = map_reduce(session.exec(of_words), lambda run: (run.content_id, run.layer))
    its_subtitles = select(ContentRow.id, SUBTITLES).where(col(ContentRow.id).in_(runs))
    subtitles: dict[int | None, str | None] = dict(session.exec(its_subtitles).all())

    described = []
    for video in videos:
        content, run = runs.get(video.content_id, (None, None)) if video.inspected else (None, None)
        pictures = _state(run) if run else LayerState(Status.FAILED, 1, video.error) if video.error else QUEUED
        layers = {Layer.VISUAL: pictures}
        for layer in WORD_LAYERS:
            its = word_runs.get((content.id, layer), []) if content else []
            if layer == Layer.SPEECH and layer in wanted:
                its = [each for each in its if each.subtitles == subtitles.get(video.content_id)]
            if its or layer in wanted:
                layers[layer] = _word_state(its, wanted.get(layer), pictures)
        for layer, state in layers.items():
            if video.id in to_inspect:  # which tries again whatever has failed
                layers[layer] = QUEUED if state.status == Status.FAILED else state._replace(progress=0)
            elif content and (content.id, layer) in seconds_left:
                done = 1 - seconds_left[content.id, layer] / content.duration
                layers[layer] = state._replace(progress=min(max(done, 0), 0.99))
        described.append(_video(video, content, run, layers, to_inspect.get(video.id, 0)))
    return described


def _state(run: RunRow) -> LayerState:
    return (
        LayerState(Status(run.status), 0) if run.status in UNFINISHED else LayerState(Status(run.status), 1, run.error)
    )


def _word_state(runs: list[RunRow], wanted_model: str | None, pictures: LayerState) -> LayerState:
    """That of the run which is to replace the published one, if there is one."""
    if current := [run for run in runs if wanted_model in (None, run.model)]:
        return _state(min(current, key=lambda run: run.status in SEARCHABLE))
    return pictures._replace(error="Its pictures could not be indexed.") if pictures.status == Status.FAILED else QUEUED


def _video(
    video: VideoRow, content: ContentRow | None, run: RunRow | None, layers: dict[Layer, LayerState], attempts: int
) -> Video:
    status, progress, error = layers[Layer.VISUAL]
    return Video(
        id=video.id,
        library_id=video.library_id,
        name=video.name,
        status=status,
        layers={layer: state.status for layer, state in layers.items()},
        layer_progress={layer: state.progress for layer, state in layers.items()},
        layer_errors={layer: state.error for layer, state in layers.items() if state.error},
        progress=progress,
        error=error,
        retryable=status == Status.FAILED and (run or video).retryable,
        attempts=max(attempts, run.attempts if run else 0),
        duration=content.duration if content else None,
        width=content.width if content else None,
        height=content.height if content else None,
        frame_rate=content.frame_rate if content else None,
        timecode=content.timecode if content else None,
        shot_detector=run.shot_detector if run else None,
        size=video.size,
        uploaded=video.upload_id is not None,
        origin=video.origin,
        version=video.version,
        subtitles=video.subtitles,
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
