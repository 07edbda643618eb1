"""Waits for videos to be indexed, showing how far it has come."""

import time
from operator import attrgetter, itemgetter
from statistics import fmean

from more_itertools import map_reduce
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from grab_cli.client import Client, list_videos
from grab_cli.terminal import count, messages, place_of, say
from grab_shared.contract import Video
from grab_shared.vocabulary import SEARCHABLE, WORD_LAYERS, Layer, Status, clock_time

NAMES = {Layer.SPEECH: "Speech", Layer.TEXT: "On-screen text"}
LOG_EVERY_SECONDS = 10  # where there is no terminal to draw a bar in


def wait_for(client: Client, ids: list[str], words: bool = False) -> list[Video]:
    """The videos, once each one's pictures are done, or its `words`. One that is deleted meanwhile is left out."""
    progress = word_progress if words else attrgetter("progress")
    videos = list_videos(client, ids)
    done = [video for video in videos if progress(video) == 1]
    pending = [video for video in videos if progress(video) < 1]
    total, total_size = len(pending), sum(video.size + 1 for video in pending)
    columns = (
        TextColumn("{task.description}"),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        "left",
    )
    bar = Progress(
        *columns,
        console=messages,
        transient=True,
        speed_estimate_period=600,
        disable=not messages.is_terminal,
    )
    with bar:
        # Progress is in bytes, since a file's length is unknown until it is opened.
        task = bar.add_task("Indexing", total=total_size)
        next_log = time.monotonic() + LOG_EVERY_SECONDS
        while pending:
            began = time.monotonic()
            videos = list_videos(client, [video.id for video in pending])
            done += (video for video in videos if progress(video) == 1)
            pending = [video for video in videos if progress(video) < 1]
            left = sum((video.size + 1) * (1 - progress(video)) for video in pending)
            description = f"{'Read' if words else 'Indexed'} {total - len(pending):,} of {count(total, 'video')}"
            bar.update(task, completed=total_size - left, description=description)
            if bar.disable and began > next_log:
                next_log = began + LOG_EVERY_SECONDS
                seconds = bar.tasks[0].time_remaining
                estimate = f", about {clock_time(seconds)[:-3]} left" if seconds else ""
                say(f"{description}: {bar.tasks[0].percentage:.0f}%{estimate}.")
            if pending:  # asking must stay a small part of the work, however many there are
                time.sleep(max(0.2, 20 * (time.monotonic() - began)))
    return done


def word_progress(video: Video) -> float:
    return fmean([done for layer, done in video.layer_progress.items() if layer in WORD_LAYERS] or [1])


def report(videos: list[Video], faults: list[tuple[str, str]]) -> bool:
    """Say how it went. True if nothing failed."""
    failures = faults + [(place_of(video), video.error or "") for video in videos if video.status == Status.FAILED]
    for video in videos:
        if video.status == Status.PARTIAL:
            say(f"Partial: {place_of(video)}: {video.error}", "yellow")
    for name, cause in failures:
        say(f"Failed: {name}: {cause}", "red")
    searchable = [video for video in videos if video.status in SEARCHABLE]
    length = clock_time(sum(video.duration or 0 for video in searchable))[:-3]
    say(
        f"{count(len(searchable), 'video')} searchable ({length})"
        + (f", {len(failures):,} failed." if failures else ".")
    )
    return not failures


def report_words(videos: list[Video]) -> None:
    for layer, name in NAMES.items():
        its = [video for video in videos if video.status in SEARCHABLE and layer in video.layers]
        errors = [(video.layer_errors.get(layer), video) for video in its]
        for error, alike in map_reduce(errors, itemgetter(0), itemgetter(1)).items():
            if error:  # a model that can't be had is named once, and not for every file
                others = f" and {count(len(alike) - 1, 'other')}" * (len(alike) > 1)
                say(f"{name} of {place_of(alike[0])}{others}: {error}", "yellow")
        if its:
            say(f"{name} is searchable in {count(sum(video.layers[layer] in SEARCHABLE for video in its), 'video')}.")
