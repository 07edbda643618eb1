"""Decodes every channel of every sound track apart, in blocks, on the clock of the pictures."""

import math
from collections import defaultdict
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import NamedTuple

import numpy as np
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.video.stream import VideoStream

from grab_shared.files import Source
from grab_shared.media.container import Pieces, clock_may_jump, open_container, packets, timestamp
from grab_shared.media.sound import audible
from grab_shared.media.sync import Origins, Track, seek_sound
from grab_shared.media.tracks import sound_tracks
from grab_shared.vectors import Floats
from grab_shared.vocabulary import MediaInfo

RATE = 16_000
BLOCK_SECONDS = 4
BLOCK = BLOCK_SECONDS * RATE
LATEST_SECONDS = 16  # no track is stored this far behind another
UNHEARD_PICTURES = 500  # after so many with no sound between them, the sound has stopped


class Channel(NamedTuple):
    """They sort with those that a player would play first."""

    version: int  # 0 for those. Each other track is a version of its own, and may be a dub or a commentary.
    track: int
    number: int


Block = dict[Channel, Floats]


def read_channels(source: Source, info: MediaInfo, first: int) -> Generator[Block]:
    """Each block from the one numbered `first` to the video's end. It lacks the channels that have no sound in it."""
    with open_container(source) as container, closing(Origins(source, info, container, RATE)) as origins:
        streams = _of_the_programme(container, info)
        if not streams:
            return
        played = audible(container, info)
        versions = {each.index: 0 if each in played else each.index + 1 for each in streams}
        tracks = {each.index: Track(origins, mix_down=False) for each in streams}
        video = container.streams[info.stream_index]
        assert isinstance(video, VideoStream)
        pieces, pictures_at, unheard = Pieces(video, info.first_timestamp), 0.0, 0
        blocks = _Blocks(first, stop=math.ceil(info.duration / BLOCK_SECONDS))
        seek_sound(container, info, first * BLOCK_SECONDS)
        origins.read_to(LATEST_SECONDS)
        for packet in packets(container, video, *streams):
            index = packet.stream_index
            unheard = 0 if index in tracks else unheard + 1
            if index in tracks:
                for at, samples in tracks[index].place(packet):
                    blocks.add(versions[index], index, at, samples)
            elif not info.seekable:
                pieces.add(packet)
                pictures_at = pieces.seconds
                origins.read_to(pictures_at + LATEST_SECONDS)
            elif (stamp := timestamp(packet, container)) is not None:
                pictures_at = (stamp - info.first_timestamp) * pieces.tick
            if unheard > UNHEARD_PICTURES:
                yield from blocks.take((pictures_at - LATEST_SECONDS) // BLOCK_SECONDS)
            elif len(blocks.filling) > LATEST_SECONDS // BLOCK_SECONDS + 1:
                yield from blocks.take(min(blocks.filling) + 1)
        yield from blocks.take(blocks.stop)


def _of_the_programme(container: InputContainer, info: MediaInfo) -> list[AudioStream]:
    """A transport stream may hold several programmes, with each one's sound listed after its picture."""
    streams = sound_tracks(container)
    pictures = [each.index for each in container.streams.video]
    if len(pictures) == 1 or not clock_may_jump(container):
        return streams
    following = min((index for index in pictures if index > info.stream_index), default=len(container.streams))
    return [each for each in streams if info.stream_index < each.index < following] or streams


class _Blocks:
    """Holds the blocks that some tracks have reached and others haven't."""

    def __init__(self, first: int, stop: int) -> None:
        self.next, self.stop = first, stop
        self.filling: defaultdict[int, Block] = defaultdict(dict)

    def add(self, version: int, track: int, at: int, samples: Floats) -> None:
        for number in range(max(at // BLOCK, self.next), min((at + len(samples) - 1) // BLOCK + 1, self.stop)):
            block, offset = self.filling[number], at - number * BLOCK
            part, first = samples[max(-offset, 0) : BLOCK - offset], max(offset, 0)
            for column, sound in enumerate(part.T):
                if (channel := Channel(version, track, column)) not in block:
                    block[channel] = np.zeros(BLOCK, np.float32)
                block[channel][first : first + len(part)] = sound

    def take(self, stop: float) -> Iterator[Block]:
        while self.next < min(stop, self.stop):
            block = self.filling.pop(self.next, {})
            self.next += 1
            yield {channel: np.nan_to_num(sound, posinf=0, neginf=0) for channel, sound in block.items()}
