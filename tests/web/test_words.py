"""Speech and on-screen text, in a real browser. States that take long to reach are put into the server's replies."""

import re
from urllib.parse import parse_qs, urlsplit

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.conftest import added, admin_of, eventually, items
from tests.footage import coloured, write_video
from tests.screen.titles import titled
from tests.web.conftest import check_usable, downloaded
from tests.web.test_journeys import MARKUP, drop, search

CAPTION = "HARBOUR NEWS"
SAID = [
    "Good evening, and welcome.",
    f"{MARKUP} says the mayor",
    "After a long party on the quay, the art of Zoë Müller went on show",
    "مرحبا بكم في الميناء",
    "That is all for tonight.",
]


def write_srt(path, lines):
    """A line for every two seconds."""
    cues = (f"{n + 1}\n00:00:{2 * n:02},000 --> 00:00:{2 * n + 2:02},000\n{line}\n\n" for n, line in enumerate(lines))
    path.write_text("".join(cues))
    return path


@pytest.fixture(scope="module")
def newsroom(tmp_path_factory):
    with admin_of(tmp_path_factory.mktemp("newsroom") / "data", GRAB_LAYERS="visual,speech,text") as client:
        yield client


@pytest.fixture(scope="module")
def bulletin(newsroom, tmp_path_factory):
    """The id of a silent video with subtitles, which opens with a caption."""
    folder, plain = tmp_path_factory.mktemp("bulletin"), Image.new("RGB", (320, 180), "navy")
    pictures = [titled(plain, CAPTION, size=28)] * 15 + [plain] * 35
    video = added(newsroom, write_video(folder / "bulletin.mp4", pictures, rate=5))
    subtitles = write_srt(folder / "bulletin.srt", SAID).read_bytes()
    newsroom.put(f"/v1/videos/{video}/subtitles", files={"file": ("bulletin.srt", subtitles)}).raise_for_status()
    eventually(lambda: set(newsroom.get(f"/v1/videos/{video}").json()["layer_progress"].values()) == {1})
    return video


def amend(page, url, changes):
    """Later changes to `changes` count too."""
    page.route(url, lambda route: route.fulfill(json=route.fetch().json() | changes))


def transcript_of(page):
    transcript = page.get_by_role("region", name="Transcript")
    return transcript, transcript.get_by_role("listitem"), transcript.locator("[aria-current]")


