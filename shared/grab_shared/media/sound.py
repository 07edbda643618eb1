"""Decodes a file's sound as stereo, on the clock of its pictures."""

from contextlib import closing
from tempfile import TemporaryFile

import numpy as np
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.stream import Disposition

from grab_shared.files import Source
from grab_shared.media.container import open_container, packets
from grab_shared.media.sync import LEAD_SECONDS, Origins, Track, seek_sound
from grab_shared.media.tracks import sound_tracks
from grab_shared.vectors import Floats
from grab_shared.vocabulary import MediaInfo

RATE = 48_000


def read_sound(source: Source, info: MediaInfo, samples: range) -> Floats | None:
    """A row for each sample, silent where the file has none. Sample 0 goes with the first picture."""
    with open_container(source) as container, closing(Origins(source, info, container, RATE)) as origins:
        streams = audible(container, info)
        if not streams:
            return None
        seek_sound(container, info, samples.start / RATE)
        origins.read_to(samples.stop / RATE)
        sides = {each.index: side if len(streams) > 1 else None for side, each in enumerate(streams)}
        tracks = {each.index: Track(origins, mix_down=True) for each in streams}
        with TemporaryFile() as file:  # an hour is 1.4 GB
            mix = np.memmap(file, np.float32, "w+", shape=(len(samples), 2))
        for packet in packets(container, *streams):
            track = tracks[packet.stream_index]
            for at, channels in track.place(packet):
                first, stop = max(at, samples.start), min(at + len(channels), samples.stop)
                if first < stop:
                    stereo = _stereo(channels[first - at : stop - at], sides[packet.stream_index])
                    mix[first - samples.start : stop - samples.start] += stereo
            if (track.next_sample or 0) > samples.stop + LEAD_SECONDS * RATE:
                break
        # Channels that are added up can be too loud. A louder peak than they can make is damage.
        mix /= np.clip(max(mix.max(), -mix.min()), 1, max(sum(each.codec_context.channels for each in streams) / 2, 1))
        return mix


def audible(container: InputContainer, info: MediaInfo) -> list[AudioStream]:
    """Broadcast files keep each channel in a track of its own. In others, the tracks are alternatives."""
    streams = sound_tracks(container)
    if all(each.codec_context.channels == 1 and each.codec_context.name.startswith("pcm") for each in streams):
        return streams
    # Where there are several programmes, each one's sound is listed after its picture.
    return [max(streams, key=lambda each: (each.disposition & Disposition.default, each.index > info.stream_index))]


def _stereo(channels: Floats, side: int | None) -> Floats:
    """Channels that FFmpeg could not mix down go left and right by turns."""
    if side is not None:
        return channels * np.eye(2, dtype=np.float32)[side % 2]  # type: ignore[no-any-return]
    if channels.shape[1] == 1:
        return channels.repeat(2, axis=1)
    return np.stack([channels[:, 0::2].sum(axis=1), channels[:, 1::2].sum(axis=1)], axis=1)
