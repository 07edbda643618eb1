"""Exports from a real server, read back as an editor's program or a spreadsheet would."""

import csv
from fractions import Fraction
from io import BytesIO, StringIO
from itertools import repeat
from urllib.parse import unquote
from xml.etree import ElementTree
from zipfile import ZipFile

import opentimelineio as otio
import pytest
from PIL import Image

from tests.conftest import added, grab, post
from tests.footage import beep, numbered, numbers_in, write_video

NTSC = Fraction(30000, 1001)
ADAPTERS = {"otio": "otio_json", "xml": "fcp_xml", "edl": "cmx_3600"}
MARKUP = '=1+1 <img src=x onerror=alert(1)> & "é"'
SOURCES = {
    "drop.mov": {"rate": NTSC, "timecode": "00:00:58;00"},
    "nondrop.mov": {"rate": NTSC, "timecode": "00:00:58:00"},
    "film.mov": {"rate": Fraction(24000, 1001), "timecode": "01:00:00:00"},
    "tape.mxf": {"codec": "mpeg2video", "timecode": "10:00:00:00", "sound": [("pcm_s16le", "mono", beep(1, 4))] * 3},
    "slow.mp4": {"rate": 15},
}


@pytest.fixture(scope="module")
def videos(studio, tmp_path_factory):
    folder, grey = tmp_path_factory.mktemp("sources"), Image.new("RGB", (160, 96), "grey")
    paths = [write_video(folder / name, repeat(grey, 100), **options) for name, options in SOURCES.items()]
    ids = {
        path.name: added(studio, path, data={"origin": f"file://desk/mnt/old%20tapes/{path.name}"}) for path in paths
    }
    return ids | {"markup": added(studio, write_video(folder / f"{MARKUP}.mp4", numbered(30)))}


def export(studio, format, *moments, **options):
    marks = [{"video_id": video, "start": start, "end": end} | dict(notes) for video, start, end, *notes in moments]
    return studio.post("/v1/exports", json={"format": format, "moments": marks, **options})


def read(reply, format, rate=25):
    options = {"rate": float(rate)} if format == "edl" else {}
    return otio.adapters.read_from_string(reply.raise_for_status().text, ADAPTERS[format], **options)


