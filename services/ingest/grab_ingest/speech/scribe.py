"""Has Whisper read utterances, many to a window, and checks what it wrote."""

from collections.abc import Iterator
from itertools import accumulate
from statistics import fmean

import numpy as np
from more_itertools import constrained_batches, flatten, split_when

from grab_ingest.speech.utterances import Utterance
from grab_ingest.speech.voices import FRAMES_A_SECOND
from grab_ingest.speech.whisper import WINDOW_SECONDS, Reading, Said, Whisper

SURE_WORDS = 0.8  # a mean chance below which they may be another language's
LEAST_CERTAINTY = -1.0
NO_SPEECH = 0.6  # a chance above which Whisper tends to invent a "Thank you."
WORTH_READING_AGAIN = 1.0  # seconds of speech
ONE_WORD_SECONDS = 0.4
LONGEST_WORD_SECONDS = 1.0
TRIES = 3  # in a row that get no further


class Scribe:
    def __init__(self, whisper: Whisper, language: str | None) -> None:
        self.whisper, self.language = whisper, language
        self.last_language: str | None = None

    def write(self, utterances: list[Utterance], tries: int = TRIES) -> Iterator[list[Said]]:
        """Words on the video's clock, after each run of the model. What is read again comes out of order."""
        most = int(WINDOW_SECONDS * FRAMES_A_SECOND)
        for batch in constrained_batches(utterances, most, get_len=lambda each: len(each.frames)):
            yield from self._write_window(list(batch), tries)

    def _write_window(self, utterances: list[Utterance], tries: int) -> Iterator[list[Said]]:
        sound = np.concatenate([each.sound for each in utterances])
        reading = self.whisper.read(sound, self.language, self.last_language)
        if _is_believable(reading):
            self.last_language = reading.language
            words, again = self._check(utterances, reading, last_try=tries == 1)
        else:
            # One stretch of noise or of another language spoils a window, so each half has a chance alone.
            words, again = [], _halves(utterances) if reading.loops or reading.no_speech < NO_SPEECH else []
        yield words
        done = sum(len(each.voiced) for each in utterances) - sum(len(each.voiced) for each in flatten(again))
        if not (words and _is_long(range(done))):
            tries -= 1
        for group in again if tries else []:
            yield from self.write(group, tries)

    def _check(
        self, utterances: list[Utterance], reading: Reading, last_try: bool
    ) -> tuple[list[Said], list[list[Utterance]]]:
        """The words to keep, and what to read again: Whisper skips, stops early, and keeps to one language."""
        kept: list[Said] = []
        again: list[tuple[str, Utterance]] = []
        for utterance, words in zip(utterances, _share_out(reading.words, utterances), strict=True):
            voiced = utterance.voiced
            if len(utterances) > 1 and not last_try and len(voiced) >= ONE_WORD_SECONDS * FRAMES_A_SECOND:
                language = self._language_of(utterance, words, reading.language)
                if language != reading.language or not words:
                    again.append((language, utterance))
                    continue
            kept += words
            reached = round(words[-1].end * FRAMES_A_SECOND) if words else voiced.stop
            if _is_long(range(reached, voiced.stop)):
                again.append((reading.language, utterance.split(reached)[1]))
        groups = split_when(again, lambda one, other: one[0] != other[0])
        return kept, [[utterance for _, utterance in group] for group in groups]

    def _language_of(self, utterance: Utterance, words: list[Said], assumed: str) -> str:
        sure = words and fmean(word.chance for word in words) > SURE_WORDS
        if self.language or sure or not _is_long(utterance.voiced):
            return assumed
        chances = self.whisper.guess_language(utterance.sound)
        best = max(chances, key=lambda code: chances[code])
        return best if chances[best] > max(0.4, 3 * chances[assumed]) else assumed


def _is_believable(reading: Reading) -> bool:
    least = LEAST_CERTAINTY if reading.no_speech < NO_SPEECH else LEAST_CERTAINTY / 3
    return bool(reading.words) and not reading.loops and reading.certainty > least


def _is_long(frames: range) -> bool:
    return len(frames) >= WORTH_READING_AGAIN * FRAMES_A_SECOND


def _halves(utterances: list[Utterance]) -> list[list[Utterance]]:
    if len(utterances) > 1:
        halves = utterances[: len(utterances) // 2], utterances[len(utterances) // 2 :]
        return [half for half in halves if any(_is_long(each.voiced) for each in half)]
    (whole,) = utterances
    quarter = len(whole.voiced) // 4
    if not _is_long(range(quarter)):
        return []
    pause = whole.heard.pauses(whole.voiced.start + quarter, whole.voiced.stop - quarter)[0]
    return [[half] for half in whole.split(pause)]


def _share_out(words: list[Said], utterances: list[Utterance]) -> list[list[Said]]:
    """Each utterance's words, moved from the window's clock to the video's."""
    places = accumulate((each.seconds for each in utterances), initial=0.0)
    shifts = [each.frames.start / FRAMES_A_SECOND - place for each, place in zip(utterances, places, strict=False)]
    spans = np.array([(each.voiced.start, each.voiced.stop) for each in utterances]) / FRAMES_A_SECOND
    starts, ends = (spans - np.array(shifts)[:, None]).T
    shares: list[list[Said]] = [[] for _ in utterances]
    owner = 0
    for word in words:
        # A word is timed from the end of the one before, so after a pause only its end can be trusted.
        ending, start = (max(word.start, word.end - seconds) for seconds in (ONE_WORD_SECONDS, LONGEST_WORD_SECONDS))
        owner = max(owner, int(np.argmax(np.minimum(word.end, ends) - np.maximum(ending, starts))))
        start, end = np.clip(np.array([start, word.end]) + shifts[owner], *spans[owner]).tolist()
        shares[owner].append(word._replace(start=start, end=end))
    return shares
