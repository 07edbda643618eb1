"""Clips and proxies, straight from files whose every frame shows its number."""

from fractions import Fraction
from io import BytesIO

import av
import numpy as np
import pytest
from PIL import Image

from grab_shared.media.probe import probe
from grab_shared.media.render import write_filmstrip
from grab_shared.media.tracks import read_tracks
from grab_shared.media.transcode import segments, write_clip, write_segment
from grab_shared.vocabulary import Span
from tests.footage import beep, number_in, numbered, numbers_in, sound_in, write_video

NTSC = Fraction(30000, 1001)
KINDS = {
    "plain.mp4": {"sound": "aac"},
    "milliseconds.mkv": {"rate": NTSC, "sound": "flac"},
    "late.ts": {"ticks": range(15_000, 15_250), "sound": "mp2"},
    "reordered.avi": {"codec": "mpeg4", "sound": "pcm_s16le"},
    "prores.mov": {"codec": "prores_ks", "options": {"profile": "0"}, "rate": NTSC, "sound": "pcm_s24le"},
    "broadcast.mxf": {"codec": "mpeg2video", "sound": "pcm_s16le"},
    "unstamped.h264": {},
}


def made(folder, name):
    options = dict(KINDS[name])
    sound = [(options.pop("sound"), "stereo", beep(6, 10))] if "sound" in options else []
    path = write_video(folder / name, numbered(250), sound=sound, **options)
    return path, probe(path), float(options.get("rate", 25))


def cut(path, start, end):
    list(write_clip(path, probe(path), Span(start, end), path.with_name("clip.mp4")))
    return path.with_name("clip.mp4")


def onset(sound):
    return np.argmax(np.abs(sound) > 0.2) / 48_000


@pytest.mark.parametrize("name", KINDS)
def test_a_clip_has_exactly_the_chosen_frames_and_their_sound(tmp_path, name):
    path, _, rate = made(tmp_path, name)
    clip = cut(path, round(137 / rate, 3), round(204 / rate, 3))
    assert numbers_in(clip) == list(range(137, 204))
    if "sound" in KINDS[name]:
        assert onset(sound_in(clip)[0]) == pytest.approx(6 - 137 / rate, abs=1 / rate)
    assert numbers_in(cut(path, 10.5 / rate, 12.5 / rate)) == [10, 11, 12]


def test_a_clip_of_a_varying_rate_keeps_its_ends_and_its_length(tmp_path):
    ticks = [*range(0, 2000, 40), *range(2013, 4000, 97)]
    path = write_video(tmp_path / "a.mp4", numbered(len(ticks)), rate=1000, ticks=ticks)
    clip = cut(path, 2.013, 2.983)
    assert sorted(set(numbers_in(clip))) == list(range(50, 60))
    assert probe(clip).duration == pytest.approx(0.97, abs=0.08)


def test_sound_stays_with_its_picture_where_recordings_are_joined(tmp_path):
    short, whole = ([("mp2", "stereo", beep(1, seconds))] for seconds in (2, 3))
    pieces = [
        write_video(tmp_path / f"{n}.ts", numbered(75), sound=sound) for n, sound in enumerate([short, whole] * 2)
    ]
    (tmp_path / "joined.ts").write_bytes(b"".join(piece.read_bytes() for piece in pieces))
    assert onset(sound_in(cut(tmp_path / "joined.ts", 9, 12))[0]) == pytest.approx(1, abs=0.02)


def test_a_mix_is_turned_down_and_not_clipped(tmp_path):
    path = write_video(tmp_path / "a.mov", numbered(50), sound=[("pcm_s16le", "mono", beep(1, 2))] * 8)
    tone = slice(52_800, 67_200)
    assert np.abs(sound_in(cut(path, 0, 2))[0][tone] - 2 * beep(1, 2)[tone]).max() < 0.1


def test_mono_tracks_are_all_heard_and_alternatives_are_not(tmp_path):
    quiet, loud = beep(9, 2), beep(1, 2)
    tracks = [("pcm_s16le", "mono", loud if number == 5 else quiet) for number in range(8)]
    left, right = sound_in(cut(write_video(tmp_path / "a.mov", numbered(50), sound=tracks), 0, 2))
    assert (np.abs(left).max() < 0.01, onset(right)) == (True, pytest.approx(1, abs=0.01))
    languages = [("aac", "stereo", quiet), ("aac", "stereo", loud)]
    assert np.abs(sound_in(cut(write_video(tmp_path / "b.mkv", numbered(50), sound=languages), 0, 2))).max() < 0.01


@pytest.mark.parametrize("name", ["milliseconds.mkv", "late.ts", "prores.mov", "unstamped.h264"])
def test_segments_that_are_made_apart_play_as_one(tmp_path, name):
    path, info, _ = made(tmp_path, name)
    joined = b""
    for frames in segments(info):
        list(write_segment(path, info, frames, tmp_path / "segment.ts"))
        joined += (tmp_path / "segment.ts").read_bytes()
    assert numbers_in(BytesIO(joined)) == list(range(250))
    with av.open(BytesIO(joined)) as container:
        stamps = [packet.pts for packet in container.demux(video=0) if packet.size]
    assert len(set(np.diff(stamps))) == 1
    if "sound" in KINDS[name]:
        assert onset(sound_in(BytesIO(joined))[0]) == pytest.approx(6, abs=0.02)


def test_a_tone_crosses_from_one_segment_to_the_next_without_a_click(tmp_path):
    path = write_video(tmp_path / "a.mov", numbered(150), sound=[("pcm_s16le", "stereo", beep(3.75, 6))])
    info, parts = probe(path), [tmp_path / "0.ts", tmp_path / "1.ts"]
    for frames, part in zip(segments(info), parts, strict=True):
        list(write_segment(path, info, frames, part))
    heard = sound_in(BytesIO(b"".join(part.read_bytes() for part in parts)))[0]
    seam = slice(round(3.9 * 48_000), round(4.1 * 48_000))
    assert np.abs(heard[seam] - beep(3.75, 6)[seam]).max() < 0.05


def test_a_filmstrip_shows_the_middle_of_each_share(tmp_path):
    path, info, _ = made(tmp_path, "plain.mp4")
    list(write_filmstrip(path, info, Span(0.1, 9.7), 3, tmp_path / "strip.jpg"))
    strip = Image.open(tmp_path / "strip.jpg")
    assert [number_in(strip.crop((160 * tile, 0, 160 * tile + 160, 96))) for tile in range(3)] == [42, 122, 202]


@pytest.mark.parametrize("name", KINDS)
def test_a_browser_is_offered_only_the_files_that_it_plays_on_our_clock(tmp_path, name):
    path, info, _ = made(tmp_path, name)
    assert bool(read_tracks(path, info).browser_type) == (name == "plain.mp4")
