"""What every ingest job works with."""

from dataclasses import dataclass
from pathlib import Path

from sqlmodel import col, select

from grab_ingest.speech.shelf import Shelf
from grab_shared.database import Database
from grab_shared.errors import ConflictError
from grab_shared.files import FileStore
from grab_shared.jobs import Jobs
from grab_shared.media.sandbox import Sandbox
from grab_shared.originals import CHANGED, Originals
from grab_shared.ports import Encoders
from grab_shared.settings import Settings
from grab_shared.tables import ContentRow, JobRow, RunRow, VideoRow
from grab_shared.visibility import LIVE
from grab_shared.vocabulary import ShotDetector, Status


@dataclass(frozen=True)
class Workshop:
    settings: Settings
    database: Database
    files: FileStore
    originals: Originals
    jobs: Jobs
    encoders: Encoders
    sandbox: Sandbox
    decoder_threads: int
    transnet_weights: Path | None
    word_sandbox: Sandbox  # apart, so that a new video never waits for a child that is reading
    word_threads: int
    whispers: Shelf

    def readable_video(self, content_id: int) -> VideoRow:
        """Any video of a content will do, so long as its file is still as it was."""
        names = select(VideoRow).where(VideoRow.content_id == content_id, col(VideoRow.inspected), LIVE)
        with self.database.read() as session:
            videos = session.exec(names).all()
        refusal = ConflictError(CHANGED)
        for video in videos:
            try:
                self.originals.open(video)
            except ConflictError as error:
                refusal = error
            else:
                return video
        raise refusal

    def begin(self, job: JobRow) -> tuple[RunRow, ContentRow]:
        with self.database.write() as session:
            run = session.get_one(RunRow, job.run_id)
            if run.status == Status.QUEUED:
                run.status = Status.INDEXING
            run.attempts = max(run.attempts, job.attempts)
            return run, session.get_one(ContentRow, run.content_id)

    @property
    def shot_detector(self) -> ShotDetector:
        return ShotDetector.TRANSNET if self.transnet_weights else ShotDetector.SCENEDETECT
