"""Questions about one video, with the real OCR, Whisper and encoder."""

from base64 import b64decode
from contextlib import ExitStack
from io import BytesIO

import pytest
from fastapi.testclient import TestClient
from PIL import Image

from grab_cli.wiring import Wiring
from grab_gateway.app import create_app
from grab_shared.settings import Settings
from tests.answers.film import CAT, QUERY, QUOTATION, write_film
from tests.conftest import KEY, grab, holding, index, items, post
from tests.footage import coloured

LAYERS = ("visual", "speech", "text")


def machine_at(data, encoder, **settings):
    machine = Wiring(Settings(data=data, layers=LAYERS, **settings))
    machine.encoders = lambda _: encoder
    return machine


@pytest.fixture(scope="module")
def film(tmp_path_factory, encoder):
    path = write_film(tmp_path_factory.mktemp("film") / "film.mkv")
    machine = machine_at(path.with_name("data"), encoder)
    assert set(index(machine, path)["film.mkv"].layers.values()) == {"ready"}
    machine.database.reader.dispose()
    return path


@pytest.fixture
def gateway(film, encoder):
    with ExitStack() as stack:

        def make(**settings):
            machine = machine_at(film.with_name("data"), encoder, **settings)
            stack.callback(machine.database.reader.dispose)
            app = create_app(machine.backend(KEY))
            return stack.enter_context(TestClient(app, headers={"Authorization": f"Bearer {KEY}"}))

        yield make


def pictures_in(request):
    urls = [part["image_url"]["url"] for part in request["messages"][1]["content"] if "image_url" in part]
    return [Image.open(BytesIO(b64decode(url.partition(",")[2]))) for url in urls]


def test_the_quotation_at_the_start_is_the_first_evidence(gateway):
    site = gateway()
    reply = post(site, "answer", query=QUERY)
    assert reply["question"] == "Which writer is quoted at the start of this video?"
    assert (reply["moment"]["start"], reply["moment"]["end"]) == pytest.approx(CAT, abs=1)
    first = reply["evidence"][0]
    assert first["layer"] == "text"
    assert first["text"].replace("-", "").split() == QUOTATION.replace("-", "").split()
    assert first["start"] < first["time"] < first["end"] <= 4.5
    assert {each["layer"] for each in reply["evidence"]} == set(LAYERS)
    assert all(site.get(each["frame_url"]).headers["content-type"] == "image/jpeg" for each in reply["evidence"])
    assert (reply["answer"], reply["answer_error"], reply["unread"]) == (None, None, [])


def test_other_questions_about_a_moment_that_is_given(gateway):
    site = gateway()
    moment = {"video_id": items(site, "videos")[0]["id"], "start": CAT[0], "end": CAT[1]}
    expected = {
        "What is her name?": "Chelsea",
        "When is the launch?": "Tuesday",
        "How much does an espresso cost?": "3 euros",
        "What is written just before?": "3 euros",
        "What is the caption at 0:14?": "Florida",
        "What is said at the start?": "Welcome",
        "What is the last thing said?": "Tuesday",
        "Which channel is this?": "HARBOUR",
        "Who is the author of the quotation?": "Balzac",
    }
    for question, words in expected.items():
        reply = post(site, "answer", question=question, moment=moment)
        assert words in (reply["evidence"][0]["text"] or ""), question
        assert (reply["moment"], reply["video_id"]) == (None, moment["video_id"])
    first = post(site, "answer", question="What colour is the cat?", moment=moment)["evidence"][0]
    assert (first["layer"], first["text"]) == ("visual", None)
    assert CAT[0] <= first["time"] < CAT[1]


def test_any_span_of_the_video_can_be_asked_about(gateway):
    site = gateway()
    video = items(site, "videos")[0]["id"]
    for start, end in ((0, 0.001), (15.9, 1e9)):
        for question in ("a\0b", "before", "after", "last 0 seconds"):
            moment = {"video_id": video, "start": start, "end": end}
            assert post(site, "answer", question=question, moment=moment)["evidence"]
    past = {"video_id": video, "start": 20, "end": 21}
    for body in ({}, {"moment": past}, {"question": "Who?", "moment": past}):
        assert site.post("/v1/answer", json=body).status_code == 422


