"""Gathers timed words into passages."""

import re
from collections.abc import Iterator

from more_itertools import split_when

from grab_ingest.speech.whisper import Said
from grab_shared.vocabulary import Passage, Word

LONGEST_PAUSE_SECONDS = 1.5
LONGEST_SECONDS = 15
SHORTEST_SECONDS = 0.02
FULL_STOP = re.compile(r"[.!?…。\uff01\uff1f؟।\u06d4።။][\"'”»」)]*$")
ABBREVIATION = re.compile(r"(Mrs?|Ms|Dr|St|Prof|Sra?|Mme|[A-Z])\.")


def sentences(words: list[Said], duration: float) -> list[Passage]:
    words = [word for word in words if word.start < duration]
    runs = split_when(words, _is_a_break)
    passages = [_passage(part, duration) for run in runs for part in _short_enough(run)]
    return [each for at, each in enumerate(passages) if not _is_an_echo(each, passages[max(at - 1, 0) : at + 2])]


def _is_an_echo(passage: Passage, around: list[Passage]) -> bool:
    """Whisper may write a sentence once too often, and the copy then has too little time to be said in."""
    seconds = passage.end - passage.start
    return any(other.text == passage.text and other.end - other.start > 2 * seconds for other in around)


def _is_a_break(word: Said, following: Said) -> bool:
    if not -SHORTEST_SECONDS <= following.start - word.end <= LONGEST_PAUSE_SECONDS:  # less when two talk at once
        return True
    if not FULL_STOP.search(word.text) or ABBREVIATION.fullmatch(word.text.strip()):
        return False
    return not following.text.lstrip()[:1].islower()


def _short_enough(words: list[Said]) -> Iterator[list[Said]]:
    """Whisper sometimes writes no full stops. Then a comma or a pause near the middle will do."""
    if words[-1].end - words[0].start <= LONGEST_SECONDS or len(words) < 4:
        yield words
        return
    middle = range(len(words) // 4, len(words) - len(words) // 4)
    cut = max(middle, key=lambda at: words[at].start - words[at - 1].end + (not words[at - 1].text[-1].isalnum()) / 2)
    yield from _short_enough(words[:cut])
    yield from _short_enough(words[cut:])


def _passage(words: list[Said], duration: float) -> Passage:
    text, timed = "", []
    for word in words:
        text = (text + word.text).strip()
        end = min(round(max(word.end, word.start + SHORTEST_SECONDS), 3), duration)
        timed.append(Word(len(text) - len(word.text.strip()), min(round(word.start, 3), end), end))
    return Passage(timed[0].start, timed[-1].end, text, tuple(timed))