def table(reply):
    return list(csv.DictReader(StringIO(reply.raise_for_status().content.decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize(
    ("name", "timecode", "frames"),
    [
        ("drop.mov", "00:01:00;02", 30),
        ("nondrop.mov", "00:01:00:00", 30),
        ("film.mov", "01:00:02:00", 24),
        ("tape.mxf", "10:00:02:00", 25),
    ],
)
def test_every_format_reads_back_with_the_source_timecode(studio, videos, name, timecode, frames):
    rate = float(SOURCES[name].get("rate", 25))
    for format in ADAPTERS:
        (clip,) = read(export(studio, format, (videos[name], 2, 3)), format, rate).video_tracks()[0].find_clips()
        assert clip.source_range.start_time.to_timecode(rate, ";" in timecode) == timecode
        assert clip.source_range.duration.value == frames
    (row,) = table(export(studio, "csv", (videos[name], 2, 3)))
    assert (row["source_in"], row["frames"]) == (timecode, str(frames))


def test_an_edl_says_how_each_event_counts(studio, videos):
    text = export(studio, "edl", (videos["drop.mov"], 2, 3), (videos["nondrop.mov"], 2, 3)).text
    assert [" ".join(line.split()) for line in text.splitlines() if line[:1] in ("F", "0")] == [
        "FCM: DROP FRAME",
        "001 DROP V C 00:01:00;02 00:01:01;02 01:00:00;00 01:00:01;00",
        "FCM: NON-DROP FRAME",
        "002 NONDROP V C 00:01:00:00 00:01:01:00 01:00:01;00 01:00:02;00",
    ]


@pytest.mark.parametrize("format", ADAPTERS)
def test_mixed_rates_lie_end_to_end_at_the_chosen_rate_with_handles(studio, videos, format):
    moments = [(videos[name], 0.6, 2) for name in ("slow.mp4", "tape.mxf", "film.mov")]
    timeline = read(export(studio, format, *moments, rate=50, handles=1), format, 50)
    clips = list(timeline.video_tracks()[0].find_clips())
    assert [clip.duration().to_seconds() for clip in clips] == pytest.approx([3, 3, 3], abs=0.021)
    assert clips[1].source_range.start_time.to_seconds() == 10 * 3600
    assert {clip.name for track in timeline.audio_tracks() for clip in track.find_clips()} == {"tape.mxf"}
    assert len(timeline.audio_tracks()) == (2 if format == "edl" else 3)


def test_xml_links_each_channel_to_its_picture(studio, videos):
    document = ElementTree.fromstring(
        export(studio, "xml", *[(videos["tape.mxf"], 1, 2, ("note", "Here"))] * 2).content
    )
    items = {item.get("id"): item for item in document.iter("clipitem")}
    assert len(items) == 8
    assert [items["clipitem-100"].findtext(name) for name in ("in", "marker/in", "duration")] == ["25", "25", "100"]
    for item in items.values():
        linked = [items[link.text] for link in item.iter("linkclipref")]
        assert [other.findtext("sourcetrack/trackindex") for other in linked] == [None, "1", "2", "3"]
        assert {other.findtext("start") for other in linked} == {item.findtext("start")}


@pytest.mark.parametrize(
    ("path_map", "url"),
    [
        ({}, "file:///mnt/old%20tapes/tape.mxf"),
        ({"/mnt/old": "/wrong", "/mnt": "/Volumes/Média/"}, "file:///Volumes/M%C3%A9dia/old%20tapes/tape.mxf"),
        ({"/mnt": "/wrong", "/mnt/old tapes/": "Z:\\Tapes"}, "file:///Z:/Tapes/tape.mxf"),
        ({"/mnt/old tapes": "\\\\nas\\tapes"}, "file://nas/tapes/tape.mxf"),
    ],
)
def test_paths_are_those_of_the_editors_machine(studio, videos, path_map, url):
    (row,) = table(export(studio, "csv", (videos["tape.mxf"], 0, 1), path_map=path_map))
    assert row["path"] == url


def test_names_and_notes_stay_text(studio, videos):
    note = f"{MARKUP}\r\n002  BL V C\x0b\u2028\x01]]>"
    moment = (videos["markup"], 0.2, 0.6, ("note", note), ("answer", " @SUM(A1)"))
    for format in ADAPTERS:
        reply = export(studio, format, moment, name=note, uploads_folder="/media")
        (clip,) = read(reply, format).find_clips()
        assert clip.name == f"{MARKUP}.mp4"
        assert unquote(clip.media_reference.target_url).endswith(f"/media/{MARKUP}.mp4")
        comment = clip.metadata["cmx_3600"]["comments"][-1] if format == "edl" else clip.markers[0].name
        assert f"{MARKUP} 002 BL V C" in comment
        assert reply.headers["content-disposition"].count('"') == 2
    (row,) = table(export(studio, "csv", moment))
    assert (row["video_name"], row["note"], row["answer"]) == (f"'{MARKUP}.mp4", f"'{note}", "' @SUM(A1)")
    clip = studio.get(f"/v1/videos/{videos['markup']}/clip?start=0.2&end=0.6")
    assert clip.headers["content-disposition"].startswith(
        'attachment; filename="_1_1 _img src_x onerror_alert_1__ _ ___'
    )


def test_a_zip_has_a_clip_of_each_moment(studio, videos):
    archive = ZipFile(BytesIO(export(studio, "zip", (videos["markup"], 0.2, 0.4), (videos["markup"], 1, 9)).content))
    assert [numbers_in(BytesIO(archive.read(name))) for name in archive.namelist()] == [
        [*range(5, 10)],
        [*range(25, 30)],
    ]


@pytest.mark.parametrize(
    ("span", "options", "cause"),
    [
        ((9, 10), {}, "ends at"),
        ((1, 1.0000001), {}, "after start"),
        ((0, 1), {"drop_frame": True}, "29.97"),
        ((0, 1), {"path_map": {"/mnt": "tapes"}}, "whole path"),
        ((0, 1), {"collection_id": "a"}, "either"),
    ],
)
def test_a_refusal_names_its_cause(studio, videos, span, options, cause):
    reply = export(studio, "edl", (videos["tape.mxf"], *span), **options)
    assert (reply.status_code, cause in reply.json()["detail"]) == (422, True)


@pytest.mark.parametrize(
    ("wanted", "status", "part"),
    [
        ("4-7", 206, slice(4, 8)),
        ("100-", 206, slice(100, None)),
        ("-9", 206, slice(-9, None)),
        ("0-1,5-6", 200, slice(None)),
    ],
)
def test_the_original_is_sent_in_ranges(studio, videos, wanted, status, part):
    path = f"/v1/videos/{videos['markup']}/file"
    reply = studio.get(path, headers={"Range": f"bytes={wanted}"})
    assert (reply.status_code, reply.content) == (status, studio.get(path).content[part])
    assert studio.get(path, headers={"Range": "bytes=99999999-"}).status_code == 416


@pytest.mark.parametrize("remote", [False, True])
def test_the_commands_do_the_same(studio, videos, tmp_path, remote):
    key = studio.headers["authorization"].removeprefix("Bearer ")
    place = {"GRAB_URL": str(studio.base_url), "GRAB_KEY": key} if remote else {"GRAB_DATA": str(studio.data)}

    def run(*arguments):
        done = grab(*arguments, **place)
        assert done.returncode == 0, done.stderr
        return done.stdout

    name = f"Cut {remote}"
    run("collection", "add", name, "drop.mov", "00:01:00:02", "0:03.00", "--note", "Titles")
    assert "00:01:00;02  00:01:01;02  ok" in run("collection", "list", name)
    run("export", name, "-o", tmp_path / "cut.edl", "--handles", "0.5", "--map", "/mnt=/Volumes")
    (collection,) = [each for each in studio.get("/v1/collections").json()["items"] if each["name"] == name]
    request = {"format": "edl", "collection_id": collection["id"], "handles": 0.5, "path_map": {"/mnt": "/Volumes"}}
    assert (tmp_path / "cut.edl").read_bytes() == studio.post("/v1/exports", json=request).content

    written = run("clip", videos["markup"], "0.2", "0.4", "-o", tmp_path).strip()
    assert numbers_in(written) == [5, 6, 7, 8, 9]
    assert "exists already" in grab("clip", videos["markup"], "0.2", "0.6", "-o", tmp_path, **place).stderr
    assert post(studio, "exports", format="otio", collection_id=collection["id"])["name"] == name
