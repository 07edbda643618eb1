"""Decodes a file's sound as stereo, on the clock of its pictures."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from tempfile import TemporaryFile
from typing import NamedTuple

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from grab_shared.files import Source
from grab_shared.media.container import LONGEST_GAP_SECONDS, Pieces, open_container, packets
from grab_shared.media.tracks import sound_tracks
from grab_shared.vectors import Floats
from grab_shared.vocabulary import MediaInfo

RATE = 48_000
LEAD_SECONDS = 2  # sound may be stored this far from its picture
JITTER = RATE // 40  # samples by which a timestamp may be off, and the sound still be continuous


class _Piece(NamedTuple):
    """A stretch over which the file's clock doesn't jump, in samples."""

    stamps: range
    origin: int  # the stamp that the video's time 0 would have on this clock


def read_sound(source: Source, info: MediaInfo, samples: range) -> Floats | None:
    """A row for each sample, silent where the file has none. Sample 0 goes with the first picture."""
    with open_container(source) as container:
        streams = _audible(container, info)
        if not streams:
            return None
        video = container.streams[info.stream_index]
        assert video.time_base
        if info.seekable and (lead_in := samples.start / RATE - LEAD_SECONDS) > 0:
            with suppress(av.FFmpegError):  # then it is read from the start
                container.seek(info.first_timestamp + int(lead_in / video.time_base), stream=video)
        origin = round(info.first_timestamp * video.time_base * RATE)
        later = [] if info.seekable else _later_pieces(source, info, samples.stop / RATE + LEAD_SECONDS)
        sides = [None] if len(streams) == 1 else range(len(streams))
        tracks = {each.index: _Track(origin, later, side) for each, side in zip(streams, sides, strict=True)}
        with TemporaryFile() as file:  # an hour is 1.4 GB
            mix = np.memmap(file, np.float32, "w+", shape=(len(samples), 2))
        for frame, index in _decode(container, streams):
            for at, stereo in tracks[index].place(frame):
                first, stop = max(at, samples.start), min(at + len(stereo), samples.stop)
                if first < stop:
                    mix[first - samples.start : stop - samples.start] += stereo[first - at : stop - at]
            if (tracks[index].next_sample or 0) > samples.stop + LEAD_SECONDS * RATE:
                break
        # Channels that are added up can be too loud. A louder peak than they can make is damage.
        mix /= np.clip(max(mix.max(), -mix.min()), 1, max(sum(each.codec_context.channels for each in streams) / 2, 1))
        return mix


def _audible(container: InputContainer, info: MediaInfo) -> list[AudioStream]:
    """Broadcast files keep each channel in a track of its own. In others, the tracks are alternatives."""
    streams = sound_tracks(container)
    if all(each.codec_context.channels == 1 and each.codec_context.name.startswith("pcm") for each in streams):
        return streams
    # Where there are several programmes, each one's sound is listed after its picture.
    return [max(streams, key=lambda each: (each.disposition & Disposition.default, each.index > info.stream_index))]


def _later_pieces(source: Source, info: MediaInfo, until: float) -> list[_Piece]:
    """Where recordings are joined, sound goes by its picture's clock, since the two seldom end together."""
    with open_container(source) as container:
        video = container.streams[info.stream_index]
        assert isinstance(video, VideoStream)
        pieces = Pieces(video)
        for packet in packets(container, video):
            pieces.add(packet)
            if packet.is_keyframe and pieces.seconds > until:
                break
    stamps = [range(*(round(tick * pieces.tick * RATE) for tick in span)) for span in pieces.spans]
    return [
        _Piece(each, each.start - before)
        for each, before in zip(stamps[1:], accumulate(map(len, stamps)), strict=False)
    ]


def _decode(container: InputContainer, streams: list[AudioStream]) -> Iterator[tuple[av.AudioFrame, int]]:
    decoders = {stream.index: stream for stream in streams}
    for packet in packets(container, *streams):
        with suppress(av.FFmpegError):  # a damaged packet is a moment's silence
            yield from ((frame, packet.stream_index) for frame in decoders[packet.stream_index].decode(packet))


class _Track:
    """Converts one track's frames, and finds where each belongs."""

    def __init__(self, origin: int, later: list[_Piece], side: int | None) -> None:
        self.origin, self.later, self.side = origin, later, side
        self.next_sample: int | None = None
        self.resamplers: dict[tuple[str, str, int], av.AudioResampler] = {}  # a broadcast can change format

    def place(self, frame: av.AudioFrame) -> Iterator[tuple[int, Floats]]:
        expected = self.next_sample
        stamp = self.origin + (expected or 0) if frame.time is None else round(frame.time * RATE)
        if expected is not None and not -JITTER <= stamp - self.origin - expected <= LONGEST_GAP_SECONDS * RATE:
            self._cross_a_jump(stamp)
        at = stamp - self.origin
        if expected is not None and abs(at - expected) <= JITTER:
            at = expected
        for stereo in self._convert(frame):
            yield at, stereo
            at += len(stereo)
        self.next_sample = at

    def _cross_a_jump(self, stamp: int) -> None:
        for number, piece in enumerate(self.later):
            if piece.stamps.start - LEAD_SECONDS * RATE <= stamp < piece.stamps.stop:
                self.origin, self.later = piece.origin, self.later[number + 1 :]
                return

    def _convert(self, frame: av.AudioFrame) -> Iterator[Floats]:
        # FFmpeg mixes down channels that have places, such as 5.1. The others go left and right by turns.
        unplaced = frame.layout.name.endswith("channels") or frame.layout.nb_channels == 1
        kind = (frame.format.name, frame.layout.name, frame.sample_rate)
        if kind not in self.resamplers:
            self.resamplers[kind] = av.AudioResampler("flt", frame.layout if unplaced else "stereo", RATE)
        for converted in self.resamplers[kind].resample(frame):
            channels = converted.to_ndarray().reshape(converted.samples, -1).astype(np.float32)
            if self.side is not None:
                yield channels * np.eye(2, dtype=np.float32)[self.side % 2]
            elif channels.shape[1] == 1:
                yield channels.repeat(2, axis=1)
            else:
                yield np.stack([channels[:, 0::2].sum(axis=1), channels[:, 1::2].sum(axis=1)], axis=1)
