"""Searching words, through the API and on both databases. Subtitles are the quick way to have some."""

import pytest
from PIL import Image
from sqlmodel import func, select

from grab_shared.subtitles import parse_subtitles, to_webvtt
from grab_shared.tables import ExcerptRow, PassageRow
from grab_shared.vocabulary import Passage
from tests.conftest import holding, index, items, post
from tests.footage import shots, write_video

NEWS = [
    Passage(2, 5, "Good evening from São Paulo."),
    Passage(38, 40, "The harbour bridge"),
    Passage(40, 43, "will close <b>tonight</b> & reopen."),
    Passage(70, 72, "今天东京下雨"),
    Passage(100, 103, "Minister Okonkwo thanked the volunteers."),
]


def subtitled(path, pictures, passages):
    path.with_suffix(".vtt").write_text("".join(to_webvtt(passages)))
    return write_video(path, pictures, rate=1)


def plain(colour, seconds):
    return [Image.new("RGB", (160, 96), colour)] * seconds


def found(site, query, **options):
    return [
        (each["video_name"], each["start"], each["end"])
        for each in post(site, "search", query=query, **options)["items"]
    ]


@pytest.fixture
def newsroom(new_site, folder):
    def make(**settings):
        site = new_site(layers=("speech",), **settings)
        site.machine.adopt_layers()
        subtitled(folder / "news.mp4", plain("navy", 120), NEWS)
        subtitled(folder / "cat.mp4", [next(shots(1, first=2))] * 8, [Passage(1, 3, "Good evening, everyone.")])
        site.videos = index(site.machine, folder)
        return site

    return make


def test_each_database_finds_the_same_words(newsroom, stores):
    site = newsroom(**stores)
    for query, span in {
        "SAO PAULO": (2, 5),
        "harbour bridge will close": (38, 43),
        "东京": (70, 72),
        "Okonkwa": (100, 103),
        "thanked the volunters": (100, 103),
        '"harbour bridge" "reopen"': (38, 43),
    }.items():
        assert found(site, query, layers=["speech"])[0] == ("news.mp4", *span), query
    assert found(site, "the harbour bridge will close")[0] == ("news.mp4", 38, 43)
    for syntax in ("a AND OR NOT NEAR(b c) *", "x & !y | (z:* ' \\", "; -- % _", "nul\0", "·", "ﷺ ½ ① ǅ"):
        assert found(site, syntax, layers=["speech"]) == []

    news = site.videos["news.mp4"].id
    assert found(site, '"good evening"', video_ids=[news]) == [("news.mp4", 2, 5)]
    assert found(site, '"good evening"', filter={"max_duration": 10}) == [("cat.mp4", 1, 3)]
    outsider = holding(site, "admin", post(site, "libraries", name="Sport")["id"])
    assert found(outsider, '"good evening"') == []
    site.delete(f"/v1/videos/{news}")
    assert found(site, '"good evening"') == [("cat.mp4", 1, 3)]
    for video in site.videos.values():
        site.delete(f"/v1/videos/{video.id}?purge=true")
    with site.machine.database.read() as session:
        assert [session.exec(select(func.count()).select_from(table)).one() for table in (PassageRow, ExcerptRow)] == [
            0,
            0,
        ]


def test_one_search_says_why_and_obeys_quotes_and_layers(newsroom):
    site = newsroom()
    best = post(site, "search", query="minister okonkwo")["items"][0]
    assert best["confident"]
    assert best["why"] == [
        {"layer": "speech", "start": 100, "end": 103, "text": NEWS[-1].text, "matched": ["Minister Okonkwo"]}
    ]
    cat = post(site, "search", query="a cat")["items"][0]
    assert (cat["video_name"], [reason["layer"] for reason in cat["why"]]) == ("cat.mp4", ["visual"])

    assert found(site, 'a cat "good evening"') == [("cat.mp4", 1, 3), ("news.mp4", 2, 5)]
    assert found(site, 'a cat "good morning"') == found(site, '"evening good"') == []
    assert found(site, 'a cat "good morning"', layers=["visual"])[0][0] == "cat.mp4"
    assert found(site, '"sao paulo"', min_seconds=10) == [("news.mp4", 0, 10)]
    assert found(site, '"sao paulo"', wrong=[{"video_id": best["video_id"], "start": 0, "end": 4}]) == []
    unread = post(site, "search", query="sao paulo", layers=["text"])
    assert (unread["items"], unread["coverage"]["unindexed"]) == ([], 2)
    assert site.post("/v1/search", json={"like": cat, "layers": ["speech"]}).status_code == 422

    first = post(site, "search", query='"good evening"', limit=1)
    second = post(site, "search", query='"good evening"', limit=1, cursor=first["next_cursor"])
    assert {page["items"][0]["video_name"] for page in (first, second)} == {"cat.mp4", "news.mp4"}
    assert second["next_cursor"] is None

    path = f"videos/{best['video_id']}/transcript"
    page = site.get(f"/v1/{path}?limit=3").json()
    lines = page["items"] + items(site, path, cursor=page["next_cursor"])
    assert [Passage(**line) for line in lines] == parse_subtitles(site.get(f"/v1/{path}.vtt").content) == NEWS
    assert "GRAB_LAYERS" in site.get(f"/v1/{path}?layer=text").json()["detail"]
