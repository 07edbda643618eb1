"""Runs Whisper on up to thirty seconds of sound."""

import zlib
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from grab_shared.errors import GrabError, ModelError
from grab_shared.media.channels import RATE
from grab_shared.vectors import Floats

WINDOW_SECONDS = 30
COLUMNS_A_SECOND = 100  # of the spectrogram
TOKENS_A_SECOND = 30  # more than anyone says in any script, so a loop is stopped early
MOST_TOKENS = 224
OPENING_MARKS = ("¿", "¡", "«", "“", "「", "$", "£")


class Said(NamedTuple):
    """A word, with the space before it and its punctuation."""

    text: str
    start: float
    end: float
    chance: float


class Reading(NamedTuple):
    words: list[Said]
    language: str
    certainty: float  # the mean logarithm of its tokens' chances
    no_speech: float  # the chance that there was nothing to write down
    cut_short: bool  # it ran out of tokens

    @property
    def loops(self) -> bool:
        """People repeat themselves too, but each of their words takes time."""
        text = "".join(word.text for word in self.words).encode()
        instant = sum(word.end == word.start for word in self.words)
        return len(text) > 2.4 * len(zlib.compress(text)) and (self.cut_short or instant > len(self.words) / 5)


class Whisper:
    """faster-whisper's own loop encodes a window again to find its language, and again for its last silence."""

    def __init__(self, folder: Path, threads: int, device: str) -> None:
        from faster_whisper import WhisperModel

        if not folder.is_dir():  # it would be taken for a name on the hub
            raise ModelError(f"The speech model is gone from {folder}. Start GRAB again to convert it anew.")
        try:
            self.network = WhisperModel(str(folder), device=device, compute_type="int8", cpu_threads=threads)
            if device == "cuda":
                self._encode(np.zeros(RATE, np.float32), 1)  # only this shows whether CUDA's libraries are there
        except (RuntimeError, ValueError) as error:
            cure = "Set GRAB_DEVICE=cpu." if device == "cuda" else "Delete that folder, and start GRAB again."
            raise ModelError(f"The speech model in {folder} can't run on {device}: {error}. {cure}") from None

    def check(self, language: str) -> None:
        tokens = self.network.hf_tokenizer
        multilingual = self.network.model.is_multilingual
        known = [code for code in self.network.supported_languages if not multilingual or _knows(tokens, code)]
        if language not in known:
            raise GrabError(
                f"The speech model knows no language {language!r}. "
                f"Unset GRAB_SPEECH_LANGUAGE to have it detected, or set one of: {', '.join(sorted(known))}."
            )

    def guess_language(self, sound: Floats) -> dict[str, float]:
        """Rough, but cheap, since the sound isn't padded to a whole window."""
        return self._languages(self._encode(sound, min(len(sound) / RATE + 1, WINDOW_SECONDS)))

    def read(self, sound: Floats, language: str | None, expected: str | None) -> Reading:
        """Without a `language` it is detected, and the `expected` one has the benefit of the doubt."""
        from faster_whisper.tokenizer import Tokenizer

        model, seconds = self.network.model, len(sound) / RATE
        encoded = self._encode(sound, WINDOW_SECONDS)
        if language is None:
            chances = self._languages(encoded)
            language = max(chances, key=lambda code: chances[code] * (5 if code == expected else 1))
        tokenizer = Tokenizer(self.network.hf_tokenizer, model.is_multilingual, "transcribe", language)
        most = min(round(TOKENS_A_SECOND * (seconds + 1)), MOST_TOKENS)
        (result,) = model.generate(
            encoded,
            [[*tokenizer.sot_sequence, tokenizer.no_timestamps]],
            beam_size=1,
            max_length=2 * most,  # it writes half as many
            return_scores=True,
            return_no_speech_prob=True,
        )
        tokens = [token for token in result.sequences_ids[0] if token < tokenizer.eot]
        columns = int(seconds * COLUMNS_A_SECOND)
        timed = self.network.find_alignment(tokenizer, [tokens], encoded, columns)[0] if tokens else []
        return Reading(_words(timed), language, result.scores[0], result.no_speech_prob, len(tokens) >= most - 1)

    def _encode(self, sound: Floats, seconds: float) -> Any:
        columns = 2 * int(seconds * COLUMNS_A_SECOND / 2)
        padded = np.pad(sound, (0, max(round(seconds * RATE) - len(sound), 0)))
        return self.network.encode(self.network.feature_extractor(padded)[:, :columns])

    def _languages(self, encoded: Any) -> dict[str, float]:
        if not self.network.model.is_multilingual:
            return {"en": 1}
        return {token.strip("<|>"): chance for token, chance in self.network.model.detect_language(encoded)[0]}


@lru_cache(maxsize=1)
def load_whisper(folder: Path, threads: int, device: str) -> Whisper:
    import ctranslate2

    if device == "auto" and ctranslate2.get_cuda_device_count():
        try:
            return Whisper(folder, threads, "cuda")
        except ModelError:  # a card without CUDA's libraries, or with no memory to spare
            pass
    return Whisper(folder, threads, "cpu" if device == "auto" else device)


def _knows(tokens: Any, language: str) -> bool:
    return tokens.token_to_id(f"<|{language}|>") is not None


def _words(pieces: list[dict[str, Any]]) -> list[Said]:
    """Punctuation comes as pieces of its own, timed to the pause that follows, so only its text is kept."""
    words: list[Said] = []
    opening = ""
    for piece in pieces:
        text = piece["word"].replace("\ufffd", "")
        if words and text[:1] in (".", ",", "'", "-") and text[1:2].isalnum():  # as in 3.5, or don't
            words[-1] = words[-1]._replace(text=words[-1].text + text, end=float(piece["end"]))
        elif any(character.isalnum() for character in text):
            words.append(Said(opening + text, float(piece["start"]), float(piece["end"]), float(piece["probability"])))
            opening = ""
        elif words and not opening and text.strip() not in OPENING_MARKS:
            words[-1] = words[-1]._replace(text=words[-1].text + text)
        else:
            opening += text
    return words
