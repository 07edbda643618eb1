"""What people do in the web app, in a real browser."""

import re
from base64 import b64encode

import opentimelineio as otio
from playwright.sync_api import expect

from tests.conftest import eventually
from tests.footage import numbers_in, shots, write_video
from tests.web.conftest import check_usable, downloaded

MARKUP = "<img src=x onerror=alert(1)>"


def drop(page, *paths):
    page.evaluate(
        """(files) => {
          const dataTransfer = new DataTransfer();
          for (const [name, bytes] of files) dataTransfer.items.add(new File([Uint8Array.fromBase64(bytes)], name));
          document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }""",
        [[path.name, b64encode(path.read_bytes()).decode()] for path in paths],
    )


def search(page, text):
    page.get_by_role("searchbox", name="Describe a moment").fill(text)
    page.keyboard.press("Enter")
    return page.get_by_role("list", name="Results").get_by_role("listitem")


def test_from_an_upload_to_a_sequence_by_the_papers_path(visit, studio, tmp_path):
    page = visit(studio)
    drop(page, write_video(tmp_path / f"{MARKUP}.mov", shots(50, 50, 50, 50), timecode="10:00:00:00"))
    row = page.get_by_role("row").filter(has_text=f"{MARKUP}.mov")
    expect(row).to_contain_text("Ready")
    check_usable(page)

    row.get_by_role("link", name="Search in this video").click()
    page.get_by_role("link", name="Keyframes").click()
    keyframes = search(page, "a cup of coffee")
    expect(keyframes.first).to_contain_text(MARKUP)
    keyframes.first.get_by_role("link").first.click()
    neighbours = page.get_by_role("group", name="Frames before and after the pivot")
    expect(neighbours.get_by_role("button", name="+1 s").locator("image")).to_be_attached()
    expect(page.get_by_label("The rest")).to_be_focused()
    page.keyboard.type("then a cat\n")
    marks = [page.get_by_role("textbox", name=name, exact=True) for name in ("In", "Out")]
    expect(marks[0]).to_have_value("10:00:02:00")
    expect(marks[1]).to_have_value("10:00:05:24")
    expect(page.get_by_role("img", name="Relevance through time").locator("path")).to_have_count(2)
    expect(page.locator(".cut")).to_have_count(3)
    check_usable(page)

    for key in ("ArrowRight", "ArrowRight", "i", "Shift+O", "ArrowLeft", "o"):
        page.keyboard.press(key)
    page.get_by_role("button", name="Save and annotate").click()
    page.get_by_label("Collection", exact=False).select_option("")
    page.get_by_label("Its name").fill(MARKUP)
    for label, text in {"Note": MARKUP, "Question": "What is drunk?", "Answer": "=1+1"}.items():
        page.get_by_role("textbox", name=label).fill(text)
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_role("button", name="Update")).to_be_visible()

    page.reload()
    expect(marks[0]).to_have_value("10:00:02:02")
    expect(marks[1]).to_have_value("10:00:05:23")
    expect(page.get_by_role("textbox", name="Note")).to_have_value(MARKUP)
    check_usable(page)
    assert len(numbers_in(downloaded(page, page.get_by_role("button", name="Download MP4")).path())) == 97

    page.get_by_role("button", name="On a frame").click()
    for key in ("Home", "x", "s"):  # another moment of the same video doesn't overwrite the first
        page.keyboard.press(key)
    expect(page.get_by_text(f"Saved in {MARKUP}")).to_be_visible()
    page.get_by_role("link", name="Open collection").click()
    page.get_by_role("button", name="Remove").nth(1).click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.get_by_text("1 moment")).to_be_visible()
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    page.get_by_role("textbox", name="Answer").fill("Coffee")
    page.keyboard.press("Tab")
    expect(page.get_by_text("The notes are saved.")).to_be_visible()
    check_usable(page)
    page.get_by_role("button", name="Export…").click()
    page.get_by_label("Handles").fill("1")
    page.get_by_label("Your folder of uploaded videos").fill("Z:\\Media")
    check_usable(page)
    export = downloaded(page, page.get_by_role("button", name="Export", exact=True))
    (clip,) = otio.adapters.read_from_file(str(export.path()), "fcp_xml").find_clips()
    assert (clip.source_range.start_time.to_timecode(), clip.duration().value) == ("10:00:01:02", 147)
    assert clip.media_reference.target_url.startswith("file://localhost/Z:/Media/")
    assert clip.markers[0].name == f"{MARKUP} Q: What is drunk? A: Coffee"

    page.get_by_role("link", name="Collections", exact=True).click()
    expect(page.get_by_role("link", name=MARKUP)).to_contain_text("1 moment")
    check_usable(page)
    assert page.locator("img[src=x]").count() == 0


