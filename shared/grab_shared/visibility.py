"""Which videos a query is about, as SQL conditions. Every read of videos for a caller starts from `visible`."""

from collections.abc import Collection, Iterator
from pathlib import PurePosixPath
from urllib.parse import quote, unquote

from sqlalchemy import ColumnElement, and_
from sqlmodel import col, func, select

from grab_shared.contract import VideoFilter, tags_of
from grab_shared.tables import ContentRow, LibraryRow, TagRow, VideoRow
from grab_shared.vocabulary import Scope

LIBRARY_IDS = select(LibraryRow.id).where(~col(LibraryRow.retired))
LIVE = col(VideoRow.deleted_at).is_(None)
RESTORABLE = col(VideoRow.purge_at).is_not(None)


def in_scope(scope: Scope) -> ColumnElement[bool]:
    return col(VideoRow.library_id).in_(scope.library_ids)


def visible(scope: Scope) -> ColumnElement[bool]:
    return and_(in_scope(scope), LIVE)


def under(uri: str) -> ColumnElement[bool]:
    folder = f"{uri.removesuffix('/')}/"
    return func.substr(VideoRow.origin, 1, len(folder)) == folder  # not LIKE, which in SQLite ignores case


def among(ids: Collection[str] | None, wanted: VideoFilter | None) -> list[ColumnElement[bool]]:
    return [*([] if ids is None else [col(VideoRow.id).in_(ids)]), *(passing(wanted) if wanted else [])]


def passing(wanted: VideoFilter) -> Iterator[ColumnElement[bool]]:
    if wanted.library_ids is not None:
        yield col(VideoRow.library_id).in_(wanted.library_ids)
    if folder := wanted.folder:
        yield under(PurePosixPath(folder).as_uri() if folder.startswith("/") else quote(unquote(folder), safe="/:"))
    if wanted.external_id:
        yield col(VideoRow.external_id) == wanted.external_id
    if wanted.after:
        yield col(VideoRow.date) >= wanted.after
    if wanted.before:
        yield col(VideoRow.date) < wanted.before
    duration = (
        select(ContentRow.duration).where(ContentRow.id == VideoRow.content_id).correlate(VideoRow).scalar_subquery()
    )
    if wanted.min_duration is not None:
        yield duration >= wanted.min_duration
    if wanted.max_duration is not None:
        yield duration <= wanted.max_duration
    for name, values in tags_of(wanted.metadata).items():
        yield col(VideoRow.id).in_(select(TagRow.video_id).where(TagRow.name == name, col(TagRow.value).in_(values)))
