"""What every ingest job works with."""

from dataclasses import dataclass
from pathlib import Path

from grab_shared.database import Database
from grab_shared.files import FileStore
from grab_shared.jobs import Jobs
from grab_shared.media.sandbox import Sandbox
from grab_shared.originals import Originals
from grab_shared.ports import Encoders
from grab_shared.settings import Settings
from grab_shared.vocabulary import ShotDetector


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

    @property
    def shot_detector(self) -> ShotDetector:
        return ShotDetector.TRANSNET if self.transnet_weights else ShotDetector.SCENEDETECT
