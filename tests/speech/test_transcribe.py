import math
import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from grab_ingest.speech.transcribe import transcribe
from grab_shared.errors import GrabError
from grab_shared.media.probe import probe
from tests.footage import coloured
from tests.voice import RATE, speak, tone, track, write_talk

NEWS = "The minister will open the new school in the spring."
WEATHER = "Heavy rain is expected in the north tomorrow."


def plain(*texts):
    return re.findall(r"\w+", " ".join(texts).lower())


def said(passages):
    return plain(*(passage.text for passage in passages))


def length(text):
    return len(speak(text)) / RATE


def music(seconds):
    times = np.arange(RATE // 2) / RATE
    notes = 220 * 2 ** (np.random.default_rng(0).choice([0, 2, 4, 7, 9, 12], 2 * seconds) / 12)
    return np.concatenate(
        [sum(np.sin(2 * np.pi * note * n * times) / n for n in range(1, 6)) * np.exp(-4 * times) / 8 for note in notes]
    )


def test_sentences_and_their_words_are_timed_across_long_pauses(tmp_path, passages_in):
    sound = track(600, (431.5, NEWS), (447, WEATHER))
    news, weather = passages_in(write_talk(tmp_path / "long.mkv", sound, codec="pcm_s16le", rate=1), 300)
    for passage, text, at in ((news, NEWS, 431.5), (weather, WEATHER, 447)):
        assert passage[:2] == pytest.approx((at, at + length(text)), abs=0.4)
        assert [plain(passage.text[word.offset :])[0] for word in passage.words] == plain(text)
        assert all(one.start < one.end <= other.start + 0.02 for one, other in pairwise(passage.words))


def test_a_sentence_across_a_boundary_comes_once_and_whole(tmp_path, passages_in):
    path = write_talk(tmp_path / "talk.mp4", track(24, (8.5, NEWS), (9 + length(NEWS), WEATHER)), codec="aac")
    found = [passage for span in ((0, 10), (10, 20), (20, math.inf)) for passage in passages_in(path, *span)]
    assert [plain(passage.text) for passage in found] == [plain(NEWS), plain(WEATHER)]


def test_silence_tone_noise_and_music_give_progress_and_no_text(tmp_path, options):
    noise = np.random.default_rng(0).normal(0, 0.05, 15 * RATE)
    path = write_talk(tmp_path / "none.mkv", track(100, (0, tone(15)), (20, noise), (35, music(20))))
    reached, passages = zip(*transcribe(path, probe(path), 0, math.inf, options), strict=True)
    assert not any(passages)
    assert all(0 <= step <= 30 for step in np.diff([0, *reached]))
    assert reached[-1] == 100


def test_a_video_without_sound_has_no_text(tmp_path, passages_in):
    assert passages_in(coloured(tmp_path / "mute.mp4", "red")) == []


def test_each_speaker_is_found_on_eight_tracks_that_open_with_tone(tmp_path, passages_in):
    tracks = [track(12, (0, tone(3))) for _ in range(8)]
    tracks[0], tracks[1] = tone(12), music(12)
    tracks[4] += track(12, (4, NEWS))
    tracks[5] += track(12, (4.02, NEWS)) / 4  # another microphone hears it too
    tracks[7] += track(12, (8, WEATHER)) / 30
    found = passages_in(write_talk(tmp_path / "tape.mov", *tracks, codec="pcm_s16le"))
    assert said(found) == plain(NEWS, WEATHER)
    assert [passage.start for passage in found] == pytest.approx([4, 8], abs=0.4)


def test_two_who_talk_at_once_on_their_own_channels_are_both_heard(tmp_path, passages_in):
    found = passages_in(write_talk(tmp_path / "both.mkv", [track(6, (0.5, NEWS)), track(6, (1.5, WEATHER))]))
    assert [plain(passage.text) for passage in found] == [plain(NEWS), plain(WEATHER)]


@pytest.mark.parametrize("case", ["cancelling", "centre", "sixteen", "not default", "dubbed"])
def test_speech_is_found_once_wherever_it_is(tmp_path, passages_in, case):
    news, other, nothing = track(5, (1, NEWS)), track(5, (1.2, WEATHER)), track(5)
    tracks, how = {
        "cancelling": ([[news, -news]], {}),
        "centre": ([[music(5), music(5), news, nothing, nothing, nothing]], {"layout": "5.1"}),
        "sixteen": ([[tone(5)] * 13 + [news, nothing, nothing]], {"codec": "pcm_s16le"}),
        "not default": ([music(5), news], {"default": 0}),
        "dubbed": ([other, news], {"default": 1}),
    }[case]
    assert said(passages_in(write_talk(tmp_path / "talk.mkv", *tracks, **how))) == plain(NEWS)


def test_sound_that_starts_late_keeps_its_time(tmp_path, passages_in):
    (passage,) = passages_in(write_talk(tmp_path / "late.mkv", track(4, (0, NEWS)), late=3))
    assert passage.start == pytest.approx(3, abs=0.3)


def test_joined_recordings_keep_to_their_pictures(tmp_path, passages_in):
    parts = [track(30), track(30, (2, NEWS)), track(10, (5, WEATHER))]
    path = tmp_path / "joined.ts"
    path.write_bytes(b"".join(write_talk(tmp_path / "a.ts", part, codec="mp2", rate=5).read_bytes() for part in parts))
    assert not probe(path).seekable
    assert [passage.start for passage in passages_in(path)] == pytest.approx([32, 65], abs=0.4)


def test_a_language_can_be_named_but_not_an_unknown_one(tmp_path, options):
    path = write_talk(tmp_path / "talk.mkv", track(4, (0, NEWS)))

    def read(language):
        items = transcribe(path, probe(path), 0, math.inf, replace(options, language=language))
        return [passage for _, new in items for passage in new]

    assert said(read("EN")) == plain(NEWS)
    with pytest.raises(GrabError, match=r"no language 'english'.*GRAB_SPEECH_LANGUAGE.* en, "):
        read("english")


def test_what_whisper_skips_is_read_again(tmp_path, passages_in):
    times = [0.5, 4.5, 8.5]
    found = passages_in(write_talk(tmp_path / "again.mkv", track(13, *((at, WEATHER) for at in times))))
    assert [passage.start for passage in found] == pytest.approx(times, abs=0.4)
