"""Reads the spans and collections that users name on the command line."""

import re
from fractions import Fraction

from grab_cli.client import Client, resolve_videos
from grab_cli.remote import RemoteClient
from grab_cli.start import checking
from grab_shared.contract import Video
from grab_shared.edit_contract import Collection, SavedMoment
from grab_shared.errors import GrabError
from grab_shared.search_contract import Mark
from grab_shared.timebase import Timebase, countable_rate
from grab_shared.vocabulary import Span


def mark_of(client: Client, reference: str, start: str, end: str) -> Mark:
    video, *others = resolve_videos(client, [reference])
    if others:
        raise GrabError(f"{reference} is a folder. Name one video.")
    with checking():
        return Mark(video_id=video.id, start=_seconds(start, video), end=_seconds(end, video))


def _seconds(text: str, video: Video) -> float:
    if re.fullmatch(r"(\d+:){0,2}(\d+\.?\d*|\.\d+)", text):
        return sum(float(part) * 60.0**place for place, part in enumerate(reversed(text.split(":"))))
    if parts := re.fullmatch(r"(\d\d:[0-5]\d:[0-5]\d)[:;](\d{1,3})", text):
        base = Timebase.starting_at(countable_rate(Fraction(video.frame_rate or 25)), video.timecode or "")
        label = f"{parts[1]}{';' if base.drop_frame else ':'}{int(parts[2]):02}"
        frame, stop = base.frame_at(label), base.frames(Span(0, video.duration or 0)).stop
        if base.timecode(frame) == label and frame <= stop:
            return base.seconds(frame)
        raise GrabError(f"{video.name} has no frame {text}. It runs from {base.timecode(0)} to {base.timecode(stop)}.")
    raise GrabError(f"{text} is not a time. Give seconds, a time such as 1:02.50, or a timecode such as 01:00:02:12.")


def matching_collection(client: RemoteClient, reference: str) -> Collection | None:
    found = [each for each in client.every(Collection, "v1/collections") if reference in (each.id, each.name)]
    found = [each for each in found if each.mine] or found
    if len(found) > 1:
        raise GrabError(f"{len(found)} collections are called {reference}. Give an id, from `grab collection list`.")
    return found[0] if found else None


def saved_moments(client: RemoteClient, collection: Collection) -> list[SavedMoment]:
    return client.every(SavedMoment, f"v1/collections/{collection.id}/moments")


def find_collection(client: RemoteClient, reference: str) -> Collection:
    if found := matching_collection(client, reference):
        return found
    raise GrabError(f"There is no collection {reference}. `grab collection list` shows them all.")
