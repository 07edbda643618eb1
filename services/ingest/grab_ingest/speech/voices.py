"""Finds when someone is speaking on each channel, and where the sound can be cut without cutting a word."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from grab_shared.media.channels import BLOCK, RATE, Block, Channel
from grab_shared.vectors import Floats

FRAME = 512  # the samples that Silero judges at a time
FRAMES_A_SECOND = RATE / FRAME
WARM_UP = 32 * FRAME  # of the block before: it judges badly until it has heard some
SILENT = 1e-4
MOST_GAIN = 30


@dataclass(frozen=True)
class Heard:
    """A stretch of every channel's sound, and the chance that each frame of it is speech."""

    first: int  # frames count from the video's first picture
    stop: int
    sound: dict[Channel, Floats]  # a row for each frame
    chances: dict[Channel, Floats]

    def part(self, first: int, stop: int) -> "Heard":
        first, stop = (min(max(frame, self.first), self.stop) for frame in (first, stop))
        rows = slice(first - self.first, stop - self.first)
        sound, chances = ({key: each[rows] for key, each in whole.items()} for whole in (self.sound, self.chances))
        return Heard(first, stop, sound, chances)

    def then(self, later: "Heard") -> "Heard":
        channels = sorted({*self.sound, *later.sound})
        silences = [(part, np.zeros((part.stop - part.first, FRAME), np.float32)) for part in (self, later)]
        return Heard(
            self.first,
            later.stop,
            {key: np.concatenate([part.sound.get(key, none) for part, none in silences]) for key in channels},
            {key: np.concatenate([part.chances.get(key, none[:, 0]) for part, none in silences]) for key in channels},
        )

    def pauses(self, first: int, stop: int) -> list[int]:
        """The best frames to cut at in that range: in the longest pause, or else at the quietest."""
        if not self.sound:
            return list(range(first, stop))
        speech = np.max(list(self.chances.values()), axis=0)
        level = np.sum([self.sound[key].std(axis=1) * each.mean() for key, each in self.chances.items()], axis=0)
        busy = speech + speech.mean() * level / (level.max() + SILENT)
        cost = sum(np.convolve(np.pad(busy, side, "edge"), _mean_of(2 * side + 1), "valid") for side in (2, 6, 16))
        cost = np.round(cost, 1)[first - self.first : stop - self.first]
        return [first + int(frame) for frame in np.flatnonzero(cost == cost.min())]


def listen(blocks: Iterable[Block], first: int) -> Iterator[Heard]:
    """`first` is the number of the first block."""
    before: Block = {}
    for number, block in enumerate(blocks, first):
        sounding = {channel: sound for channel, sound in block.items() if np.ptp(sound) > SILENT}
        chances: dict[Channel, Floats] = {}
        for channel, sound in sounding.items():
            twin = next((other for other in chances if _alike(sound, block[other])), None)
            chances[channel] = chances[twin] if twin else _chances(sound, before.get(channel))
        rows = {channel: sound.reshape(-1, FRAME) for channel, sound in sounding.items()}
        yield Heard(number * BLOCK // FRAME, (number + 1) * BLOCK // FRAME, rows, chances)
        before = block


def louder(sound: Floats) -> Floats:
    """Both networks miss speech that was recorded low."""
    centred: Floats = sound - sound.mean()
    return centred * min(0.5 / max(float(np.abs(centred).max()), SILENT), MOST_GAIN)


def _chances(sound: Floats, before: Floats | None) -> Floats:
    from faster_whisper.vad import get_vad_model

    lead_in = np.zeros(WARM_UP, np.float32) if before is None else before[-WARM_UP:]
    chances: Floats = get_vad_model()(louder(np.concatenate([lead_in, sound]))).ravel()
    return chances[WARM_UP // FRAME :]


def _alike(one: Floats, other: Floats) -> bool:
    return bool(abs(one @ other) > 0.999 * np.linalg.norm(one) * np.linalg.norm(other))


def _mean_of(count: int) -> Floats:
    return np.full(count, 1 / count, np.float32)
