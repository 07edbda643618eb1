"""Compares what a place holds with what its library knows. It opens no file, and changes nothing."""

from dataclasses import dataclass, field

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
    to_claim: list[SourceFile] = field(default_factory=list)  # unchanged, but missing until now or in no source
    unchanged: int = 0
    gone: dict[str, str] = field(default_factory=dict)  # origins, by video id
    faults: list[str] = field(default_factory=list)

    def note(self, fault: str) -> None:
        if len(self.faults) < MOST_FAULTS:
            self.faults.append(fault.encode(errors="replace").decode())


def survey(database: Database, place: Place, library_id: str, source_id: str | None) -> Survey:
    # Not whole rows, which take ten times as long to load.
    names = ("id", "origin", "version", "missing", "source_id", "upload_id", "deleted_at")
    query = select(*(getattr(VideoRow, name) for name in names)).where(VideoRow.library_id == library_id)
    with database.read() as session:
        known = {video.origin: video for video in session.connection().execute(query)}
        sources = set(session.exec(select(SourceRow.id)))

    found, seen = Survey(), set()
    for file in place.videos(found.note):
        video = known.get(file.origin)
        if file.origin in seen or (video and video.upload_id):
            continue
        seen.add(file.origin)
        if video is None:
            found.new.append(file)
        elif video.version != file.version and not video.deleted_at:
            found.changed.append(file)
        else:
            found.unchanged += not video.deleted_at
            if video.missing or video.source_id not in sources:
                found.to_claim.append(file)

    # One that was not listed may only be in a folder that can't be read just now, or have an odd suffix.
    unseen = (video for origin, video in known.items() if origin not in seen and not video.missing)
    found.gone = {
        each.id: each.origin
        for each in unseen
        if source_id and each.source_id == source_id and place.lacks(each.origin)
    }
    return found
