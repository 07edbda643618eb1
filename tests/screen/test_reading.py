"""The real models, on videos whose text is known by construction."""

import math
import subprocess
import sys
from functools import cache

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from grab_ingest.screen import tracking
from grab_ingest.screen.joining import join
from grab_ingest.screen.ocr import Ocr
from grab_ingest.screen.reading import read_screen
from grab_shared.media.probe import probe
from scripts.sample import zoom_into
from tests.footage import write_video
from tests.screen.titles import titled

RATE = 10
SIZE = (320, 180)
QUICK = {"preset": "ultrafast", "g": "10", "crf": "22"}
CARD = Image.new("RGB", SIZE, "navy")


@cache
def photograph(name):
    return next(zoom_into(name, 1))


def moving(time, size=SIZE):
    """A pan, to and fro."""
    whole = photograph("astronaut.png")
    left = whole.width * 0.15 * (1 + math.sin(time))
    return whole.resize(size, Image.Resampling.BILINEAR, (left, 0, left + whole.width * 0.7, whole.height * 0.7))


@pytest.fixture
def film(tmp_path):
    def make(seconds, draw, **options):
        pictures = (draw(frame / RATE) for frame in range(round(seconds * RATE)))
        return write_video(tmp_path / "film.mp4", pictures, rate=RATE, options=QUICK, **options)

    return make


@pytest.fixture
def calls(monkeypatch):
    made = []
    for name in ("find", "read"):

        def counted(*arguments, name=name, real=getattr(Ocr, name)):  # noqa: B008
            made.append(name)
            return real(*arguments)

        monkeypatch.setattr(Ocr, name, counted)
    return made


def read(path, *stretches):
    info, passages = probe(path), []
    for start, end in stretches or [(0, math.inf)]:
        times, batches = zip(*read_screen(path, info, start, end, threads=1), strict=True)
        assert list(times) == sorted(times)
        assert times[-1] == min(end, info.duration)
        found = [passage for batch in batches for passage in batch]
        assert all(start <= passage.start < passage.end <= end for passage in found)
        passages += found
    return [passage[:3] for passage in join(passages)]


def shown(start, end, text, within=0.2):
    return pytest.approx(start, abs=within), pytest.approx(end, abs=within), text


def test_a_caption_over_moving_video_is_one_span_however_the_video_is_divided(film):
    def draw(time):
        if not 0.7 <= time < 10.7 or time in (3, 7.4):
            return moving(time)
        return titled(moving(time), "Maria Gonzalez\nMinister of Transport", size=16)

    path = film(12, draw)
    for lines in (read(path), read(path, (0, 5), (5, 10), (10, math.inf))):
        assert lines == [shown(0.7, 10.7, "Maria Gonzalez"), shown(0.7, 10.7, "Minister of Transport")]
        assert lines[0][:2] == lines[1][:2]


@pytest.mark.parametrize("background", [moving, lambda time: CARD])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Step 1", "Step 2"),
        ("Arsenal 3 - 0 Chelsea", "Arsenal 8 - 0 Chelsea"),
        ("The answer is option C", "The answer is option D"),
    ],
)
def test_captions_that_differ_in_one_character_are_told_apart(film, background, before, after):
    path = film(4, lambda time: titled(background(time), before if time < 2.5 else after, size=18))
    assert read(path) == [shown(0, 2.5, before), shown(2.5, 4, after)]


def test_a_title_that_fades_and_drifts_is_one_span(film):
    def draw(time):
        opacity = np.clip(min(time - 0.5, 5.5 - time) / 0.6, 0, 1)
        return titled(moving(time), "The Long Way Home", (0.4 + time / 30, 0.8 - time / 12), 18, opacity)

    assert read(film(6, draw)) == [shown(0.8, 5.2, "The Long Way Home", within=0.35)]


def test_a_line_that_is_typed_is_one_span(film):
    text = "Somewhere in the Pacific"

    def draw(time):
        picture = CARD.copy()
        ImageDraw.Draw(picture).text((20, 80), text[: int(time * 8)], "white", ImageFont.load_default(20))
        return picture

    assert read(film(5, draw)) == [shown(0.5, 5, text, within=0.5)]


