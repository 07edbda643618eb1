"""A file can't lead the decoder anywhere else, nor make it take a great deal of memory or time."""

import os
import socket
import struct
import sys
import threading
import zlib
from contextlib import closing, suppress
from fractions import Fraction
from functools import partial

import av
import pytest
from PIL import Image

from grab_shared.errors import UnreadableVideoError
from grab_shared.media.channels import read_channels
from grab_shared.media.frames import read_frames
from grab_shared.media.probe import probe
from grab_shared.media.sandbox import Sandbox
from grab_shared.media.sound import read_sound
from grab_shared.media.subtitles import read_subtitles
from grab_shared.media.tracks import read_tracks
from grab_shared.vocabulary import MediaInfo
from tests.footage import numbered, write_video

INFO = MediaInfo(1, 160, 96, "25", None, 0, 0, True, 1)
READERS = [
    lambda path: list(read_frames(path, INFO)),
    lambda path: list(read_channels(path, INFO, 0)),
    lambda path: read_sound(path, INFO, range(100)),
    lambda path: read_subtitles(path, INFO),
    lambda path: read_tracks(path, INFO),
]
HLS = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n"
DASH = """<?xml version="1.0"?>
<MPD xmlns="urn:mpeg:dash:schema:mpd:2011" profiles="urn:mpeg:dash:profile:isoff-on-demand:2011" type="static"
 mediaPresentationDuration="PT1S"><Period><AdaptationSet contentType="video" mimeType="video/mp4">
<Representation id="1" bandwidth="1"><BaseURL>{}</BaseURL></Representation></AdaptationSet></Period></MPD>"""
LISTS = {
    "file.m3u8": HLS.format("bait1.ts"),
    "host.m3u8": HLS.format("{url}"),
    "master.m3u8": "#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\n{url}\n",
    "playlist.mp4": HLS.format("{url}"),
    "file.mpd": DASH.format("bait1.ts"),
    "host.mpd": DASH.format("{url}"),
    "file.ffconcat": "ffconcat version 1.0\nfile bait1.ts\n",
    "script.mp4": "ffconcat version 1.0\nfile bait1.ts\n",
    "host.ffconcat": "ffconcat version 1.0\nfile {url}\n",
    "bait%d.png": "The name is a pattern for a sequence of pictures.",
    "bait1.idx": "# VobSub index file, v7\n",
}


@pytest.fixture
def bait(tmp_path):
    """Named pipes and a listener on loopback. Gives its URL, and a list of whichever have been opened."""
    touched, done = [], threading.Event()
    pipes = [tmp_path / f"bait1.{suffix}" for suffix in ("ts", "png", "sub")]
    for pipe in pipes:
        os.mkfifo(pipe)

    def watch():
        while not done.wait(0.002):  # whoever has opened one waits until it is closed here
            with suppress(BlockingIOError), listener.accept()[0]:
                touched.append("listener")
            for pipe in pipes:
                with suppress(OSError):  # it has no reader
                    writer = os.open(pipe, os.O_WRONLY | os.O_NONBLOCK)
                    touched.append(pipe.name)
                    os.close(writer)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        (watcher := threading.Thread(target=watch)).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/bait1.ts", touched
        done.set()
        watcher.join()


def read_in_every_way(path):
    with pytest.raises(UnreadableVideoError):
        probe(path)
    for read in READERS:
        with suppress(UnreadableVideoError):
            read(path)


def read_unguarded(path, **options):
    with suppress(av.FFmpegError), av.open(str(path), options=options) as container:
        list(container.demux())


@pytest.mark.parametrize("name", LISTS)
def test_a_list_opens_no_other_file_and_no_connection(tmp_path, bait, name):
    url, touched = bait
    (tmp_path / name).write_text(LISTS[name].format(url=url))
    read_in_every_way(tmp_path / name)
    assert touched == []


