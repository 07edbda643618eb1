"""One time means one picture, in every container."""

from fractions import Fraction

import pytest

from grab_shared.media.frames import read_frames
from grab_shared.media.probe import probe
from grab_shared.media.render import frame_as_jpeg
from tests.footage import from_jpeg, number_in, numbered, write_video

FRAMES = 150
WRAP = 2**33 // 3600  # the frame at which a transport stream's clock returns to 0
KINDS = {
    "plain.mp4": {},
    "ntsc.mov": {"rate": Fraction(30000, 1001)},
    "plain.mkv": {},
    "plain.flv": {},
    "plain.webm": {"codec": "libvpx", "options": {"g": "12"}},
    "b-frames.avi": {},
    "mpeg4.avi": {"codec": "mpeg4"},
    "windows.wmv": {"codec": "wmv2", "options": {"g": "12"}},
    "no-timestamps.h264": {},
    "starts-late.ts": {"ticks": range(15000, 15000 + FRAMES)},
    "clock-wraps.ts": {"ticks": range(WRAP - 100, WRAP - 100 + FRAMES)},
    "empty-edit.mp4": {"ticks": range(75, 75 + FRAMES)},
    "starts-late.mkv": {"ticks": range(750, 750 + FRAMES)},
    "fragments.mp4": {"container_options": {"movflags": "frag_keyframe+empty_moov"}},
    "high-speed.mp4": {"rate": 120},
    "open-gop.ts": {"codec": "mpeg2video"},
    "program.mpg": {"codec": "mpeg2video"},
    "broadcast.mxf": {"codec": "mpeg2video"},
}


def number_at(path, info, time):
    return number_in(from_jpeg(frame_as_jpeg(path, info, time)))


@pytest.mark.parametrize("name", KINDS)
def test_each_frame_is_found_at_its_own_time(tmp_path, name):
    path = write_video(tmp_path / name, numbered(FRAMES), **KINDS[name])
    rate = KINDS[name].get("rate", 25)
    info = probe(path)
    assert info.duration == pytest.approx(FRAMES / rate, abs=0.05)
    assert info.declared_duration == pytest.approx(info.duration, abs=0.2)
    assert info.seekable == (name != "no-timestamps.h264")

    frames = list(read_frames(path, info))
    assert [number_in(frame.pixels.to_image()) for frame in frames] == list(range(FRAMES))
    assert [frame.time for frame in frames] == pytest.approx([n / rate for n in range(FRAMES)], abs=1e-3)
    for number in [*range(0, 30), *range(30, FRAMES, 7), FRAMES - 1]:
        assert number_at(path, info, round(frames[number].time, 3)) == number
        assert number_at(path, info, frames[number].time + 0.75 / rate) == number


def test_a_program_stream_with_seconds_between_its_stamps_is_sought_exactly(tmp_path):
    strips = [picture.resize((160, 16)) for picture in numbered(250)]
    options = {"g": "15", "qmin": "31", "sc_threshold": "1000000000"}
    path = write_video(tmp_path / "thin.mpg", strips, codec="mpeg1video", options=options)
    info, numbers = probe(path), list(range(0, 250, 10))
    assert [number_at(path, info, number / 25) for number in numbers] == numbers


def test_a_variable_rate_is_timed_by_its_timestamps(tmp_path):
    ticks = [*range(25), *range(25, 100, 15), 600, 601]
    path = write_video(tmp_path / "screen.mp4", numbered(len(ticks)), ticks=ticks)
    info = probe(path)
    assert [frame.time for frame in read_frames(path, info)] == pytest.approx([tick / 25 for tick in ticks])
    assert number_at(path, info, 20) == 29  # the picture that is still on screen


@pytest.mark.parametrize(
    ("last_ticks", "seconds"), [([30, 35, 40, 45], 2), ([30, 33, 40, 45], 1.84), ([100, 200, 300, 400], 16.04)]
)
def test_the_last_picture_keeps_up_a_steady_pace_of_under_a_second(tmp_path, last_ticks, seconds):
    path = write_video(tmp_path / "a.mp4", numbered(29), ticks=[*range(25), *last_ticks], options={"bf": "0"})
    assert probe(path).duration == pytest.approx(seconds)


@pytest.mark.parametrize("second_start", [0, 90_000])
def test_recordings_joined_end_to_end_play_on_evenly(tmp_path, second_start):
    first = write_video(tmp_path / "1.ts", numbered(50), ticks=range(2500, 2550))
    second = write_video(tmp_path / "2.ts", numbered(50, first=50), ticks=range(second_start, second_start + 50))
    (joined := tmp_path / "joined.ts").write_bytes(first.read_bytes() + second.read_bytes())
    info = probe(joined)
    assert (info.duration, info.seekable) == (pytest.approx(4), False)
    assert number_at(joined, info, 3) == 75