def test_an_unchanging_picture_is_read_once(film, calls):
    assert read(film(20, lambda time: titled(CARD, "Back in a moment", size=20))) == [shown(0, 20, "Back in a moment")]
    assert calls == ["find", "read"]


def test_a_running_clock_is_one_span_until_the_score_beside_it_changes(film):
    path = film(8, lambda time: titled(CARD, f"ARS {int(time >= 5)}-0 CHE 45:{10 + int(time)}", size=20))
    lines = read(path, (0, 3), (3, math.inf))
    assert [(start, end, text[:11]) for start, end, text in lines] == [
        shown(0, 5, "ARS 0-0 CHE"),
        shown(5, 8, "ARS 1-0 CHE"),
    ]


@pytest.mark.parametrize("pattern", ["10:00:{:02}:{:02}", "Frame {}{}"])
def test_timecode_and_counters_do_not_flood(film, pattern):
    assert 1 <= len(read(film(9, lambda time: titled(CARD, pattern.format(*divmod(round(time * RATE), RATE)))))) <= 2


def test_a_ticker_is_read_now_and_then_and_no_word_is_missed(film, calls):
    news = "Markets rise as talks resume in Geneva while storms close northern ports and farmers await relief"

    def draw(time):
        picture = CARD.copy()
        ImageDraw.Draw(picture).text((10 - 40 * time, 155), news, "white", ImageFont.load_default(14))
        return picture

    lines = read(film(13, draw))
    assert len(lines) <= calls.count("read") <= 7
    assert set(news.split()) <= {word for _, _, text in lines for word in text.split()}


def test_pictures_without_text_give_none(film):
    noise = np.random.default_rng(0).integers(0, 256, (45, 80, 3), np.uint8)
    pictures = [photograph(name) for name in ("coffee.png", "chelsea.png", "gravel.png", "brick.png")]
    pictures.append(Image.fromarray(noise))
    assert read(film(5, lambda time: pictures[int(time)].resize(SIZE))) == []


@pytest.mark.parametrize(("size", "letters"), [((320, 240), 11), ((1920, 1080), 18), ((3840, 2160), 36)])
def test_small_text_is_read_at_any_size_of_picture(film, size, letters):
    path = film(0.1, lambda time: titled(moving(time, size), "Live from the harbour", size=letters))
    assert read(path) == [shown(0, 0.1, "Live from the harbour")]


@pytest.mark.parametrize("size", [(2, 2), (16, 2000), (2000, 16)])
def test_odd_shapes_do_no_harm(film, size):
    assert read(film(1.2, lambda time: moving(time, size))) == []


def test_a_slide_lasts_until_the_next_even_across_stretches(tmp_path):
    slides = [titled(CARD, text, size=24) for text in ("Welcome", "Agenda", "Questions")]
    path = write_video(tmp_path / "talk.mp4", slides, rate=RATE, ticks=[0, 3, 255], options=QUICK)
    assert read(path, (0, 10), (10, 20), (20, math.inf))[:2] == [shown(0, 0.3, "Welcome"), shown(0.3, 25.5, "Agenda")]


def test_a_page_that_costs_too_much_for_one_look_is_finished_at_the_next(film, monkeypatch):
    monkeypatch.setattr(tracking, "MOST_SAVED", 1)
    page = titled(CARD, "Flour and water\nSalt and yeast\nTime and heat", (0.5, 0.5), 20)
    lines = read(film(4, lambda time: page))
    assert sorted(text for _, _, text in lines) == ["Flour and water", "Salt and yeast", "Time and heat"]
    assert max(start for start, _, _ in lines) > 0


def test_it_is_light_to_import_and_reads_silently_without_the_network(film):
    script = """
import sys
from pathlib import Path
from grab_ingest.screen import joining, reading
from grab_shared.media.probe import probe
assert not {"cv2", "openvino", "rapidocr"} & set(sys.modules)
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and sys.exit(event))
path = Path(sys.argv[1])
assert any(passages for _, passages in reading.read_screen(path, probe(path), 0, 1, 1))
assert "onnxruntime" not in sys.modules and sys.modules["openvino_telemetry"] is None
"""
    path = film(0.2, lambda time: titled(CARD, "Quiet please"))
    done = subprocess.run([sys.executable, "-c", script, path], capture_output=True, timeout=60)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
