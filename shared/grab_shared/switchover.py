"""Changing the encoder. The old one's index serves until the new one's is whole."""

import logging

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, delete, func, select

from grab_shared.contract import EncoderStatus
from grab_shared.database import Database
from grab_shared.files import FileStore, run_folder, snapshot_folder
from grab_shared.intake import BATCH
from grab_shared.jobs import BACKGROUND, inspection
from grab_shared.tables import InstallationRow, JobRow, RunRow, VideoRow, installation
from grab_shared.visibility import LIVE
from grab_shared.vocabulary import SEARCHABLE, Layer, Status

log = logging.getLogger(__name__)


class Switchover:
    def __init__(self, database: Database, files: FileStore) -> None:
        self.database = database
        self.files = files

    def want(self, model: str) -> None:
        with self.database.write() as session:
            installation(session).wanted_model = model
        self.advance()

    def status(self) -> EncoderStatus:
        with self.database.read() as session:
            models = installation(session)
            behind = select(VideoRow.id).where(_is_behind(models))
            stuck = behind.where(_has_run(models.wanted_model, Status.FAILED)).order_by(VideoRow.id).limit(100)
            switching = models.serving_model != models.wanted_model
            return EncoderStatus(
                serving=models.serving_model,
                wanted=models.wanted_model,
                remaining=session.exec(select(func.count()).select_from(behind.subquery())).one() if switching else 0,
                blocked_by=list(session.exec(stuck)) if switching else [],
            )

    def advance(self) -> None:
        """Take the next step. It is safe for any number of processes to call, at any time."""
        self._drop_unused_runs()  # first, so that searches begun before the last step could finish
        with self.database.read() as session:
            if len(installation(session).models) == 1:
                return
        with self.database.write() as session:
            models = installation(session)
            behind = select(VideoRow).where(_is_behind(models))
            if session.exec(behind.limit(1)).first():
                queued = select(JobRow.id).where(JobRow.video_id == VideoRow.id).exists()
                unplanned = behind.where(~_has_run(models.wanted_model), ~queued).limit(BATCH)
                session.add_all(inspection(video, BACKGROUND) for video in session.exec(unplanned).all())
            else:
                log.info("Searches now use %s.", models.wanted_model)
                models.serving_model = models.wanted_model

    def _drop_unused_runs(self) -> None:
        def unused(session: Session) -> list[int]:
            others = col(RunRow.model).not_in(installation(session).models)
            return list(session.exec(select(RunRow.id).where(RunRow.layer == Layer.VISUAL, others).limit(50)))

        with self.database.read() as session:
            if not unused(session):
                return
        with self.database.write() as session:
            doomed = delete(RunRow).where(col(RunRow.id).in_(unused(session)))
            runs = session.exec(doomed.returning(col(RunRow.id), col(RunRow.model))).all()
        for folder in {run_folder(run.id) for run in runs} | {snapshot_folder(run.model) for run in runs}:
            self.files.delete(folder)


def _has_run(model: str, *statuses: Status) -> ColumnElement[bool]:
    runs = select(RunRow.id).where(RunRow.content_id == VideoRow.content_id, RunRow.model == model)
    return (runs.where(col(RunRow.status).in_(statuses)) if statuses else runs).exists()


def _is_behind(models: InstallationRow) -> ColumnElement[bool]:
    """Whether a video would lose by a switch now. One that fails with both encoders has nothing to lose."""
    hopeless = _has_run(models.wanted_model, Status.FAILED) & ~_has_run(models.serving_model, *SEARCHABLE)
    return LIVE & col(VideoRow.content_id).is_not(None) & ~_has_run(models.wanted_model, *SEARCHABLE) & ~hopeless
