"""Writes down what is said in a stretch of a video. It decodes users' files, so call it through a `Sandbox`."""

import math
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from grab_ingest.speech.scribe import Scribe
from grab_ingest.speech.sentences import sentences
from grab_ingest.speech.utterances import find_utterances
from grab_ingest.speech.voices import FRAMES_A_SECOND, Heard, listen
from grab_ingest.speech.whisper import load_whisper
from grab_shared.files import Source
from grab_shared.media.channels import BLOCK_SECONDS, read_channels
from grab_shared.vocabulary import MediaInfo, Passage

HANDOVER_SECONDS = 10  # how far a stretch may run on to reach a pause. No stretch is shorter.
SCENE_SECONDS = (18, 29.5)  # the least and the most that is cut off to be read together


@dataclass(frozen=True)
class SpeechOptions:
    model: Path  # from `prepare`
    language: str | None = None  # Whisper's code for it, or None to have it detected as it goes
    threads: int = 1
    device: Literal["auto", "cpu", "cuda"] = "auto"


def transcribe(
    source: Source, info: MediaInfo, start: float, end: float, options: SpeechOptions
) -> Iterator[tuple[float, list[Passage]]]:
    """The seconds reached, and the new passages.

    Stretches meet at a pause soon after their boundary, so a passage may lie up to HANDOVER_SECONDS past `end`.
    """
    whisper = load_whisper(options.model, options.threads, options.device)
    language = options.language and options.language.strip().lower()
    if language:
        whisper.check(language)
    scribe = Scribe(whisper, language or None)
    first, stop = _handover(source, info, start), _handover(source, info, end)
    reached, end = start, min(end, info.duration)
    with closing(_hear(source, info, first)) as blocks:
        for scene in _scenes(blocks, first, stop):
            passages = []
            for words in scribe.write(find_utterances(scene)):
                passages += sentences(words, info.duration)
                yield reached, []  # a sign of life, for a scene that takes many readings
            reached = min(scene.stop / FRAMES_A_SECOND, end)
            yield reached, sorted(passages)
    yield end, []


def _hear(source: Source, info: MediaInfo, frame: int) -> Generator[Heard]:
    """From a little before that frame."""
    block = max(int((frame / FRAMES_A_SECOND - 1) // BLOCK_SECONDS), 0)
    with closing(read_channels(source, info, block)) as blocks:
        yield from listen(blocks, block)


def _handover(source: Source, info: MediaInfo, boundary: float) -> int:
    """The frame at which one stretch ends and the next begins.

    Samples differ a little with where decoding began, so both stretches read this part afresh, and agree exactly.
    """
    if boundary <= 0:
        return 0
    last = math.ceil(info.duration * FRAMES_A_SECOND)
    if boundary >= info.duration:
        return last
    first, stop = _frame(boundary), min(_frame(boundary + HANDOVER_SECONDS), last)
    around = None
    with closing(_hear(source, info, first)) as blocks:
        for block in blocks:
            around = around.then(block) if around else block
            if around.stop > stop + FRAMES_A_SECOND / 2:
                break
    return around.pauses(first, stop)[0] if around else first


def _scenes(blocks: Iterable[Heard], first: int, stop: int) -> Iterator[Heard]:
    """Those frames, cut at pauses into lengths that Whisper can take."""
    least, most = map(_frame, SCENE_SECONDS)
    held = Heard(first, first, {}, {})
    for block in blocks:
        if block.stop > first:
            held = held.then(block.part(first, stop))
        if held.stop - held.first > most:
            cut = held.pauses(held.first + least, held.first + most)[-1]
            yield held.part(held.first, cut)
            held = held.part(cut, held.stop)
        if block.stop >= stop:
            break
    yield held


def _frame(seconds: float) -> int:
    return int(seconds * FRAMES_A_SECOND)
