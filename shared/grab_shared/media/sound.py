"""Decodes a file's sound as stereo, on the clock of its pictures."""

from collections.abc import Iterator
from contextlib import suppress
from tempfile import TemporaryFile

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.stream import Disposition

from grab_shared.files import Source
from grab_shared.media.container import LONGEST_GAP_SECONDS, open_container, packets
from grab_shared.media.tracks import sound_tracks
from grab_shared.vectors import Floats
from grab_shared.vocabulary import MediaInfo

RATE = 48_000
LEAD_SECONDS = 2  # sound may be stored this far from its picture
JITTER = RATE // 40  # samples by which a timestamp may be off, and the sound still be continuous


def read_sound(source: Source, info: MediaInfo, samples: range) -> Floats | None:
    """A row for each sample, silent where the file has none. Sample 0 goes with the first picture."""
    with open_container(source) as container:
        streams = _audible(container)
        if not streams:
            return None
        video = container.streams[info.stream_index]
        assert video.time_base
        if info.seekable and (lead_in := samples.start / RATE - LEAD_SECONDS) > 0:
            with suppress(av.FFmpegError):  # then it is read from the start
                container.seek(info.first_timestamp + int(lead_in / video.time_base), stream=video)
        origin = round(info.first_timestamp * video.time_base * RATE)
        sides = [None] if len(streams) == 1 else range(len(streams))
        tracks = {
            each.index: _Track(origin, not info.seekable, side) for each, side in zip(streams, sides, strict=True)
        }
        with TemporaryFile() as file:  # an hour is 1.4 GB
            mix = np.memmap(file, np.float32, "w+", shape=(len(samples), 2))
        for frame, index in _decode(container, streams):
            for at, stereo in tracks[index].place(frame):
                first, stop = max(at, samples.start), min(at + len(stereo), samples.stop)
                if first < stop:
                    mix[first - samples.start : stop - samples.start] += stereo[first - at : stop - at]
            if (tracks[index].next_sample or 0) > samples.stop + LEAD_SECONDS * RATE:
                break
        return mix


def _audible(container: InputContainer) -> list[AudioStream]:
    """Broadcast files keep each channel in a track of its own. In others, the tracks are alternatives."""
    streams = sound_tracks(container)
    if all(each.codec_context.channels == 1 and each.codec_context.name.startswith("pcm") for each in streams):
        return streams
    return [max(streams, key=lambda stream: bool(stream.disposition & Disposition.default))]


def _decode(container: InputContainer, streams: list[AudioStream]) -> Iterator[tuple[av.AudioFrame, int]]:
    decoders = {stream.index: stream for stream in streams}
    for packet in packets(container, *streams):
        with suppress(av.FFmpegError):  # a damaged packet is a moment's silence
            yield from ((frame, packet.stream_index) for frame in decoders[packet.stream_index].decode(packet))


class _Track:
    """Converts one track's frames, and finds where each belongs. If told to `mend`, it carries on across a jump."""

    def __init__(self, origin: int, mend: bool, side: int | None) -> None:
        self.origin, self.mend, self.side = origin, mend, side
        self.next_sample: int | None = None
        self.resamplers: dict[tuple[str, str, int], av.AudioResampler] = {}  # a broadcast can change format

    def place(self, frame: av.AudioFrame) -> Iterator[tuple[int, Floats]]:
        expected = self.next_sample
        at = (expected or 0) if frame.time is None else round(frame.time * RATE) - self.origin
        if expected is not None and abs(at - expected) <= JITTER:
            at = expected
        elif expected is not None and self.mend and not 0 < at - expected <= LONGEST_GAP_SECONDS * RATE:
            self.origin, at = self.origin + at - expected, expected
        for stereo in self._convert(frame):
            yield at, stereo
            at += len(stereo)
        self.next_sample = at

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
