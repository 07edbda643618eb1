"""Reads videos, and what indexing found in them."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple, TypeVar

from more_itertools import batched
from sqlalchemy import bindparam
from sqlmodel import Session, col, func, select

from grab_shared.contract import MAX_PAGE, Job, Keyframe, Page, Shot, Video, VideoFilter
from grab_shared.database import Database
from grab_shared.errors import ConflictError, InvalidRequestError, NotFoundError
from grab_shared.exchange_contract import Change
from grab_shared.files import Source, thumbnails_key
from grab_shared.models import MODELS, Model
from grab_shared.originals import Originals
from grab_shared.search_contract import Coverage
from grab_shared.status import describe, describe_job, readiness, runs_by
from grab_shared.tables import (
    ContentRow,
    InstallationRow,
    JobRow,
    KeyframeRow,
    LibraryRow,
    PassageRow,
    RunRow,
    ShotRow,
    VideoRow,
    installation,
)
from grab_shared.timebase import Timebase
from grab_shared.visibility import LIBRARY_IDS, LIVE, RESTORABLE, among, in_scope, visible
from grab_shared.vocabulary import SEARCHABLE, Layer, MediaInfo, Readiness, Scope, Span, Status

Item = TypeVar("Item")


class State(NamedTuple):
    revision: int  # changes whenever the listings do
    models: list[str]  # the one that serves, and then any that is to take over


class Listing(NamedTuple):
    """One name under which a published run can be found."""

    run_id: int
    library_id: str
    video_id: str
    video_name: str
    external_id: str | None
    metadata: dict[str, Any]


@dataclass(frozen=True)
class Indexed:
    """A video that is searchable."""

    video: VideoRow
    sha256: str
    media: MediaInfo
    run_id: int
    model: Model

    def check_time(self, time: float) -> None:
        if time > self.media.duration:
            raise InvalidRequestError(f"{time} s is past the video's end, at {self.media.duration} s.")

    def within(self, span: Span) -> Span:
        """An end that is past the video's own is brought back to it."""
        if round(span.start, 6) >= round(span.end, 6):
            raise InvalidRequestError("end must be after start.")
        if span.start + Timebase.of(self.media).slack >= self.media.duration:
            raise InvalidRequestError(f"{self.video.name} ends at {self.media.duration} s, before that span starts.")
        return Span(span.start, min(span.end, self.media.duration))


# Made once, since every thumbnail asks them.
_PUBLISHED = (
    select(VideoRow, ContentRow, RunRow.id, RunRow.model)
    .join(ContentRow, col(ContentRow.id) == VideoRow.content_id)
    .join(RunRow, col(RunRow.content_id) == ContentRow.id)
    .join(InstallationRow, col(InstallationRow.serving_model) == RunRow.model)
    .where(VideoRow.id == bindparam("id"), LIVE, VideoRow.inspected)
    .where(RunRow.layer == Layer.VISUAL, col(RunRow.status).in_(SEARCHABLE))
)
_SHOT = (
    select(ShotRow)
    .where(ShotRow.run_id == bindparam("run_id"), ShotRow.start <= bindparam("time"))
    .order_by(col(ShotRow.start).desc())
    .limit(1)
    .subquery()
)
_NEAREST_KEYFRAME = (
    select(KeyframeRow.thumbnail_offset, KeyframeRow.thumbnail_length)
    .where(KeyframeRow.run_id == _SHOT.c.run_id, KeyframeRow.time >= _SHOT.c.start, KeyframeRow.time < _SHOT.c.end)
    .order_by(func.abs(col(KeyframeRow.time) - bindparam("time")))
    .limit(1)
)


