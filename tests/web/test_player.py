"""The picture in the player is the one that its timecode names, from the file or from a proxy."""

from fractions import Fraction

import pytest
from playwright.sync_api import expect

from grab_shared.timebase import Timebase
from tests.conftest import added, eventually
from tests.footage import beep, numbered, numbers_in, write_video
from tests.web.conftest import downloaded, shown_number

NTSC = Fraction(30000, 1001)
SOUND = [("pcm_s16le", "stereo", beep(1, 5))]
KINDS = {
    "native.mp4": {"rate": NTSC, "timecode": "00:00:58;00"},
    "prores.mov": {
        "rate": NTSC,
        "timecode": "00:00:58;00",
        "codec": "prores_ks",
        "options": {"profile": "0"},
        "sound": SOUND,
    },
    "tape.mxf": {"timecode": "10:00:00:00", "codec": "mpeg2video", "sound": SOUND},
    "old.avi": {"codec": "mpeg4"},
}


@pytest.mark.parametrize("name", KINDS)
def test_an_editors_keys_work_to_the_frame(visit, studio, tmp_path, name):
    options = KINDS[name]
    base = Timebase.starting_at(Fraction(options.get("rate", 25)), options.get("timecode", ""))
    edge = 4 * base.nominal  # where a proxy's second segment begins
    video = added(studio, write_video(tmp_path / name, numbered(edge + 20), **options))
    page = visit(studio)
    page.goto(f"{studio.base_url}/#/moment?video={video}&in={base.seconds(edge)}")
    timecode = page.get_by_label("Source timecode")

    def after(keys, frame):
        for key in keys.split():
            page.keyboard.press(key)
        expect(timecode).to_have_value(base.timecode(frame))
        eventually(lambda: shown_number(page) == frame, 60)

    def stops_where_it_says(key, beyond):
        page.keyboard.press(key)
        eventually(lambda: beyond(base.frame_at(timecode.input_value())), 60)
        page.keyboard.press("k")
        after("", base.frame_at(timecode.input_value()))

    after("", edge)
    expect(page.get_by_text("Proxy", exact=True)).to_have_count(0 if name == "native.mp4" else 1)
    after("ArrowLeft", edge - 1)
    after("Shift+ArrowLeft ArrowRight ArrowRight i", first := edge + 1 - base.nominal)
    after("End ArrowLeft ArrowLeft o", last := edge + 17)
    after("k+j", last - 1)
    after("Home", 0)
    stops_where_it_says("l", lambda frame: frame > 5)
    after("p", last)
    stops_where_it_says("j", lambda frame: frame < last - 5)
    timecode.fill(base.timecode(60))
    after("Enter", 60)
    timecode.fill("-12")
    after("Enter", 48)

    page.get_by_role("slider", name="In point").focus()
    after("ArrowLeft", first := first - 1)
    clip = downloaded(page, page.get_by_role("button", name="Download MP4"))
    assert numbers_in(clip.path()) == list(range(first, last + 1))

    track = page.locator(".track").bounding_box()
    page.get_by_role("slider", name="In point").hover()
    page.mouse.down()
    page.mouse.move(track["x"] - 5, track["y"] + 50, steps=5)
    page.mouse.up()
    expect(page.get_by_role("textbox", name="In", exact=True)).to_have_value(base.timecode(0))
    after("", 0)
