"""Adding and steering sources. The workers scan them."""

from collections import Counter
from collections.abc import Collection
from urllib.parse import unquote

from sqlmodel import Session, col, func, select

from grab_shared.access_contract import Action
from grab_shared.audit import record
from grab_shared.errors import ConflictError, NotFoundError
from grab_shared.exchange_contract import DryRun, Registration, Source, SourceChange, SourceRequest, Tally
from grab_shared.intake import Intake, apply_change, register
from grab_shared.jobs import AWAITED
from grab_shared.principal import Principal
from grab_shared.receipts import Receipt
from grab_shared.settings import Settings
from grab_shared.sources.places import open_place
from grab_shared.sources.survey import survey
from grab_shared.status import readiness
from grab_shared.tables import SourceRow, VideoRow, installation, now
from grab_shared.visibility import LIVE
from grab_shared.vocabulary import Readiness, Scope


class Sources:
    def __init__(self, intake: Intake, settings: Settings) -> None:
        self.intake, self.database, self.settings = intake, intake.database, settings

    def add(self, request: SourceRequest, who: Principal) -> Source:
        library_id, place = who.library_to_write(request.library_id), open_place(request.location, self.settings)
        place.check_readable()
        with self.database.write() as session:
            for other in session.exec(select(SourceRow).where(SourceRow.library_id == library_id)):
                if other.location.startswith(place.location) or place.location.startswith(other.location):
                    raise ConflictError(f"This library has a source at {other.location}, which overlaps it.")
            session.add(
                row := SourceRow(
                    library_id=library_id,
                    location=place.location,
                    poll_seconds=request.poll_seconds,
                    paused=request.paused,
                )
            )
            record(session, who, Action.SOURCE_ADDED, row.id, [library_id])
            return _describe(session, row)

    def dry_run(self, request: SourceRequest, who: Principal) -> DryRun:
        library_id, place = who.library_to_write(request.library_id), open_place(request.location, self.settings)
        same = select(SourceRow.id).where(SourceRow.library_id == library_id, SourceRow.location == place.location)
        with self.database.read() as session:
            source_id = session.exec(same).first()
        found = survey(self.database, place, library_id, source_id)
        return DryRun(
            new=_tally([file.origin for file in found.new]),
            changed=_tally([file.origin for file in (*found.changed, *found.moved.values())]),
            missing=_tally(found.gone.values()),
            unchanged=found.unchanged,
            bytes_to_index=sum(file.size for file in found.new + found.changed),
            faults=found.faults,
        )

    def of(self, scope: Scope) -> list[Source]:
        query = select(SourceRow).where(col(SourceRow.library_id).in_(scope.library_ids)).order_by(SourceRow.id)
        with self.database.read() as session:
            return [_describe(session, row) for row in session.exec(query).all()]

    def get(self, source_id: str, scope: Scope) -> Source:
        with self.database.read() as session:
            return _describe(session, _find(session, source_id, scope))

    def change(self, source_id: str, change: SourceChange, scope: Scope) -> Source:
        """Its next scan is due at once, unless it is paused."""
        with self.database.write() as session:
            row = _find(session, source_id, scope).sqlmodel_update(
                change.model_dump(exclude_none=True) | {"due_at": now()}
            )
            return _describe(session, row)

    def scan_soon(self, source_id: str, scope: Scope) -> Source:
        source = self.change(source_id, SourceChange(), scope)
        if source.paused:
            raise ConflictError("This source is paused. Resume it, and it is scanned at once.")
        return source

    def retry(self, source_id: str, scope: Scope) -> int:
        with self.database.read() as session:
            its = (VideoRow.source_id == _find(session, source_id, scope).id, LIVE, ~col(VideoRow.missing))
            has_failed = readiness(installation(session).serving_model) == Readiness.FAILED.value
            failed = session.exec(select(VideoRow.id).where(*its, has_failed)).all()
        self.intake.reindex(failed, urgent=False)
        return len(failed)

    def register(self, source_id: str, registration: Registration, scope: Scope, receipt: Receipt | None = None) -> str:
        """The video's id, which is the same however often a file is registered."""
        with self.database.read() as session:
            source = _find(session, source_id, scope)
        file = open_place(source.location, self.settings).file(registration.path)
        with self.database.write() as session:
            if receipt and (earlier := receipt.earlier(session)):
                return earlier
            (video,) = register(session, source.library_id, [file], revive=True, priority=AWAITED)
            video.source_id = source.id
            apply_change(session, video, registration)
            if receipt:
                receipt.keep(session, video.id)
            return video.id

    def remove(self, source_id: str, who: Principal, scope: Scope) -> None:
        with self.database.write() as session:
            session.delete(row := _find(session, source_id, scope))
            record(session, who, Action.SOURCE_REMOVED, row.id, [row.library_id])


def _find(session: Session, source_id: str, scope: Scope) -> SourceRow:
    row = session.get(SourceRow, source_id)
    if row is None or row.library_id not in scope.library_ids:
        raise NotFoundError(f"There is no source {source_id}. GET /v1/sources lists them.")
    return row


def _describe(session: Session, row: SourceRow) -> Source:
    state = readiness(installation(session).serving_model).label("state")
    its = select(state, VideoRow.missing).where(VideoRow.source_id == row.id, LIVE).subquery()
    counts: Counter[str] = Counter()
    for name, missing, count in session.exec(select(its.c.state, its.c.missing, func.count()).group_by(*its.c)):
        counts.update({"videos": count, name: count, "missing": count * missing})
    return Source(**row.model_dump(), **{name: counts[name] for name in ("videos", "unindexed", "failed", "missing")})


def _tally(origins: Collection[str]) -> Tally:
    return Tally(count=len(origins), examples=[unquote(each.removeprefix("file://")) for each in list(origins)[:20]])
