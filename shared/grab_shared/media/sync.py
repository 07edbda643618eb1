"""Finds where each frame of sound belongs on the clock of the pictures."""

import math
from collections.abc import Generator, Iterator
from contextlib import suppress
from itertools import accumulate
from typing import NamedTuple

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.stream import Stream
from av.video.stream import VideoStream

from grab_shared.files import Source
from grab_shared.media.container import LONGEST_GAP_SECONDS, Pieces, open_container, packets
from grab_shared.vectors import Floats
from grab_shared.vocabulary import MediaInfo

LEAD_SECONDS = 2  # sound may be stored this far from its picture
JITTER_SECONDS = 1 / 40  # by which a timestamp may be off, and the sound still be continuous


class Piece(NamedTuple):
    """A stretch over which the file's clock doesn't jump, in samples."""

    stamps: range
    origin: int  # the stamp that the video's time 0 would have on this clock


def seek_sound(container: InputContainer, info: MediaInfo, seconds: float) -> None:
    """Go to somewhere before that time."""
    video = container.streams[info.stream_index]
    assert video.time_base
    if info.seekable and (lead_in := seconds - LEAD_SECONDS) > 0:
        with suppress(av.FFmpegError):  # then it is read from the start
            container.seek(info.first_timestamp + int(lead_in / video.time_base), stream=video)


class Origins:
    """Where recordings are joined, sound goes by its picture's clock, since the two seldom end together."""

    def __init__(self, source: Source, info: MediaInfo, container: InputContainer, rate: int) -> None:
        tick = container.streams[info.stream_index].time_base
        assert tick
        self.rate, self.first = rate, round(info.first_timestamp * tick * rate)
        self.keyframes = _pieces_by_keyframe(source, info)
        self.pieces: Pieces | None = None
        self.known_seconds = math.inf if info.seekable else 0

    def read_to(self, seconds: float) -> None:
        """Learn of the joins before that time, going on from the last call."""
        while self.known_seconds <= seconds + LEAD_SECONDS:
            pieces = next(self.keyframes, None)
            self.pieces, self.known_seconds = (pieces, pieces.seconds) if pieces else (self.pieces, math.inf)

    def later(self) -> list[Piece]:
        """The pieces after the first, as far as they are known."""
        if not (pieces := self.pieces):
            return []
        stamps = [range(*(round(tick * pieces.tick * self.rate) for tick in span)) for span in pieces.spans]
        return [
            Piece(each, each.start - before)
            for each, before in zip(stamps[1:], accumulate(map(len, stamps)), strict=False)
        ]

    def close(self) -> None:
        self.keyframes.close()


def _pieces_by_keyframe(source: Source, info: MediaInfo) -> Generator[Pieces]:
    with open_container(source) as container:
        video = container.streams[info.stream_index]
        assert isinstance(video, VideoStream)
        pieces = Pieces(video, info.first_timestamp)
        for packet in packets(container, video):
            pieces.add(packet)
            if packet.is_keyframe:
                yield pieces
        yield pieces


class Track:
    """Decodes one track's packets. If told to `mix_down`, channels that have places, such as 5.1, become stereo."""

    def __init__(self, origins: Origins, mix_down: bool) -> None:
        self.origins, self.mix_down = origins, mix_down
        self.rate, self.origin, self.pieces_passed = origins.rate, origins.first, 0
        self.next_sample: int | None = None
        self.resamplers: dict[tuple[str, str, int], av.AudioResampler] = {}  # a broadcast can change format

    def place(self, packet: "av.Packet[Stream]") -> Iterator[tuple[int, Floats]]:
        """Runs of samples, with a column for each channel, and the number of the first in each."""
        assert isinstance(packet.stream, AudioStream)
        try:
            frames = packet.stream.decode(packet)
        except av.FFmpegError:  # a damaged packet is a moment's silence
            return
        for frame in frames:
            at = self._first_sample(frame)
            for channels in self._convert(frame):
                yield at, channels
                at += len(channels)
            self.next_sample = at

    def _first_sample(self, frame: av.AudioFrame) -> int:
        expected, jitter = self.next_sample, JITTER_SECONDS * self.rate
        stamp = self.origin + (expected or 0) if frame.time is None else round(frame.time * self.rate)
        if expected is None:
            return stamp - self.origin
        if not -jitter <= stamp - self.origin - expected <= LONGEST_GAP_SECONDS * self.rate:
            self._cross_a_jump(stamp)
        return expected if abs(stamp - self.origin - expected) <= jitter else stamp - self.origin

    def _cross_a_jump(self, stamp: int) -> None:
        for count, piece in enumerate(self.origins.later()[self.pieces_passed :], 1):
            if piece.stamps.start - LEAD_SECONDS * self.rate <= stamp < piece.stamps.stop:
                self.origin = piece.origin
                self.pieces_passed += count
                return

    def _convert(self, frame: av.AudioFrame) -> Iterator[Floats]:
        kind = (frame.format.name, frame.layout.name, frame.sample_rate)
        if kind not in self.resamplers:
            placed = frame.layout.nb_channels > 1 and not frame.layout.name.endswith("channels")
            layout = "stereo" if placed and self.mix_down else frame.layout
            self.resamplers[kind] = av.AudioResampler("flt", layout, self.rate)
        for converted in self.resamplers[kind].resample(frame):
            yield converted.to_ndarray().reshape(converted.samples, -1).astype(np.float32)
