"""The commands' way to a library whose database they can open."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext

from grab_cli.client import list_videos
from grab_cli.folders import Findings
from grab_cli.terminal import count, say
from grab_cli.wiring import Wiring
from grab_shared.contract import Page, Video
from grab_shared.media.still import read_picture
from grab_shared.principal import Principal
from grab_shared.search_contract import Moments, SearchRequest
from grab_shared.trash import Trash
from grab_shared.vocabulary import DEFAULT_LIBRARY, ShotDetector


class LocalClient:
    def __init__(self, wiring: Wiring) -> None:
        self.wiring = wiring
        self.scope = wiring.catalog.all_libraries()
        self.admin = Principal.admin_of(self.scope.library_ids)

    @contextmanager
    def indexing(self, findings: Findings, retry: bool, library: str | None = None) -> Iterator[list[str]]:
        # A cluster's database has workers of its own, and an encoder that its operator chooses.
        alone = not self.wiring.settings.database_url
        self.wiring.claim_store()
        if alone:
            self.wiring.adopt_encoder()
            self.wiring.adopt_layers()
        ids = self.register(findings, self.admin.library_to_write(library))
        wanted = self.needing_work(ids, retry)
        self.wiring.intake.reindex(wanted, urgent=alone)
        with self.wiring.local_workers() if wanted and alone else nullcontext():
            yield ids
        self.wiring.switchover.advance()
        if (encoder := self.wiring.switchover.status()).remaining:
            say(f"Searches use {encoder.serving} while {encoder.wanted} has {count(encoder.remaining, 'video')} to go.")

    def register(self, findings: Findings, library_id: str = DEFAULT_LIBRARY, revive: bool = True) -> list[str]:
        ids = self.wiring.intake.add_files(library_id, findings.files, revive)
        present = set(ids)
        for place in findings.places:
            self.wiring.intake.mark_missing(library_id, place, present)
        return ids

    def needing_work(self, ids: list[str], retry: bool) -> list[str]:
        blocked = self.wiring.switchover.status().blocked_by
        return [
            video.id
            for video in list_videos(self, ids)
            if min(video.layer_progress.values()) < 1
            or video.retryable
            or video.id in blocked
            or (retry and video.has_faults)
            or (video.shot_detector == ShotDetector.SCENEDETECT and (retry or self._has_transnet()))
        ]

    def _has_transnet(self) -> bool:
        return not self.wiring.settings.database_url and self.wiring.transnet_weights is not None

    def page_of_videos(self, cursor: str | None, ids: Sequence[str] | None) -> Page[Video]:
        return self.wiring.catalog.videos(self.scope, cursor=cursor, ids=ids)

    def remove(self, video_id: str, purge: bool = False) -> None:
        Trash(self.wiring.database, self.wiring.files, self.wiring.settings.restore_days).delete(
            video_id, self.admin, purge
        )

    def search(self, request: SearchRequest, picture: bytes | None = None) -> Moments:
        pixels = None if picture is None else read_picture(picture, self.wiring.catalog.serving_model())
        return self.wiring.search.moments(request, self.scope, pixels)
