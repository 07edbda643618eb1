"""Names for the files that users download."""

import re
from pathlib import PurePosixPath

from grab_shared.timebase import Timebase
from grab_shared.vocabulary import MediaInfo, Span


def plain_name(text: str) -> str:
    """One that every system accepts, and that no shell or unzipper reads as a path or an option."""
    name = "".join("_" if each in '<>:"/\\|?*' or not each.isprintable() else each for each in text).strip(". -")
    return name.encode()[:180].decode(errors="ignore") or "untitled"


def clip_name(video_name: str, media: MediaInfo, span: Span) -> str:
    base = Timebase.of(media)
    timecode = re.sub(r"\D", ".", base.timecode(base.frames(span).start))
    return f"{plain_name(PurePosixPath(video_name).stem)} {timecode}.mp4"
