import wave
from fractions import Fraction

import numpy as np
import pytest
from av.video.reformatter import ColorPrimaries, ColorTrc
from PIL import Image

from grab_ingest.scan import ScanOptions, scan
from grab_shared.errors import UnreadableVideoError
from grab_shared.media.probe import probe
from grab_shared.media.render import frame_as_jpeg
from grab_shared.models import SIGLIP
from tests.footage import from_jpeg, numbered, write_video


def shown(path):
    return from_jpeg(frame_as_jpeg(path, probe(path), 0))


def white_corner(picture):
    quarters = picture.convert("L").resize((2, 2), Image.Resampling.BOX).tobytes()
    return ["top left", "top right", "bottom left", "bottom right"][quarters.index(max(quarters))]


@pytest.mark.parametrize(
    ("anticlockwise", "mirrored", "size", "corner"),
    [
        (0, False, (160, 96), "top left"),
        (90, False, (96, 160), "bottom left"),
        (180, False, (160, 96), "bottom right"),
        (270, False, (96, 160), "top right"),
        (3, False, (160, 96), "top left"),  # other angles go to the nearest quarter turn
        (88, False, (96, 160), "bottom left"),
        (200, False, (160, 96), "bottom right"),
        (180, True, (160, 96), "bottom left"),
        (0, True, (160, 96), "top right"),
        (90, True, (96, 160), "bottom right"),
        (270, True, (96, 160), "top left"),
    ],
)
def test_pictures_are_upright(tmp_path, anticlockwise, mirrored, size, corner):
    picture = Image.new("RGB", (160, 96))
    picture.paste("white", (0, 0, 80, 48))

    def turn(stream):
        stream.set_display_rotation(anticlockwise, hflip=mirrored)

    upright = shown(write_video(tmp_path / "phone.mp4", [picture] * 3, prepare=turn))
    assert (upright.size, white_corner(upright)) == (size, corner)


def test_pixels_are_made_square(tmp_path):
    def stretch(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(3, 2)

    assert shown(write_video(tmp_path / "wide.mp4", numbered(3), prepare=stretch)).size == (240, 96)


def test_pixels_are_made_square_before_they_are_turned(tmp_path):
    def stretch_and_turn(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(3, 2)
        stream.set_display_rotation(90)

    assert shown(write_video(tmp_path / "tall.mp4", numbered(3), prepare=stretch_and_turn)).size == (96, 240)


@pytest.mark.parametrize(
    ("size", "pixel_format"),
    [
        ((1, 1), "yuv444p"),
        ((321, 181), "yuv420p"),
        ((2000, 2), "yuv420p"),
        ((3840, 2160), "yuv420p"),
        ((160, 96), "yuv422p10le"),
        ((160, 96), "yuv444p12le"),
        ((160, 96), "yuva420p"),
        ((160, 96), "bgra"),
        ((160, 96), "gray16le"),
    ],
)
def test_any_size_and_depth_is_scanned_and_shown(tmp_path, size, pixel_format):
    def deepen(stream):
        stream.codec_context.pix_fmt = pixel_format

    colour = (100, 100, 100) if pixel_format.startswith("gray") else (40, 180, 90)
    pictures = [Image.new("RGB", size, colour)] * 2
    path = write_video(tmp_path / "a.mkv", pictures, codec="ffv1", options={"g": "1"}, prepare=deepen)
    (block,) = scan(path, probe(path), 0, 10, ScanOptions(SIGLIP, None, 0.5, 1))
    frame = shown(path)
    assert frame.size == size
    for picture in (frame, from_jpeg(block.samples[0].thumbnail)):
        assert np.abs(np.asarray(picture) - colour).max() <= 6


@pytest.mark.parametrize(("curve", "white"), [(ColorTrc.SMPTE2084, 148), (ColorTrc.ARIB_STD_B67, 191)])
def test_hdr_white_is_white_in_a_thumbnail_of_odd_width(tmp_path, curve, white):
    def make_hdr(stream):
        codec = stream.codec_context
        codec.pix_fmt, codec.color_trc, codec.color_primaries = "yuv420p10le", curve, ColorPrimaries.BT2020

    picture = Image.new("RGB", (320, 180), (white,) * 3)
    path = write_video(tmp_path / "hdr.mkv", [picture], codec="ffv1", options={"g": "1"}, prepare=make_hdr)
    (block,) = scan(path, probe(path), 0, 10, ScanOptions(SIGLIP, None, 0.5, 1))
    thumbnail = from_jpeg(block.samples[0].thumbnail)
    assert thumbnail.width % 2
    assert min(darkest for darkest, _ in thumbnail.getextrema()) > 220


def test_interlaced_pictures_have_no_combs(tmp_path):
    combed = Image.frombytes("L", (160, 96), (b"\xff" * 160 + b"\x00" * 160) * 48).convert("RGB")
    path = write_video(tmp_path / "fields.ts", [combed] * 5, options={"flags": "+ildct+ilme", "crf": "5"})
    darkest, lightest = shown(path).convert("L").getextrema()
    assert lightest - darkest < 20


def test_the_source_timecode_is_kept(tmp_path):
    def stamp(stream):
        stream.metadata["timecode"] = "10:00:00:00"

    assert probe(write_video(tmp_path / "card.mov", numbered(3), prepare=stamp)).timecode == "10:00:00:00"


def test_tags_that_are_not_utf8_do_no_harm(tmp_path):
    def label(stream):
        stream.metadata["title"] = stream.metadata["timecode"] = "cafX"

    path = write_video(tmp_path / "old.mkv", numbered(3), prepare=label)
    path.write_bytes(path.read_bytes().replace(b"cafX", "café".encode("latin-1")))
    assert probe(path).timecode is None


@pytest.mark.parametrize(("content", "cause"), [(b"", "empty"), (b"not a video", "not a video")])
def test_junk_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "junk.mp4").write_bytes(content)
    with pytest.raises(UnreadableVideoError, match=cause):
        probe(tmp_path / "junk.mp4")


def test_sound_alone_is_refused(tmp_path):
    with wave.open(str(tmp_path / "tone.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16000))
    with pytest.raises(UnreadableVideoError, match="no video stream"):
        probe(tmp_path / "tone.wav")
