"""Lost pictures are told from one that stays on screen."""

import av
import pytest

from grab_shared.media.frames import read_frames
from grab_shared.media.probe import probe
from tests.footage import beep, numbered, write_video
from tests.media.damage import damaged

KINDS = {
    "a.mkv": {"container_options": {"cluster_time_limit": "500"}},
    "a.webm": {
        "codec": "libvpx",
        "options": {"g": "12", "deadline": "realtime"},
        "container_options": {"cluster_time_limit": "500"},
    },
    "a.ts": {},
    "a.mp4": {},
}


@pytest.mark.parametrize("name", KINDS)
def test_frames_after_a_damaged_middle_say_so(tmp_path, name):
    path = damaged(write_video(tmp_path / name, numbered(250), **KINDS[name]), 2, 7)
    frames = list(read_frames(path, probe(path)))
    assert frames[-1].end == pytest.approx(10)
    assert not any(frame.after_damage for frame in frames if frame.time < 1)
    assert all(frame.after_damage for frame in frames if frame.time > 7)


@pytest.mark.parametrize("name", ["a.mkv", "a.ts", "a.flv"])
@pytest.mark.parametrize("sound", [False, True])
def test_a_picture_that_stays_is_not_damage(tmp_path, name, sound):
    ticks, tracks = [*range(25), *range(200, 225)], [("aac", "mono", beep(0, 9))] * sound
    path = write_video(tmp_path / name, numbered(50), ticks=ticks, sound=tracks, options={"bf": "0"})
    assert [frame.after_damage for frame in read_frames(path, probe(path))] == [False] * 50


def test_padded_recordings_that_are_joined_have_lost_nothing(tmp_path):
    padded = {"container_options": {"muxrate": "4000000"}}
    pieces = [
        write_video(tmp_path / "a.ts", numbered(50), ticks=range(start, start + 50), **padded).read_bytes()
        for start in (0, 9000)
    ]
    (tmp_path / "a.ts").write_bytes(b"".join(pieces))
    info = probe(tmp_path / "a.ts")
    assert info.duration == info.declared_duration == pytest.approx(4)


@pytest.mark.parametrize(("name", "codec"), [("a.ts", "libx264"), ("a.ts", "mpeg2video"), ("a.h264", "libx264")])
def test_a_recording_that_begins_between_keyframes_lasts_as_long_as_what_decodes(tmp_path, name, codec):
    path = write_video(
        tmp_path / name,
        numbered(150),
        codec=codec,
        options={"g": "50", "bf": "2", "sc_threshold": "0" if codec == "libx264" else "1000000000"},
    )
    with av.open(str(path)) as container:
        tenth = [packet.pos for packet in container.demux()][10]
    path.write_bytes(path.read_bytes()[tenth:])
    info = probe(path)
    frames = list(read_frames(path, info))
    assert len(frames) < 110
    assert info.duration == info.declared_duration == pytest.approx(frames[-1].end)
