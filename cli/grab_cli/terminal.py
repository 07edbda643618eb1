"""Results go to standard output, and everything else to standard error."""

import logging
import math
import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote, urlsplit

from rich.console import Console
from rich.table import Table

from grab_shared.contract import Video
from grab_shared.edit_contract import Collection, SavedMoment
from grab_shared.search_contract import Moment, Moments, Reason
from grab_shared.vocabulary import SEARCHABLE, UNFINISHED, Layer, ShotDetector, Status, clock_time

# A file called "[red] :smile:.mp4" is printed as just that.
results = Console(markup=False, emoji=False, highlight=False)
messages = Console(markup=False, emoji=False, highlight=False, stderr=True, soft_wrap=True)


def printable(text: str) -> str:
    """Without the control characters through which a file's name could drive the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", text)


def say(text: str, style: str | None = None) -> None:
    messages.print(printable(text), style=style)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


class TerminalHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(self.format(record), "yellow" if record.levelno >= logging.WARNING else None)


def place_of(video: Video) -> str:
    """Its file's path, as short as it can be from here. Cameras give many files the same name."""
    if not (video.origin or "").startswith("file://"):
        return video.name
    path = Path(unquote(urlsplit(video.origin or "").path))
    if path.is_relative_to(Path.cwd()):
        return str(path.relative_to(Path.cwd()))
    return f"~/{path.relative_to(Path.home())}" if path.is_relative_to(Path.home()) else str(path)


def print_moments(page: Moments, videos: list[Video]) -> None:
    places = {video.id: place_of(video) + " (missing)" * video.missing for video in videos}
    rows = []
    for rank, best in enumerate(page.items, 1):
        for moment in (best, *best.more):
            place = places.get(moment.video_id, moment.video_name)
            rows.append((str(rank) if moment is best else "", *_times(moment.start, moment.end), _match(moment), place))
            rows += [("", "", "", "", "", _words(reason)) for reason in moment.why if reason.text]
            rows += [("", *_times(step.start, step.end), "", f"  {step.text}") for step in moment.steps if rank == 1]
    if page.found is False and rows:
        say("Nothing matches well. These are the nearest.", "yellow")
    if rows:
        print_table(("#", "Start", "End", "Length", "Match", "Video"), rows, text=("Video",))
    else:
        say("Nothing matches." if page.coverage.videos else "There are no videos. Add some with `grab index`.")
    for number, state in ((page.coverage.unindexed, "not indexed yet"), (page.coverage.failed, "failed to index")):
        if number:
            say(f"Not searched: {number:,} of {count(page.coverage.videos, 'video')}, {state}.", "yellow")


def _times(start: float, end: float) -> tuple[str, str, str]:
    return clock_time(start), clock_time(end), f"{end - start:.1f} s"


def _words(reason: Reason) -> str:
    return f"  {'said' if reason.layer == Layer.SPEECH else 'shown'}: {reason.text}"


def _match(moment: Moment) -> str:
    if moment.confidence is None:
        return f"{moment.score:.3f}"
    return f"{'' if moment.confident else 'weak '}{math.floor(100 * moment.confidence)}%"


def print_videos(videos: list[Video]) -> None:
    rows = [
        (
            video.id,
            clock_time(video.duration) if video.duration else "",
            f"{video.status} {video.progress:.0%}" if video.status in UNFINISHED else video.status,
            place_of(video),
            _note(video),
        )
        for video in videos
    ]
    print_table(("Id", "Length", "Status", "Video", "Note"), rows, text=("Video", "Note"))


def _note(video: Video) -> str:
    if video.missing:
        return "Its file is missing."
    if video.status not in SEARCHABLE:
        return video.error or ""
    notes = [video.error, "Shots by PySceneDetect." if video.shot_detector == ShotDetector.SCENEDETECT else ""]
    for layer, status in video.layers.items():
        if layer != Layer.VISUAL and status != Status.READY:
            notes += [f"{layer.title()}: {status}.", video.layer_errors.get(layer)]
    return " ".join(filter(None, notes))


def print_collections(collections: list[Collection]) -> None:
    rows = [(each.id, str(each.moments), clock_time(each.seconds), each.name) for each in collections]
    if rows:
        print_table(("Id", "Moments", "Length", "Name"), rows, text=("Name",))
    else:
        say("There are no collections. Start one with `grab collection add`.")


def print_saved_moments(moments: list[SavedMoment]) -> None:
    rows = [
        (str(number), each.start_timecode, each.end_timecode, each.state, each.video_name, " ".join(each.note.split()))
        for number, each in enumerate(moments, 1)
    ]
    print_table(("#", "In", "Out", "Status", "Video", "Note"), rows, text=("Video", "Note"))


def print_table(headers: tuple[str, ...], rows: Sequence[tuple[str, ...]], text: tuple[str, ...]) -> None:
    """The `text` columns wrap to fit a terminal. In a pipe, a row is one line."""
    table = Table(box=None, pad_edge=False)
    for header in headers:
        is_number = header not in (*text, "Id", "Status")
        table.add_column(header, justify="right" if is_number else "left", no_wrap=header not in text, overflow="fold")
    for row in rows:
        table.add_row(*map(printable, row))
    if not results.is_terminal:
        results.width = 10_000
    with results.capture() as captured:
        results.print(table)
    print(re.sub(r" +$", "", captured.get(), flags=re.MULTILINE), end="")
