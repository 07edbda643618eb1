"""Gathers what an export needs, and hands it to the format's writer."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from io import BytesIO
from typing import NamedTuple
from zipfile import ZipFile, ZipInfo

from grab_gateway.collections import Collections
from grab_gateway.darkroom import Darkroom
from grab_gateway.exports.edl import write_edl
from grab_gateway.exports.paths import media_urls
from grab_gateway.exports.sequence import Footage, Sequence, lay_out
from grab_gateway.exports.table import write_csv
from grab_gateway.file_names import clip_name, plain_name
from grab_shared.access_contract import Action
from grab_shared.audit import record
from grab_shared.catalog import Catalog, Indexed
from grab_shared.edit_contract import ExportFormat, ExportRequest, MomentState, NotedMark
from grab_shared.errors import ConflictError
from grab_shared.files import chunks_of
from grab_shared.media.tracks import Tracks
from grab_shared.originals import is_gone
from grab_shared.principal import Principal
from grab_shared.vocabulary import Role

MEDIA_TYPES = {
    ExportFormat.OTIO: "application/vnd.pixar.opentimelineio+json",
    ExportFormat.EDL: "text/plain",
    ExportFormat.XML: "application/xml",
    ExportFormat.CSV: "text/csv",
    ExportFormat.ZIP: "application/zip",
}
CURES = {
    MomentState.UNCHECKED: "Its file has been written to: index it again, or skip flagged moments.",
    MomentState.REPLACED: "It may show other pictures now: check its ends and save it again, or skip flagged moments.",
    MomentState.DELETED: "Restore its video, or skip flagged moments.",
}
UNREACHABLE = Tracks(channels=(2,), reel=None, browser_type=None)  # the likeliest, for a file that is offline


class Export(NamedTuple):
    name: str
    chunks: Iterator[bytes]


@dataclass(frozen=True)
class Exporter:
    catalog: Catalog
    collections: Collections
    darkroom: Darkroom

    def export(self, request: ExportRequest, who: Principal) -> Export:
        """Whatever can be refused is, before the first byte."""
        name, marks = self._marks(request, who)
        scope = who.scope(Role.VIEWER)
        videos = {video_id: self.catalog.indexed(video_id, scope) for video_id in {mark.video_id for mark in marks}}
        for mark in marks:
            videos[mark.video_id].within(mark.span)
        urls = media_urls([each.video for each in videos.values()], request)
        footage = {video_id: self._footage(video, urls[video_id]) for video_id, video in videos.items()}
        sequence = lay_out(name, [(footage[mark.video_id], mark) for mark in marks], request)
        if request.format == ExportFormat.ZIP:
            for event in sequence.events:
                self.darkroom.check_clip(videos[event.footage.video_id], event.span)
            chunks = self._zip(sequence, videos)
        else:
            chunks = iter([_write(sequence, request).encode()])
        with self.catalog.database.write() as session:
            for video_id, each in videos.items():
                record(session, who, Action.VIDEO_EXPORTED, f"{video_id} {request.format}", [each.video.library_id])
        return Export(f"{plain_name(name)}.{request.format}", chunks)

    def _marks(self, request: ExportRequest, who: Principal) -> tuple[str, list[NotedMark]]:
        if request.collection_id is None:
            return request.name or "GRAB moments", request.moments or []
        saved = self.collections.moments(request.collection_id, who)
        if not saved:
            raise ConflictError("This collection is empty. Save a moment in it first.")
        flagged = [(number, each) for number, each in enumerate(saved, 1) if not each.state.same_pictures]
        if flagged and (not request.skip_flagged or len(flagged) == len(saved)):
            number, moment = flagged[0]
            raise ConflictError(f"Moment {number}, in {moment.video_name}, is {moment.state}. {CURES[moment.state]}")
        name = request.name or self.collections.get(request.collection_id, who).name
        return name, [NotedMark.model_validate(moment.model_dump()) for moment in saved if moment.state.same_pictures]

    def _footage(self, video: Indexed, url: str) -> Footage:
        try:
            tracks = UNREACHABLE if is_gone(video.video) else self.darkroom.tracks(video)
        except ConflictError as error:
            raise ConflictError(f"{video.video.name}: {error}") from None
        return Footage(video.video.id, video.video.name, url, video.media, tracks.channels, tracks.reel)

    def _zip(self, sequence: Sequence, videos: dict[str, Indexed]) -> Iterator[bytes]:
        """Each clip is sent as it is made, so that a long collection neither waits nor fills the disk."""
        pipe = _Pipe()
        with ZipFile(pipe, "w") as archive:
            for number, event in enumerate(sequence.events, 1):
                video = videos[event.footage.video_id]
                name = f"{number:03} {clip_name(video.video.name, video.media, event.span)}"
                entry = ZipInfo(name, time.localtime()[:6])
                with archive.open(entry, "w", force_zip64=True) as target:
                    for chunk in chunks_of(self.darkroom.clip(video, event.span)):
                        target.write(chunk)
                        yield pipe.drain()
        yield pipe.drain()


class _Pipe(BytesIO):
    """ZipFile writes straight ahead to a file that can't say where it is."""

    def tell(self) -> int:
        raise OSError

    def drain(self) -> bytes:
        written = self.getvalue()
        self.truncate(self.seek(0))
        return written


def _write(sequence: Sequence, request: ExportRequest) -> str:
    if request.format == ExportFormat.CSV:
        return write_csv(sequence)
    if request.format == ExportFormat.EDL:
        return write_edl(sequence, request.long_reels)
    if not find_spec("opentimelineio"):
        raise ConflictError(
            "This format needs OpenTimelineIO, which has no ready build for this Python. "
            "Compile it with `pip install otio-fcp-adapter`, or run GRAB on Python 3.13."
        )
    from grab_gateway.exports.timeline import write_otio, write_xml

    return write_otio(sequence) if request.format == ExportFormat.OTIO else write_xml(sequence)
