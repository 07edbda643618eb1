"""Makes pictures and video from users' files, in child processes, and keeps what is slow to make."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from threading import Lock
from typing import IO

from cachetools import LRUCache, cached
from more_itertools import consume, map_reduce

from grab_gateway.disk_cache import DiskCache
from grab_shared.catalog import Catalog, Indexed
from grab_shared.errors import InvalidRequestError, NotFoundError
from grab_shared.files import Source
from grab_shared.media.render import frame_as_jpeg, write_filmstrip
from grab_shared.media.sandbox import Sandbox
from grab_shared.media.still import read_picture
from grab_shared.media.tracks import Tracks, read_tracks
from grab_shared.media.transcode import segments, write_clip, write_segment
from grab_shared.settings import Settings
from grab_shared.vectors import Pictures
from grab_shared.vocabulary import Span

MAX_CLIP_SECONDS = 3600
CHILDREN = 2  # for each kind of work
SWEEP_SECONDS = 60
SLOWEST_DECODE = 0.5  # seconds for each second of a file that can't be sought in


class Darkroom:
    def __init__(self, catalog: Catalog, settings: Settings) -> None:
        self.catalog, self.timeout = catalog, settings.decode_timeout
        self.cache = DiskCache(settings.data / "proxies", settings.proxy_cache_size)
        # Apart, so that nobody's long download holds up another's player, nor a player the stills.
        self.for_stills, self.for_proxies, self.for_clips = (Sandbox(CHILDREN) for _ in range(3))
        self._tracks = cached(LRUCache(10_000), key=lambda video: video.run_id, lock=Lock())(self._read_tracks)

    def example(self, picture: bytes) -> Pictures:
        return self.for_stills.call(partial(read_picture, picture, self.catalog.serving_model()), self.timeout)

    def tracks(self, video: Indexed) -> Tracks:
        self.catalog.source(video)  # so that a file which has gone or changed is refused, remembered or not
        return self._tracks(video)

    def frame(self, video: Indexed, time: float) -> bytes:
        task = partial(frame_as_jpeg, self.catalog.source(video), video.media, time)
        return self.for_stills.call(task, self._patience(video))

    def filmstrip(self, video: Indexed, span: Span, count: int) -> IO[bytes]:
        name = f"{span.start!r}-{span.end!r}-{count}.jpg"
        return self._made(video, name, self.for_stills, partial(write_filmstrip, span=span, count=count))

    def segment(self, video: Indexed, number: int) -> IO[bytes]:
        frames = segments(video.media)
        if number >= len(frames):
            raise NotFoundError(f"This video's proxy has {len(frames)} segments, numbered from 0.")
        return self._made(video, f"{number}.ts", self.for_proxies, partial(write_segment, frames=frames[number]))

    def clip(self, video: Indexed, span: Span) -> IO[bytes]:
        _check_length(span)
        # All of its sound is read before there is any progress to report.
        return self._made(
            video, f"{span.start!r}-{span.end!r}.mp4", self.for_clips, partial(write_clip, span=span), span.seconds
        )

    def check_clip(self, video: Indexed, span: Span) -> None:
        """Refuses what `clip` would, without making it."""
        _check_length(span)
        self.catalog.source(video)

    def sweep(self) -> float:
        """Drop what was made from videos that have since been deleted or replaced."""
        by_run = map_reduce(self.cache.names(), lambda name: name.partition("-")[0])
        for run_id in self.catalog.gone_runs([int(run) for run in by_run if run.isdecimal()]):
            consume(map(self.cache.drop, by_run[str(run_id)]))
        self.cache.trim()
        return SWEEP_SECONDS

    def close(self) -> None:
        for sandbox in (self.for_stills, self.for_proxies, self.for_clips):
            sandbox.close()

    def _read_tracks(self, video: Indexed) -> Tracks:
        return self.for_stills.call(partial(read_tracks, self.catalog.source(video), video.media), self.timeout)

    def _made(
        self,
        video: Indexed,
        name: str,
        sandbox: Sandbox,
        write: Callable[..., Iterator[None]],
        more_patience: float = 0,
    ) -> IO[bytes]:
        source: Source = self.catalog.source(video)

        def make(path: Path) -> None:
            consume(
                sandbox.stream(partial(write, source, video.media, path=path), self._patience(video) + more_patience)
            )
            self.catalog.source(video)  # refuses a file that was written to meanwhile

        return self.cache.open(f"{video.run_id}-{name}", make)

    def _patience(self, video: Indexed) -> float:
        return self.timeout + (0 if video.media.seekable else video.media.duration * SLOWEST_DECODE)


def _check_length(span: Span) -> None:
    if span.seconds > MAX_CLIP_SECONDS:
        raise InvalidRequestError(f"A clip can last {MAX_CLIP_SECONDS // 60} minutes. Ask for it in parts.")