def test_from_words_in_a_search_to_a_moment_marked_by_its_lines(visit, newsroom, bulletin):
    page = visit(newsroom)
    results = search(page, '"art of zoe muller"')
    expect(results.first).to_contain_text("Said")
    assert " ".join(results.first.locator("mark").all_inner_texts()) == "art of Zoë Müller"
    page.get_by_label("Where to look").select_option("On-screen text")
    page.reload()
    expect(page.get_by_text("must be said or shown")).to_be_visible()
    expect(search(page, "harbour").first).to_contain_text(f"On screen {CAPTION}")
    page.get_by_label("Where to look").select_option("Speech")
    expect(search(page, "mayor").first).to_contain_text("onerror=alert(1)> says the mayor")
    check_usable(page)

    results.first.get_by_role("link").first.click()
    transcript, lines, current = transcript_of(page)
    timecode = page.get_by_label("Source timecode")
    expect(lines.locator("p")).to_have_text(SAID)
    assert lines.nth(3).locator("p").evaluate("line => line.matches(':dir(rtl)')")
    lines.nth(2).get_by_text("party").click()
    expect(timecode).to_have_value("00:00:04:00")
    lines.nth(2).get_by_role("button", name="In at this line").click()
    lines.nth(2).get_by_role("button", name="0:04").focus()
    page.keyboard.press("ArrowDown")
    expect(lines.nth(3).get_by_role("button", name="0:06")).to_be_focused()
    for key in ("Enter", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(timecode).to_have_value("00:00:06:00")
    expect(page).to_have_url(re.compile("in=4&out=8"))
    page.keyboard.press("l")  # with the focus still in the transcript
    expect(current).to_contain_text(SAID[4])
    page.keyboard.press("k")
    check_usable(page)

    transcript.get_by_role("searchbox").fill("ZOE mu")
    expect(lines.locator("mark")).to_have_text(["Zoë Mü"])
    page.keyboard.press("Enter")
    expect(timecode).to_have_value("00:00:04:00")
    transcript.get_by_role("searchbox").fill("")
    vtt = downloaded(page, transcript.get_by_role("button", name="Download as WebVTT"))
    assert (vtt.suggested_filename, SAID[4] in vtt.path().read_text()) == ("bulletin.vtt", True)
    transcript.get_by_role("button", name="On screen").click()
    expect(lines.locator("p")).to_have_text([CAPTION])
    assert page.locator("img[src=x]").count() == 0


def test_a_days_transcript_follows_the_playhead_until_it_is_scrolled_away(visit, newsroom, bulletin):
    page, total = visit(newsroom), 30_000

    def one_page(route):
        first = int(parse_qs(urlsplit(route.request.url).query).get("cursor", [0])[0])
        some = [{"start": n / 3000, "end": (n + 1) / 3000, "text": f"Line {n}."} for n in range(first, first + 10_000)]
        route.fulfill(json={"items": some, "next_cursor": str(first + 10_000) if first + 10_000 < total else None})

    page.route("**/transcript?*", one_page)
    page.goto(f"{newsroom.base_url}/#/moment?video={bulletin}")
    transcript, lines, current = transcript_of(page)
    expect(current).to_be_in_viewport()
    page.keyboard.press("End")
    expect(current).to_contain_text(re.compile(r"Line 29\d{3}"))
    expect(current).to_be_in_viewport()
    assert lines.count() < 400

    current.hover()
    page.mouse.wheel(0, -20_000)
    back = transcript.get_by_role("button", name="Back to the playhead")
    expect(back).to_be_visible()
    page.keyboard.press("Home")
    expect(current).to_contain_text(re.compile(r"Line \d{3}\."))
    expect(current).not_to_be_in_viewport()
    back.click()
    expect(current).to_be_in_viewport()
    expect(back).to_be_hidden()
    transcript.get_by_role("searchbox").fill("line 12345")
    expect(lines).to_have_count(1)


def test_a_transcript_that_is_not_there_says_why_and_arrives_by_itself(visit, newsroom, bulletin):
    page = visit(newsroom)
    state = {"layers": {"visual": "ready", "speech": "failed"}, "layer_errors": {"speech": "No model."}}
    amend(page, f"**/v1/videos/{bulletin}", state)
    page.goto(f"{newsroom.base_url}/#/moment?video={bulletin}")
    transcript, lines, _ = transcript_of(page)
    expect(transcript).to_contain_text("No model.")
    transcript.get_by_role("button", name="On screen").click()
    expect(transcript).to_contain_text("is turned off")
    transcript.get_by_role("button", name="Said").click()
    state |= {"layers": {"visual": "ready", "speech": "indexing"}, "layer_progress": {"speech": 0.4}}
    transcript.get_by_role("button", name="Retry").click()
    expect(transcript).to_contain_text("40%")
    state.clear()
    expect(lines).to_have_count(len(SAID))


def test_only_a_person_turns_evidence_or_a_proposal_into_the_answer(visit, newsroom, bulletin):
    page = visit(newsroom)
    page.goto(f"{newsroom.base_url}/#/moment?video={bulletin}&in=6&out=9")
    ask, answer = page.get_by_role("button", name="Look for the answer"), page.get_by_role("textbox", name="Answer")
    evidence = page.get_by_role("region", name="Evidence")
    expect(ask).to_be_disabled()
    page.get_by_role("textbox", name="Question").fill("What is written at the start of this video?")
    ask.click()
    caption = evidence.get_by_role("listitem").filter(has_text=CAPTION)
    caption.get_by_role("button", name=CAPTION).click()
    expect(page.get_by_label("Source timecode")).to_have_value(re.compile("00:00:0[012]"))
    expect(evidence.get_by_role("group")).to_have_count(0)
    expect(answer).to_have_value("")
    caption.get_by_role("button", name="Use as the answer").click()
    expect(answer).to_have_value(CAPTION)

    amend(page, "**/v1/answer", {"answer": {"text": MARKUP, "cites": [0], "basis": "cited", "model": "a-model"}})
    ask.click()
    proposal = evidence.get_by_role("group", name="Proposed answer")
    expect(proposal.get_by_role("button", name="On screen")).to_be_visible()
    expect(answer).to_have_value(CAPTION)
    check_usable(page)
    proposal.get_by_role("button", name="Accept").click()
    expect(answer).to_have_value(MARKUP)
    assert items(newsroom, "collections") == []
    page.get_by_role("textbox", name="Question").fill("Who is speaking?")
    expect(evidence).to_be_hidden()


def test_subtitles_go_with_a_dropped_video_and_can_be_changed(visit, newsroom, tmp_path):
    page = visit(newsroom)
    english, german = write_srt(tmp_path / "Talk.en.srt", ["Hello"]), write_srt(tmp_path / "talk.de.srt", ["Hallo"])
    with page.expect_response("**/subtitles") as sent:
        drop(page, german, coloured(tmp_path / "talk.mp4", "teal"), english)
    video = sent.value.json()["id"]
    row = page.get_by_role("row").filter(has_text="talk.mp4")
    expect(row).to_contain_text("Speech: ready")
    expect(row).to_contain_text("On-screen text: ready")

    def said():
        return [line["text"] for line in newsroom.get(f"/v1/videos/{video}/transcript").json().get("items", [])]

    eventually(lambda: said() == ["Hello"])
    row.get_by_role("button", name="Change subtitles").click()
    page.get_by_label("Subtitle file").set_input_files(german)
    check_usable(page)
    page.get_by_role("button", name="Save").click()
    eventually(lambda: said() == ["Hallo"])

    failed = newsroom.get(f"/v1/videos/{video}").json()
    failed |= {"layers": failed["layers"] | {"text": "failed"}, "layer_errors": {"text": "No model."}}
    amend(page, "**/v1/videos?*", {"items": [failed]})
    page.reload()
    expect(row).to_contain_text("On-screen text: No model.")
    with page.expect_response("**/retry"):
        row.get_by_role("button", name="Retry").click()
    row.get_by_role("link", name="talk.mp4").click()
    page.get_by_role("button", name="On screen").click()
    expect(page.get_by_text("No text was found on screen")).to_be_visible()
