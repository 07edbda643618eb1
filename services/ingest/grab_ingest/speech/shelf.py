"""Gets a Whisper model ready for the jobs that ask for it."""

import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from threading import Lock, Thread

from grab_ingest.speech.models import prepare
from grab_shared.errors import ModelError
from grab_shared.settings import Settings

FORGET_SECONDS = 300  # until then a failure is remembered, or every video would wait for a network that is not there


class Shelf:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.lock = Lock()
        self.models: dict[str, Future[Path]] = {}
        self.tried_at = 0.0

    def get(self, name: str, stopping: Callable[[], bool]) -> Path:
        """The download is in a thread that nobody need wait for, so that Ctrl-C works meanwhile."""
        with self.lock:
            model = self.models.get(name)
            if model is None or (model.done() and time.monotonic() > self.tried_at + FORGET_SECONDS):
                model = self.models[name] = Future()
                Thread(target=self._prepare, args=[name, model], daemon=True).start()
        while not wait([model], 0.2).done:
            if stopping():
                raise ModelError("GRAB is shutting down.")
        return model.result()

    def _prepare(self, name: str, model: "Future[Path]") -> None:
        try:
            model.set_result(prepare(name, self.settings.speech_weights, self.settings.cache))
        except Exception as error:
            self.tried_at = time.monotonic()
            model.set_exception(error)