@pytest.mark.parametrize("name", ["file.m3u8", "host.m3u8", "script.mp4", "bait%d.png", "bait1.idx"])
def test_the_bait_is_taken_without_the_guard(tmp_path, bait, name, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    url, touched = bait
    (tmp_path / name).write_text(LISTS[name].format(url=url))
    read_unguarded(tmp_path / name, protocol_whitelist="file,http,tcp")
    assert touched


def test_a_movie_does_not_open_the_file_that_it_refers_to(tmp_path, bait):
    data = bytearray(write_video(tmp_path / "reference.mov", numbered(3)).read_bytes())
    target = b"folder:bait1.ts\0"
    # A Macintosh alias, to a file that is one level from both ends: in the same folder.
    record = bytes(134) + struct.pack(">hh16xhh", 1, 1, 2, len(target)) + target + struct.pack(">hh", -1, 0)
    alias = struct.pack(">I4s", 8 + len(record), b"alis") + record
    entry = data.rindex(b"dref") + 12
    data[entry : entry + 12] = alias
    for box in (b"moov", b"trak", b"mdia", b"minf", b"dinf", b"dref"):
        at = data.rindex(box) - 4
        struct.pack_into(">I", data, at, int.from_bytes(data[at : at + 4]) + len(alias) - 12)
    (tmp_path / "reference.mov").write_bytes(data)

    _, touched = bait
    read_in_every_way(tmp_path / "reference.mov")
    assert touched == []
    read_unguarded(tmp_path / "reference.mov", enable_drefs="1")
    assert touched


@pytest.fixture(scope="module")
def capped():
    """Calls a function in a child that has 600 MB."""
    with closing(Sandbox(1)) as sandbox:
        if sys.platform == "linux":
            import resource

            sandbox.call(partial(resource.setrlimit, resource.RLIMIT_DATA, (600_000_000,) * 2), 60)
        yield lambda function, *arguments: sandbox.call(partial(function, *arguments), 60)


def png(side):
    """Black, at a bit for each pixel, so that a huge one is a few kilobytes."""

    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 1, 3, 0, 0, 0)) + chunk(b"PLTE", bytes(6))
    rows = zlib.compress(bytes(side * (side // 8 + 1)), 1)
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", rows) + chunk(b"IEND", b"")


def write_pngs(path, pictures, stated_side=64, rate=25, ticks=None):
    with av.open(str(path), "w") as output:
        stream = output.add_stream("png", rate, width=stated_side, height=stated_side, pix_fmt="monob")
        for tick, picture in zip(ticks or range(len(pictures)), pictures, strict=True):
            packet = av.Packet(picture)
            packet.stream, packet.time_base, packet.is_keyframe = stream, Fraction(1, rate), True
            packet.pts, packet.dts, packet.duration = tick, tick, 1
            output.mux(packet)
    return path


@pytest.mark.parametrize("stated_side", [16000, 64])
@pytest.mark.parametrize("name", ["huge.mov", "huge.avi"])
def test_huge_pictures_are_refused_whatever_the_header_says(tmp_path, capped, name, stated_side):
    with pytest.raises(UnreadableVideoError, match="limit is the area of 8192×8192"):
        capped(probe, write_pngs(tmp_path / name, [png(16000)] * 3, stated_side))


def test_pictures_that_grow_past_the_limit_count_as_damage(tmp_path):
    path = write_pngs(tmp_path / "grows.mov", [png(64), png(8200), png(64)])
    frames = [(frame.pixels.width, frame.after_damage) for frame in read_frames(path, probe(path))]
    assert frames == [(64, False), (64, True)]


def test_pixels_that_are_absurdly_wide_are_refused(tmp_path, capped):
    def stretch(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(75)

    with pytest.raises(UnreadableVideoError, match="24000×96"):
        capped(probe, write_video(tmp_path / "wide.mp4", [Image.new("RGB", (320, 96))], prepare=stretch))


@pytest.mark.parametrize(
    ("rate", "ticks", "refusal"),
    [
        (25, [0, 25 * 86400 * 400], "400 days. The limit is 7"),
        (10_000, range(2000), "limit of 1000"),
        (10_000, [*range(2000), 10_000_000], "limit of 1000"),  # a burst, and on average two a second
    ],
)
def test_an_absurd_duration_or_rate_is_refused(tmp_path, capped, rate, ticks, refusal):
    with pytest.raises(UnreadableVideoError, match=refusal):
        capped(probe, write_pngs(tmp_path / "absurd.nut", [png(64)] * len(ticks), rate=rate, ticks=ticks))


@pytest.mark.parametrize(("rate", "ticks"), [(25, [0, 25 * 86400 - 1]), (1000, range(4000))])
def test_a_day_and_a_thousand_pictures_a_second_are_accepted(tmp_path, rate, ticks):
    path = write_pngs(tmp_path / "extreme.nut", [png(64)] * len(ticks), rate=rate, ticks=ticks)
    assert probe(path).duration == pytest.approx((ticks[-1] + 1) / rate)