def test_refining_a_search_and_going_back(visit, api, tmp_path):
    page = visit(api)
    check_usable(page)
    results = search(page, "a cat")
    expect(results.first).to_contain_text("0:07 – 0:12")  # noqa: RUF001
    page.get_by_role("button", name="Filters").click()
    results.first.locator(".preview").hover()
    expect(results.first.locator(".tile")).to_be_visible()
    check_usable(page)

    results.first.get_by_role("button", name="This is wrong").click()
    expect(page.get_by_text("1 result marked wrong")).to_be_visible()
    expect(results.first).to_contain_text("weak")
    page.go_back()
    page.get_by_label("Only confident matches").check()
    expect(results).to_have_count(1)
    shared = visit(api)
    shared.goto(page.url)
    expect(shared.get_by_role("list", name="Results")).to_contain_text("0:07")

    page.get_by_role("searchbox", name="Describe a moment").press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_role("textbox", name="In", exact=True)).to_have_value("00:00:07:00")
    video = re.search(r"video=(\w+)", page.url)[1]
    page.go_back()
    expect(results.first.get_by_role("link").first).to_be_focused()
    page.get_by_role("button", name="Remove from the search").click()
    results.first.get_by_role("link", name="More like this").click()
    expect(page.get_by_text("Like this moment")).to_be_visible()
    expect(results.first).not_to_contain_text("0:07 –")  # noqa: RUF001

    (tmp_path / "cup.jpg").write_bytes(api.get(f"/v1/videos/{video}/frame?time=5").content)
    page.locator("input[type=file]").set_input_files(tmp_path / "cup.jpg")
    expect(page.get_by_text("Like this picture")).to_be_visible()
    page.reload()
    expect(results.first).to_contain_text("0:04 – 0:07")  # noqa: RUF001


def test_a_failed_video_says_why_and_can_be_retried_and_deleted(visit, studio, tmp_path):
    page = visit(studio)
    (tmp_path / "broken.mp4").write_text("not a video")
    page.get_by_role("link", name="Library").click()
    page.locator("input[type=file][multiple]").set_input_files(tmp_path / "broken.mp4")
    page.get_by_role("link", name="Failed").click()
    page.get_by_label("Filter by name").fill("BROKEN")
    row = page.get_by_role("row").filter(has_text="broken.mp4")
    expect(row).to_contain_text("It is not a video")
    with page.expect_response("**/retry") as retried:
        row.get_by_role("button", name="Retry").click()
    assert retried.value.status == 202
    eventually(lambda: studio.get("/v1/coverage").json()["unindexed"] == 0)
    page.reload()
    row.get_by_role("button", name="Delete").click()
    check_usable(page)
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_text("No videos here")).to_be_visible()


def test_a_shared_address_survives_signing_in_and_an_outage_says_what_to_do(visit, api):
    page = visit(api)
    search(page, "a rocket")
    page.get_by_role("button", name="Sign out").click()
    page.get_by_label("Key").fill(api.headers["authorization"].removeprefix("Bearer "))
    check_usable(page)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("list", name="Results")).to_contain_text("0:12")
    assert page.evaluate("document.cookie") == ""
    assert page.faults == []

    page.context.set_offline(True)
    results = search(page, "a cat")
    expect(page.get_by_role("alert")).to_contain_text("Check that GRAB is running")
    page.context.set_offline(False)
    page.get_by_role("button", name="Try again").click()
    expect(results.first).to_contain_text("0:07")
    page.faults.clear()  # the browser logs the request that failed
