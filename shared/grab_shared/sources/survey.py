"""Compares what a place holds with what its library knows. It opens no file, and changes nothing."""

from dataclasses import dataclass, field

from more_itertools import map_reduce
from sqlmodel import select

from grab_shared.database import Database
from grab_shared.originals import SourceFile
from grab_shared.sources.places import Place
from grab_shared.tables import SourceRow, VideoRow

MOST_FAULTS = 20


@dataclass
class Survey:
    new: list[SourceFile] = field(default_factory=list)
    changed: list[SourceFile] = field(default_factory=list)
    to_claim: list[SourceFile] = field(default_factory=list)  # unchanged, but missing, in no source or newly subtitled
    moved: dict[str, SourceFile] = field(default_factory=dict)  # by video id: the same size and time, elsewhere
    unchanged: int = 0
    gone: dict[str, str] = field(default_factory=dict)  # origins, by video id
    faults: list[str] = field(default_factory=list)

    def note(self, fault: str) -> None:
        if len(self.faults) < MOST_FAULTS:
            self.faults.append(fault.encode(errors="replace").decode())


def survey(database: Database, place: Place, library_id: str, source_id: str | None) -> Survey:
    # Not whole rows, which take ten times as long to load.
    names = (
        "id",
        "origin",
        "version",
        "subtitles",
        "size",
        "sha256",
        "missing",
        "source_id",
        "upload_id",
        "deleted_at",
    )
    query = select(*(getattr(VideoRow, name) for name in names)).where(VideoRow.library_id == library_id)
    with database.read() as session:
        known = {video.origin: video for video in session.connection().execute(query) if video.origin}
        sources = set(session.exec(select(SourceRow.id)))

    found, seen = Survey(), set()
    for file in place.videos(found.note):
        video = known.get(file.origin)
        if file.origin in seen or (video and video.upload_id):
            continue
        seen.add(file.origin)
        if video is None:
            found.new.append(file)
        elif video.version == file.version or (video.deleted_at and not video.sha256 and video.size == file.size):
            found.unchanged += not video.deleted_at
            if (
                video.missing
                or video.source_id not in sources
                or (video.subtitles != file.subtitles and not video.deleted_at)
            ):
                found.to_claim.append(file)
        else:  # other footage may have taken a deleted video's name, and only its bytes can tell
            (found.new if video.deleted_at else found.changed).append(file)

    # One that was not listed may only be in a folder that can't be read just now, or have an odd suffix.
    its = (video for video in known.values() if source_id and video.source_id == source_id)
    gone = [video for video in its if video.origin not in seen and not video.missing and place.lacks(video.origin)]
    arrived = map_reduce((file for file in found.new if file.origin not in known), lambda file: file.version)
    for version, (video, *others) in map_reduce(gone, lambda video: video.version).items():
        if not others and len(arrived.get(version, ())) == 1:
            found.moved[video.id] = arrived[version][0]
    found.gone = {video.id: video.origin for video in gone if video.id not in found.moved}
    moved = set(found.moved.values())
    found.new = [file for file in found.new if file not in moved]
    return found
