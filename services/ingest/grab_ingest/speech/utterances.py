"""Picks what Whisper should hear: each run of speech once, from the channel that has it best."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from grab_ingest.speech.voices import FRAME, FRAMES_A_SECOND, Heard, louder
from grab_shared.media.channels import RATE, Channel
from grab_shared.vectors import Floats

BEGINS, GOES_ON = 0.5, 0.3  # chances of speech
# In frames of 32 ms:
SHORTEST = 6
SHORTEST_PAUSE = 10
SHORTEST_REMAINDER = 16  # channels disagree by less about when the same speech begins and ends
MARGIN = 10

LONGEST_DELAY = RATE // 4  # between two channels that carry the same speech
SAME_SOUND = 0.25  # a correlation that two people who talk at once don't reach


@dataclass(frozen=True)
class Utterance:
    heard: Heard
    channel: Channel
    voiced: range  # frames
    frames: range  # with a margin, since a soft sound at either end is not taken for speech

    @property
    def seconds(self) -> float:
        return len(self.frames) / FRAMES_A_SECOND

    @property
    def sound(self) -> Floats:
        return louder(_samples(self.heard, self.channel, self.frames))

    def split(self, frame: int) -> tuple["Utterance", "Utterance"]:
        voiced, frames = self.voiced, self.frames
        return (
            Utterance(self.heard, self.channel, range(voiced.start, frame), range(frames.start, frame)),
            Utterance(self.heard, self.channel, range(frame, voiced.stop), range(frame, frames.stop)),
        )


def find_utterances(heard: Heard) -> list[Utterance]:
    """In order of their starts. They overlap only where different people talk at once on different channels."""
    found = [(channel, run) for channel in heard.chances for run in _runs(heard, channel)]
    found.sort(key=lambda each: (each[0].version > 0, -_part(heard, heard.chances[each[0]], each[1]).sum(), each[0]))
    chosen: list[tuple[Channel, range]] = []
    for channel, run in found:
        chosen += [(channel, rest) for rest in _news(heard, channel, run, chosen)]
    chosen.sort(key=lambda each: each[1].start)
    return [Utterance(heard, channel, run, _with_margin(heard, run, chosen)) for channel, run in chosen]


def _runs(heard: Heard, channel: Channel) -> Iterator[range]:
    chances = heard.chances[channel]
    likely = np.flatnonzero(chances > GOES_ON)
    for run in np.split(likely, np.flatnonzero(np.diff(likely) > SHORTEST_PAUSE) + 1):
        if (chances[run] > BEGINS).sum() >= SHORTEST:
            yield range(heard.first + run[0], heard.first + run[-1] + 1)


def _news(heard: Heard, channel: Channel, run: range, chosen: list[tuple[Channel, range]]) -> list[range]:
    """The parts of a run that say something which the chosen don't."""
    said, dubbed = set[int](), set[int]()
    for other, theirs in chosen:
        if both := range(max(run.start, theirs.start), min(run.stop, theirs.stop)):
            if _same_sound(_samples(heard, channel, both), _samples(heard, other, both)):
                said.update(both)
            elif other.version != channel.version:
                dubbed.update(both)
    if len(dubbed) > len(run) / 3:
        return []
    if not said:
        return [run]
    rest = np.setdiff1d(run, list(said))
    parts = np.split(rest, np.flatnonzero(np.diff(rest) > 1) + 1)
    return [range(part[0], part[-1] + 1) for part in parts if len(part) >= SHORTEST_REMAINDER]


def _same_sound(one: Floats, other: Floats) -> bool:
    """At any level, either way up, and even if one is late."""
    size = 1 << (len(one) + LONGEST_DELAY).bit_length()
    one, other = np.diff(one), np.diff(other)  # or hum and bass would outweigh the speech
    by_delay = np.abs(np.fft.irfft(np.fft.rfft(one, size) * np.fft.rfft(other, size).conj()))
    best = np.roll(by_delay, LONGEST_DELAY)[: 2 * LONGEST_DELAY].max()
    return bool(best > SAME_SOUND * np.linalg.norm(one) * np.linalg.norm(other))


def _with_margin(heard: Heard, run: range, chosen: list[tuple[Channel, range]]) -> range:
    """No further than half way to a neighbour, so that nothing is heard twice."""
    before = [(other.stop + run.start) // 2 for _, other in chosen if other.stop <= run.start]
    after = [(run.stop + other.start) // 2 for _, other in chosen if other.start >= run.stop]
    return range(max(run.start - MARGIN, heard.first, *before), min(run.stop + MARGIN, heard.stop, *after))


def _part(heard: Heard, rows: Floats, frames: range) -> Floats:
    return rows[frames.start - heard.first : frames.stop - heard.first]


def _samples(heard: Heard, channel: Channel, frames: range) -> Floats:
    return _part(heard, heard.sound[channel], frames).reshape(len(frames) * FRAME)
