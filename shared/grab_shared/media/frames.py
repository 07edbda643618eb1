"""Decodes frames as a stream, each with its time."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain, groupby, islice

import av
from av.container import InputContainer
from av.filter import Graph
from av.video.stream import VideoStream
from more_itertools import iter_except, peekable

from grab_shared.errors import UnreadableVideoError
from grab_shared.files import Source
from grab_shared.media.container import DECODER_OPTIONS, Clock, Losses, open_container, packets, timestamp
from grab_shared.vocabulary import MediaInfo

SEEK_SECONDS = 5  # a frame that is further ahead is quicker to seek to than to decode up to


@dataclass(frozen=True)
class Frame:
    time: float  # seconds from the first picture
    end: float
    pixels: av.VideoFrame
    after_damage: bool  # some packet before it was lost, or could not be decoded


def read_frames(source: Source, info: MediaInfo, start: float = 0, threads: int = 1) -> Iterator[Frame]:
    """Frames in order, from the one on screen at `start` or an earlier one, to the end of the file."""
    # Some formats land after the time asked for, or on a frame that can't be decoded alone.
    for step_back in (0, 2, 16, 128):
        if not info.seekable or start - step_back <= 0:
            break
        frames = _read_from(source, info, start - step_back, threads)
        first = next(frames, None)
        if first and first.time <= start:
            return chain([first], frames)
    return _read_from(source, info, 0, threads)


def frames_at(source: Source, info: MediaInfo, times: Iterable[float], deinterlace: bool = False) -> Iterator[Frame]:
    """The frame on screen at each of these times, which don't go backwards."""
    coming: peekable[Frame] = peekable(())
    shown, reached = None, -float("inf")
    for time in times:
        if shown is None or (info.seekable and time - reached > SEEK_SECONDS):
            frames = read_frames(source, info, time, threads=0)
            coming = peekable(_deinterlaced(frames) if deinterlace else frames)
            shown = next(coming, shown)
        if shown is None:
            raise UnreadableVideoError("No picture can be decoded there.")
        while coming and coming.peek().time <= time:
            shown = next(coming)
        reached = time
        yield shown


def _deinterlaced(frames: Iterator[Frame]) -> Iterator[Frame]:
    """At full height, which takes each frame's neighbours."""

    def kind(frame: Frame) -> tuple[bool, int, int, str]:
        return frame.pixels.interlaced_frame, frame.pixels.width, frame.pixels.height, frame.pixels.format.name

    for (interlaced, width, height, pixel_format), alike in groupby(frames, kind):
        if not interlaced:
            yield from alike
            continue
        graph = Graph()
        buffer = graph.add("buffer", f"video_size={width}x{height}:pix_fmt={pixel_format}:time_base=1/1")
        graph.link_nodes(buffer, graph.add("bwdif", "send_frame"), graph.add("buffersink")).configure()
        waiting: deque[Frame] = deque()
        for frame in chain(alike, [None]):
            waiting.extend([frame] if frame else [])
            graph.vpush(frame.pixels if frame else None)
            for pixels in iter_except(graph.vpull, (BlockingIOError, EOFError)):
                yield replace(waiting.popleft(), pixels=pixels)


def _read_from(source: Source, info: MediaInfo, start: float, threads: int) -> Iterator[Frame]:
    with open_container(source) as container:
        stream = container.streams[info.stream_index]
        assert isinstance(stream, VideoStream)
        stream.codec_context.thread_type, stream.codec_context.thread_count = "AUTO", threads
        clock = Clock(stream, info.first_timestamp, mend=not info.seekable)
        if start:
            try:
                container.seek(info.first_timestamp + int(start / clock.tick), stream=stream)
            except av.FFmpegError:
                return
        decoded = decode(container, stream, from_keyframe=bool(start))
        if start and container.format.name == "mpeg":
            # A program stream need only stamp a frame every 0.7 s, and until one comes FFmpeg guesses.
            decoded = islice(decoded, round(Fraction(info.frame_rate)), None)
        latest = -1.0
        for pixels, after_damage in decoded:
            time, end = clock.advance(timestamp(pixels, container), pixels.duration)
            if time > latest and time >= 0:
                latest = time
                yield Frame(time, end, pixels, after_damage)


def decode(
    container: InputContainer, stream: VideoStream, from_keyframe: bool = False
) -> Iterator[tuple[av.VideoFrame, bool]]:
    """Like a player, pass over the packets that are damaged. With each frame comes whether any were."""
    stream.codec_context.options.update(DECODER_OPTIONS)
    damaged, losses = False, Losses(stream)
    awaiting_packet = awaiting_frame = from_keyframe
    # A seek in a program stream lands within a picture, and the next gets its stamp. Those after it count on from
    # there, until another begins one of the file's packets and so has a place and a stamp of its own.
    places_to_pass = 2 if from_keyframe and container.format.name == "mpeg" else 0
    for packet in chain(packets(container), [None]):
        if packet:
            damaged = bool(losses.seconds_before(packet)) or packet.is_corrupt or damaged
            if packet.stream_index != stream.index:
                continue
            places_to_pass -= packet.pos is not None
            if awaiting_packet and (places_to_pass > 0 or not packet.is_keyframe):
                continue
        awaiting_packet = False
        try:
            frames = stream.decode(packet)
        except av.FFmpegError:
            damaged = True
            continue
        for frame in frames:
            # In an open group of pictures, those shown before the keyframe lack their references.
            awaiting_frame = awaiting_frame and frame.pict_type == av.video.frame.PictureType.B
            if not awaiting_frame:
                yield frame, damaged
