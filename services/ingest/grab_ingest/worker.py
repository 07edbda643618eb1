"""Works through the jobs table. What wakes it differs: a timer on one machine, and Celery in a cluster."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

from grab_ingest.attempt import attempt
from grab_ingest.layers import fill_in, forget_passing_failures
from grab_ingest.workshop import Workshop
from grab_shared.background import Task, repeating
from grab_shared.sources.scanner import Scanner
from grab_shared.sweeper import Sweeper
from grab_shared.switchover import Switchover
from grab_shared.tables import JobRow
from grab_shared.trash import Trash
from grab_shared.uploads import Uploads

IDLE_SECONDS = 0.2
HEARTBEAT_SECONDS = 1
UPKEEP_SECONDS = 3
FILL_IN_SECONDS, RETRY_SECONDS = 300, 3600


class Worker:
    """Threads are enough: they wait on decoders, which are processes, and on the encoder, which frees the GIL."""

    def __init__(self, shop: Workshop, readers: int) -> None:
        """At most `readers` threads work on words at once, which leaves the others for a video that arrives."""
        self.shop, self.readers = shop, readers
        self.in_hand: dict[str | None, JobRow] = {}  # by lease
        self.claiming = Lock()
        self.next_retry = time.monotonic() + RETRY_SECONDS
        self.draining = False

    def work(self) -> None:
        """Run jobs until none is free."""
        while not self.draining and (job := self._claim()):
            try:
                attempt(self.shop, job)
            finally:
                del self.in_hand[job.lease]

    def _claim(self) -> JobRow | None:
        with self.claiming:
            held = list(self.in_hand.values())
            may_read = sum(job.is_for_words for job in held) < self.readers
            if job := self.shop.jobs.claim(may_read, held):
                self.in_hand[job.lease] = job
            return job

    @contextmanager
    def running(self, *tasks: Task) -> Iterator[None]:
        """Leaving stops at once, and hands back unfinished jobs for the next start."""
        with repeating(self._heartbeat, self._upkeep, self._fill_in_layers, self._sweep, *tasks):
            try:
                yield
            finally:
                self.draining = True
                self.shop.sandbox.close()
                self.shop.word_sandbox.close()

    def poll(self) -> float:
        self.work()
        return IDLE_SECONDS

    def scan_sources(self) -> float:
        return Scanner(self.shop.database, self.shop.files, self.shop.settings, lambda: self.draining).scan_next()

    def _heartbeat(self) -> float:
        if jobs := list(self.in_hand.values()):
            self.shop.jobs.renew(jobs)
        return HEARTBEAT_SECONDS

    def _fill_in_layers(self) -> float:
        if time.monotonic() > self.next_retry:
            self.next_retry = time.monotonic() + RETRY_SECONDS
            forget_passing_failures(self.shop.database)
        return UPKEEP_SECONDS if fill_in(self.shop) else FILL_IN_SECONDS

    def _sweep(self) -> float:
        sweeper = Sweeper(self.shop.database, self.shop.files, self.shop.settings.sweep_seconds)
        sweeper.finish_discards()
        sweeper.sweep_if_due(stopping=lambda: self.draining)
        return UPKEEP_SECONDS

    def _upkeep(self) -> float:
        database, files = self.shop.database, self.shop.files
        Switchover(database, files).advance()
        Trash(database, files, self.shop.settings.restore_days).purge_overdue()
        Uploads(database, files).drop_expired()
        return UPKEEP_SECONDS