def test_a_phrase_in_quotes_must_be_there_and_nothing_is_sent_without_a_moment(gateway, endpoint):
    site = gateway(answer_url=endpoint.url, answer_model="a-model")
    found = post(site, "answer", query='"filmed in Florida"', question="What is said?", propose=False)
    assert "Tuesday" in found["evidence"][0]["text"]
    reply = post(site, "answer", query='Somebody says "purple submarine". Who is it?')
    assert (reply["moment"], reply["video_id"], reply["evidence"], endpoint.requests) == (None, None, [], [])


def test_a_moment_in_another_library_does_not_exist(gateway):
    site = gateway()
    outsider = holding(site, "viewer", post(site, "libraries", name="Other")["id"])
    body = {"question": "Who?", "moment": {"video_id": items(site, "videos")[0]["id"], "start": 0, "end": 1}}
    assert outsider.post("/v1/answer", json=body).status_code == 404
    assert post(outsider, "answer", query=QUERY)["evidence"] == []


def test_a_model_proposes_an_answer_and_the_sending_is_audited(gateway, endpoint):
    site = gateway(answer_url=endpoint.url, answer_model="a-model")
    reply = post(site, "answer", query=QUERY)
    assert reply["answer"] == {"text": "Balzac", "cites": [0], "basis": "cited", "model": "a-model"}
    ((_, _, request),) = endpoint.requests
    assert "unerring judge" in request["messages"][1]["content"][0]["text"]
    assert {picture.size for picture in pictures_in(request)} == {(640, 360)}
    assert ("video.sent_to_model", f"{reply['video_id']} a-model") in [
        (entry["action"], entry["target"]) for entry in items(site, "audit")
    ]

    endpoint.reply = lambda _: (500, [])
    failed = post(site, "answer", query=QUERY)
    assert (failed["answer"], failed["evidence"]) == (None, reply["evidence"])
    assert "500" in failed["answer_error"]


def test_thumbnails_are_sent_when_the_file_has_gone(gateway, endpoint, film):
    away = film.rename(film.with_name("away"))
    try:
        assert post(gateway(answer_url=endpoint.url, answer_model="a-model"), "answer", query=QUERY)["answer"]
    finally:
        away.rename(film)
    assert 0 < max(picture.width for picture in pictures_in(endpoint.requests[0][2])) < 640


def test_words_far_from_the_moment_are_fetched_and_unread_layers_named(new_site, stores, folder, monkeypatch):
    monkeypatch.setattr("grab_gateway.answers.passages.NEAREST", 1)
    site = new_site(**stores, layers=("visual", "speech"))
    site.machine.adopt_layers()
    cues = "00:00:00,000 --> 00:00:00,400\nGood morning\n\n00:00:00,800 --> 00:00:01,100\nTickets are 12 euros\n"
    (folder / "red.srt").write_text(cues)
    moment = {
        "video_id": index(site.machine, coloured(folder / "red.mp4", "red"))["red.mp4"].id,
        "start": 0,
        "end": 0.4,
    }
    reply = post(site, "answer", question="How much is a ticket?", moment=moment)
    assert (reply["evidence"][0]["text"], reply["unread"]) == ("Tickets are 12 euros", ["text"])


def test_grab_ask(film, endpoint):
    model = {"GRAB_ANSWER_URL": endpoint.url, "GRAB_ANSWER_MODEL": "a-model", "GRAB_LAYERS": ",".join(LAYERS)}
    done = grab("ask", QUERY, "--video", "film.mkv", "--data", film.with_name("data"), **model)
    assert done.returncode == 0, done.stderr
    assert "Proposed answer: Balzac (by a-model, citing 1)" in done.stdout
    assert "shown: Our conscience" in done.stdout
