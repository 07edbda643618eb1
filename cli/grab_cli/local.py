"""The commands' way to a library whose database they can open."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext

from grab_cli.client import Download, list_videos
from grab_cli.folders import Findings
from grab_cli.terminal import count, say
from grab_cli.wiring import Wiring
from grab_gateway.file_names import clip_name
from grab_shared.contract import MAX_PAGE, Page, Video, sign_in_path
from grab_shared.edit_contract import Collection, ExportRequest, NotedMark, SavedMoment
from grab_shared.files import chunks_of
from grab_shared.media.still import read_picture
from grab_shared.search_contract import Mark, Moments, SearchRequest
from grab_shared.vocabulary import DEFAULT_LIBRARY, ShotDetector, Status


class LocalClient:
    def __init__(self, wiring: Wiring) -> None:
        self.wiring = wiring
        self.scope = wiring.catalog.all_libraries()

    @contextmanager
    def indexing(self, findings: Findings, retry: bool) -> Iterator[list[str]]:
        # A cluster's database has workers of its own, and an encoder that its operator chooses.
        alone = not self.wiring.settings.database_url
        if alone:
            self.wiring.adopt_encoder()
        ids = self.register(findings)
        wanted = self.needing_work(ids, retry)
        self.wiring.intake.reindex(wanted, urgent=alone)
        with self.wiring.local_workers() if wanted and alone else nullcontext():
            yield ids
        self.wiring.switchover.advance()
        if (encoder := self.wiring.switchover.status()).remaining:
            say(f"Searches use {encoder.serving} while {encoder.wanted} has {count(encoder.remaining, 'video')} to go.")

    def register(self, findings: Findings) -> list[str]:
        ids = self.wiring.intake.add_files(DEFAULT_LIBRARY, findings.files)
        present = set(ids)
        for place in findings.places:
            self.wiring.intake.mark_missing(DEFAULT_LIBRARY, place, present)
        return ids

    def needing_work(self, ids: list[str], retry: bool) -> list[str]:
        blocked = self.wiring.switchover.status().blocked_by
        return [
            video.id
            for video in list_videos(self, ids)
            if video.progress < 1
            or video.retryable
            or video.id in blocked
            or (retry and video.status == Status.FAILED)
            or (video.shot_detector == ShotDetector.SCENEDETECT and (retry or self._has_transnet()))
        ]

    def _has_transnet(self) -> bool:
        return not self.wiring.settings.database_url and self.wiring.transnet_weights is not None

    def page_of_videos(self, cursor: str | None, ids: Sequence[str] | None) -> Page[Video]:
        return self.wiring.catalog.videos(self.scope, cursor=cursor, ids=ids)

    def remove(self, video_id: str) -> None:
        self.wiring.intake.remove(video_id, self.scope)

    def search(self, request: SearchRequest, picture: bytes | None = None) -> Moments:
        pixels = None if picture is None else read_picture(picture, self.wiring.catalog.serving_model())
        return self.wiring.search.moments(request, self.scope, pixels)

    def page_of_collections(self, cursor: str | None) -> Page[Collection]:
        return self.wiring.collections.page(self.scope, MAX_PAGE, cursor)

    def create_collection(self, name: str) -> Collection:
        return self.wiring.collections.create(name, self.scope)

    def delete_collection(self, collection_id: str) -> None:
        self.wiring.collections.delete(collection_id)

    def saved_moments(self, collection_id: str) -> list[SavedMoment]:
        return self.wiring.collections.moments(collection_id, self.scope)

    def save_moment(self, collection_id: str, mark: NotedMark) -> SavedMoment:
        return self.wiring.collections.add(collection_id, mark, self.scope)

    def remove_moment(self, collection_id: str, moment_id: str) -> None:
        self.wiring.collections.remove(collection_id, moment_id, self.scope)

    def clip(self, mark: Mark) -> Download:
        video = self.wiring.catalog.indexed(mark.video_id, self.scope)
        span = video.within(mark.span)
        return clip_name(video.video.name, video.media, span), chunks_of(self.wiring.darkroom.clip(video, span))

    def export(self, request: ExportRequest) -> Download:
        return self.wiring.exporter.export(request, self.scope)

    def sign_in_link(self) -> str:
        return sign_in_path(self.wiring.sessions.new_code())
