import re

import httpx
import pytest

from tests.conftest import finished
from tests.footage import from_jpeg, number_in, numbered, shots, write_video


@pytest.fixture
def upload(api):
    """Uploads bytes and waits for the outcome. The videos are removed afterwards."""
    ids = []

    def send(name, content, **fields):
        reply = api.post("/v1/videos", files={"file": (name, content)}, data=fields)
        assert reply.status_code == 202
        ids.append(reply.json()["id"])
        return finished(api, ids[-1])

    yield send
    for video_id in ids:
        api.delete(f"/v1/videos/{video_id}?purge=true")


def pages(api, path, limit):
    page = api.get(path, params={"limit": limit}).json()
    yield page["items"]
    while page["next_cursor"]:
        page = api.get(path, params={"limit": limit, "cursor": page["next_cursor"]}).json()
        yield page["items"]


def test_from_upload_to_deletion(api, upload, tmp_path, sample_data):
    video = upload("../<b>é 1.mp4", write_video(tmp_path / "a.mp4", shots(30, 45, 25)).read_bytes())
    assert (video["name"], video["status"], video["layers"]) == ("<b>é 1.mp4", "ready", {"visual": "ready"})
    assert (video["duration"], video["width"], video["height"], video["error"]) == (4, 320, 180, None)
    path = f"/v1/videos/{video['id']}"
    assert list(pages(api, f"{path}/shots", 2)) == [
        [{"start": 0, "end": 1.2}, {"start": 1.2, "end": 3}],
        [{"start": 3, "end": 4}],
    ]
    keyframes = [keyframe for page in pages(api, f"{path}/keyframes", 1) for keyframe in page]
    assert keyframes == api.get(f"{path}/keyframes").json()["items"]
    assert len({api.get(keyframe["thumbnail_url"]).content for keyframe in keyframes}) == len(keyframes) >= 3

    def found():
        moments = api.post("/v1/search", json={"query": "a cat"}).json()["items"]
        return video["id"] in {moment["video_id"] for moment in moments}

    assert found()
    assert api.delete(path).status_code == 204
    assert not found()
    assert api.get(path).status_code == api.get(keyframes[0]["thumbnail_url"]).status_code == 404
    assert api.post(f"{path}/restore").status_code == 200
    assert found()
    assert api.delete(f"{path}?purge=true").status_code == 204
    assert api.post(f"{path}/restore").status_code == 404
    assert list((sample_data / "files/uploads").iterdir()) == []


def test_thumbnails_and_frames_show_the_picture_at_their_time(api, upload, tmp_path):
    path = "/v1/videos/" + upload("n.ts", write_video(tmp_path / "n.ts", numbered(200)).read_bytes())["id"]
    keyframes = api.get(f"{path}/keyframes").json()["items"]
    assert len(keyframes) > 1
    for keyframe in keyframes:
        thumbnail, frame = api.get(keyframe["thumbnail_url"]), api.get(f"{path}/frame?time={keyframe['time']}")
        shown = {number_in(from_jpeg(reply.content)) for reply in (thumbnail, frame)}
        assert shown == {round(keyframe["time"] * 25)}
    assert [api.get(f"{path}/frame?time={time}").status_code for time in (8, 8.1, "nan")] == [200, 422, 422]


def test_a_failed_upload_says_why_and_can_be_replaced(api, upload, tmp_path):
    failed = upload("a.mp4", b"junk", origin="mam:17")
    assert failed["status"] == "failed"
    refusal = api.get(f"/v1/videos/{failed['id']}/shots")
    assert refusal.status_code == 409
    assert "not a video" in refusal.json()["detail"]
    mended = upload("b.mp4", write_video(tmp_path / "b.mp4", shots(25)).read_bytes(), origin="mam:17")
    assert (mended["id"], mended["name"], mended["status"]) == (failed["id"], "b.mp4", "ready")


def test_videos_are_paged_oldest_first(api):
    names = [[video["name"] for video in page] for page in pages(api, "/v1/videos", 1)]
    assert names == [["big-buck-bunny.mp4"], ["photographs.mp4"]]


@pytest.mark.parametrize("authorization", [None, "Bearer wrong", "Basic a-key-for-tests", "Bearer"])
def test_every_v1_route_needs_the_key(api, authorization):
    paths = api.get("/openapi.json").json()["paths"]
    routes = [(method, path) for path in paths for method in paths[path] if path.startswith("/v1")]
    assert len(routes) >= 11
    with httpx.Client(base_url=api.base_url, headers={"Authorization": authorization} if authorization else {}) as anon:
        for method, path in routes:
            reply = anon.request(method, re.sub(r"{.*?}", "0", path), content=b"{ not even JSON")
            assert (reply.status_code, reply.headers["www-authenticate"]) == (401, "Bearer")
            assert paths[path][method]["security"] == [{"Key": []}]


def test_health_metrics_and_docs_need_no_key_and_nothing_from_outside(api):
    api.get("/v1/videos/x")
    with httpx.Client(base_url=api.base_url, follow_redirects=True) as anon:
        assert anon.get("/healthz").status_code == anon.get("/readyz").status_code == 200
        assert 'route="/v1/videos/{video_id}",status="404"' in anon.get("/metrics").text
        for page in ("/", "/docs"):
            assets = re.findall(r'(?:src=|href=|": )"(\S*?\.\w+)"', anon.get(page).text)
            assert assets
            assert all(asset.startswith("/") and anon.get(asset).is_success for asset in assets)


@pytest.mark.parametrize(
    ("path", "request_", "status"),
    [
        ("/v1/videos", {"files": {"file": ("a.mp4", bytes(2_100_000))}}, 413),
        ("/v1/search", {"content": iter([b" " * 600_000] * 2)}, 413),
        ("/v1/videos", {"files": {"file": ("a.mp4", b"x")}, "data": {"library_id": "absent"}}, 404),
        ("/v1/videos", {"json": {}}, 422),
        ("/v1/search", {"content": b'{"query": "\\ud800"}', "headers": {"content-type": "application/json"}}, 422),
        ("/v1/search", {"content": b"{", "headers": {"content-type": "application/json"}}, 422),
        ("/v1/absent", {}, 404),
    ],
)
def test_errors_are_problems(api, path, request_, status):
    reply = api.post(path, **request_)
    assert (reply.status_code, reply.headers["content-type"]) == (status, "application/problem+json")
    assert reply.json()["status"] == status
