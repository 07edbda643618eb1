from fractions import Fraction

import av
import pytest
from av.stream import Disposition

from grab_shared.media.probe import probe
from grab_shared.media.subtitles import read_subtitles
from grab_shared.vocabulary import Passage
from tests.footage import beep, coloured, numbered, write_video

HEADER = b"[Script Info]\nScriptType: v4.00+\n\n[V4+ Styles]\n\n[Events]\n"


def track(text, codec="subrip", disposition=0, **metadata):
    return codec, text if isinstance(text, bytes) else text.encode(), disposition, metadata


def subtitled(path, *tracks, first_frame=0, spoken=None):
    """Each track shows its text from 1 to 1.5 seconds after the first picture."""
    plain = write_video(
        path.with_stem("plain"),
        numbered(50),
        ticks=range(first_frame, first_frame + 50),
        sound=[("aac", "mono", beep(0, 2))] if spoken else [],
        **({"codec": "libvpx", "options": {"deadline": "realtime"}} if path.suffix == ".webm" else {}),
    )
    with av.open(plain) as source, av.open(path, "w") as output:
        copies = [output.add_stream_from_template(stream) for stream in source.streams]
        if spoken:
            copies[1].metadata["language"] = spoken
        cues = []
        for codec, data, disposition, metadata in tracks:
            stream = output.add_stream(codec)
            stream.codec_context.subtitle_header = HEADER
            stream.time_base = stream.codec_context.time_base = Fraction(1, 1000)
            stream.disposition = Disposition(disposition)
            stream.metadata.update(metadata)
            cue = av.Packet({"mov_text": len(data).to_bytes(2), "ass": b"0,0,Default,,0,0,0,,"}.get(codec, b"") + data)
            cue.stream, cue.time_base, cue.duration = stream, Fraction(1, 1000), 500
            cue.pts = cue.dts = 1000 + 40 * first_frame
            cues.append(cue)
        for packet in source.demux():
            if packet.size:
                packet.stream = copies[packet.stream.index]
                output.mux(packet)
        output.mux(cues)
    return read_subtitles(path, probe(path))


@pytest.mark.parametrize("first_frame", [0, 250])
@pytest.mark.parametrize(
    ("suffix", "codec", "text"),
    [
        ("mp4", "mov_text", "Le café,\ndéjà fermé"),
        ("mov", "mov_text", "\ufeffLe café, déjà fermé".encode("utf-16-be")),
        ("mkv", "subrip", "<i>Le café</i>,\r\ndéjà fermé"),
        ("mkv", "subrip", "Le café, déjà fermé".encode("cp1252")),
        ("mkv", "ass", r"{\an8}Le café,\Ndéjà fermé"),
        ("webm", "webvtt", "<v Anne>Le caf&eacute;, déjà fermé"),
    ],
)
def test_text_tracks_are_read_on_the_pictures_clock(tmp_path, suffix, codec, text, first_frame):
    found = subtitled(tmp_path / f"film.{suffix}", track(text, codec), first_frame=first_frame)
    assert found == [Passage(1, 1.5, "Le café, déjà fermé")]


@pytest.mark.parametrize(("spoken", "best"), [("fre", "French"), ("jpn", "default"), (None, "default")])
def test_the_track_in_the_spoken_language_is_best_and_then_the_default(tmp_path, spoken, best):
    tracks = [
        track("forced", disposition=Disposition.forced, language="fre"),
        track("<i></i>", language="fre"),
        track("first"),
        track("default", disposition=Disposition.default, language="eng"),
        track("French", language="fre", title="Non-forced"),
    ]
    assert [each.text for each in subtitled(tmp_path / "film.mkv", *tracks, spoken=spoken)] == [best]


def test_what_is_not_the_speech_does_not_count(tmp_path):
    tracks = [track("a", title="English (Forced)"), track("b", title="Signs & Songs"), track("pixels", "dvbsub")]
    assert subtitled(tmp_path / "film.mkv", *tracks) == []
    bare = coloured(tmp_path / "bare.mp4", "red")
    assert read_subtitles(bare, probe(bare)) == []