class Catalog:
    def __init__(self, database: Database, originals: Originals) -> None:
        self.database, self.originals, self.files = database, originals, originals.files

    def all_libraries(self) -> Scope:
        with self.database.read() as session:
            return Scope(frozenset(session.exec(LIBRARY_IDS)))

    def state(self) -> State:
        with self.database.read() as session:
            return State(int(session.exec(select(func.sum(LibraryRow.revision))).one()), installation(session).models)

    def serving_model(self) -> Model:
        return MODELS[self.state().models[0]]

    def listings(self, model: Model) -> list[Listing]:
        """Everything that is searchable. Of videos with the same content, the best to show comes first."""
        query = (
            select(RunRow.id, VideoRow.library_id, VideoRow.id, VideoRow.name, VideoRow.external_id, VideoRow.details)  # type: ignore[call-overload]
            .join(VideoRow, col(VideoRow.content_id) == RunRow.content_id)
            .where(LIVE, VideoRow.inspected, col(RunRow.status).in_(SEARCHABLE), *runs_by(model.name))
            .order_by(col(VideoRow.missing), col(VideoRow.id))
        )
        with self.database.read() as session:
            return [Listing(*row) for row in session.exec(query)]

    def videos(
        self,
        scope: Scope,
        limit: int = MAX_PAGE,
        cursor: str | None = None,
        ids: Collection[str] | None = None,
        *,
        wanted: VideoFilter | None = None,
        name: str | None = None,
        state: Readiness | Literal["deleted"] | None = None,
        newest_first: bool = False,
    ) -> Page[Video]:
        query = select(VideoRow).where(in_scope(scope), RESTORABLE if state == "deleted" else LIVE, *among(ids, wanted))
        if cursor:
            query = query.where(VideoRow.id < cursor if newest_first else VideoRow.id > cursor)
        if name:
            query = query.where(col(VideoRow.name).icontains(name, autoescape=True))
        with self.database.read() as session:
            if isinstance(state, Readiness):
                query = query.where(readiness(installation(session).serving_model) == state.value)
            order = col(VideoRow.id).desc() if newest_first else col(VideoRow.id)
            rows = session.exec(query.order_by(order).limit(limit + 1)).all()
            return page_of(describe(session, rows), limit, lambda video: video.id)

    def matching(self, scope: Scope, ids: Collection[str] | None, wanted: VideoFilter) -> set[str]:
        with self.database.read() as session:
            return set(session.exec(select(VideoRow.id).where(visible(scope), *among(ids, wanted))))

    def changes(self, scope: Scope, since: datetime, after_id: str | None, limit: int) -> Page[Change]:
        """Each video once, at its last change."""
        later = col(VideoRow.changed_at) > since
        if after_id:
            later |= (col(VideoRow.changed_at) == since) & (col(VideoRow.id) > after_id)
        query = select(VideoRow).where(in_scope(scope), later).order_by(col(VideoRow.changed_at), VideoRow.id)
        with self.database.read() as session:
            rows = session.exec(query.limit(limit + 1)).all()
            live = {video.id: video for video in describe(session, [row for row in rows if not row.deleted_at])}
        items = [
            Change(**row.model_dump(), video_id=row.id, deleted=row.id not in live, video=live.get(row.id))
            for row in rows
        ]
        return page_of(items, limit, lambda change: f"{change.changed_at:%Y%m%dT%H%M%S.%f}Z_{change.video_id}")

    def video(self, video_id: str, scope: Scope) -> Video:
        with self.database.read() as session:
            return describe(session, [find_video(session, video_id, scope)])[0]

    def coverage(
        self,
        model: Model,
        scope: Scope,
        ids: Collection[str] | None = None,
        wanted: VideoFilter | None = None,
        words: Collection[Layer] = (),
    ) -> Coverage:
        """With `words`, a video counts as searched only if one of those layers is."""
        states = (
            select(readiness(model.name, words).label("state")).where(visible(scope), *among(ids, wanted)).subquery()
        )
        with self.database.read() as session:
            counts = Counter(dict(session.exec(select(states.c.state, func.count()).group_by(states.c.state)).all()))
        return Coverage(videos=counts.total(), unindexed=counts[Readiness.UNINDEXED], failed=counts[Readiness.FAILED])

    def check_exist(self, video_ids: Collection[str], scope: Scope) -> None:
        if unknown := set(video_ids) - self.matching(scope, video_ids, VideoFilter()):
            raise no_such_video(min(unknown))

    def indexed(self, video_id: str, scope: Scope) -> Indexed:
        with self.database.read() as session:
            for video, content, run_id, model in session.exec(_PUBLISHED, params={"id": video_id}):
                if video.library_id in scope.library_ids:
                    return Indexed(video, content.sha256, content.media, run_id, MODELS[model])
            described = describe(session, [find_video(session, video_id, scope)])[0]
        if described.status == Status.FAILED:
            raise ConflictError(f"This video could not be indexed. {described.error}")
        raise ConflictError(f"This video is still {described.status}. Try again when its status is ready.")

    def jobs(self, video_id: str, scope: Scope) -> Page[Job]:
        with self.database.read() as session:
            video = find_video(session, video_id, scope)
            runs = select(RunRow.id).where(RunRow.content_id == video.content_id)
            query = select(JobRow).where((col(JobRow.video_id) == video.id) | col(JobRow.run_id).in_(runs))
            return Page(items=[describe_job(job) for job in session.exec(query.order_by(col(JobRow.id)))])

    def shots(self, indexed: Indexed, limit: int, after: float | None) -> Page[Shot]:
        query = select(ShotRow).where(ShotRow.run_id == indexed.run_id)
        if after is not None:
            query = query.where(ShotRow.start > after)
        with self.database.read() as session:
            rows = session.exec(query.order_by(col(ShotRow.start)).limit(limit + 1))
            return page_of([Shot(start=row.start, end=row.end) for row in rows], limit, lambda shot: shot.start)

    def keyframes(self, indexed: Indexed, limit: int, after: float | None) -> Page[Keyframe]:
        query = select(KeyframeRow.time).where(KeyframeRow.run_id == indexed.run_id)
        if after is not None:
            query = query.where(KeyframeRow.time > after)
        with self.database.read() as session:
            times = session.exec(query.order_by(col(KeyframeRow.time)).limit(limit + 1))
            pictures = [Keyframe(video_id=indexed.video.id, time=time) for time in times]
        return page_of(pictures, limit, lambda picture: picture.time)

    def passages(self, indexed: Indexed, layer: Layer, limit: int | None = None, after: int = 0) -> list[PassageRow]:
        """In order. It is refused until the layer is indexed, so that an empty list means that there are no words."""
        published = select(RunRow.id).where(
            RunRow.content_id == indexed.video.content_id, RunRow.layer == layer, col(RunRow.status).in_(SEARCHABLE)
        )
        with self.database.read() as session:
            if run_id := session.exec(published).first():
                query = select(PassageRow).where(PassageRow.run_id == run_id, PassageRow.id > after)
                return list(session.exec(query.order_by(col(PassageRow.id)).limit(limit)))
            video = describe(session, [indexed.video])[0]
        if layer not in video.layers:
            raise ConflictError(f"The {layer} layer is off. GRAB_LAYERS turns it on.")
        if video.layers[layer] == Status.FAILED:
            raise ConflictError(f"This video's {layer} could not be indexed. {video.layer_errors[layer]}")
        raise ConflictError(
            f"This video's {layer} is still {video.layers[layer]}. Try again when `layers` has it ready."
        )

    def thumbnail(self, indexed: Indexed, time: float) -> bytes:
        """That of the nearest keyframe in the same shot."""
        with self.database.read() as session:
            keyframe = session.exec(_NEAREST_KEYFRAME, params={"run_id": indexed.run_id, "time": time}).first()
        if keyframe is None:
            raise NotFoundError("This video has just been deleted or replaced.")
        return self.files.read(thumbnails_key(indexed.run_id), *keyframe)

    def gone_runs(self, run_ids: Collection[int]) -> set[int]:
        with self.database.read() as session:
            queries = (select(RunRow.id).where(col(RunRow.id).in_(some)) for some in batched(run_ids, MAX_PAGE))
            return set(run_ids).difference(*map(session.exec, queries))

    def source(self, indexed: Indexed) -> Source:
        return self.originals.open(indexed.video)


def find_video(session: Session, video_id: str, scope: Scope) -> VideoRow:
    video = session.get(VideoRow, video_id)
    if video is None or video.deleted_at or video.library_id not in scope.library_ids:
        raise no_such_video(video_id)
    return video


def no_such_video(video_id: str) -> NotFoundError:
    return NotFoundError(f"There is no video {video_id}. GET /v1/videos lists them.")


def page_of(items: list[Item], limit: int, position: Callable[[Item], object]) -> Page[Item]:
    """`items` has one more than the limit if another page follows."""
    return Page(items=items[:limit], next_cursor=str(position(items[limit - 1])) if len(items) > limit else None)
