from datetime import timedelta

import pytest
from fastapi.testclient import TestClient
from sqlmodel import select

from grab_gateway.access import directory, rate, signing
from grab_gateway.app import create_app
from grab_shared.tables import KeyRow, now
from tests.conftest import KEY, added, grab, holding, items, post
from tests.footage import coloured


def later(monkeypatch, module, **delta):
    monkeypatch.setattr(module, "now", lambda: now() + timedelta(**delta))


def test_a_key_is_shown_once_expires_and_takes_its_sessions_with_it(new_site, monkeypatch):
    site = new_site()
    client = holding(site, "viewer", "default", expires_at=(now() + timedelta(days=1)).isoformat())
    with site.machine.database.read() as session:
        assert client.key["key"] not in session.exec(select(KeyRow)).one().model_dump_json() + site.get("/v1/keys").text
    browser = TestClient(site.app)
    browser.post("/session", json={"code": post(client, "sign-in-links")["path"].partition("=")[2]}).raise_for_status()
    assert browser.get("/v1/me").json()["libraries"][0]["role"] == "viewer"
    later(monkeypatch, directory, days=2)
    assert "expired" in client.get("/v1/me").json()["detail"] == browser.get("/v1/me").json()["detail"]


def test_a_key_makes_none_with_more_than_it_has(new_site):
    site, soon = new_site(), (now() + timedelta(hours=1)).isoformat()
    maker = holding(site, "admin", "default", expires_at=soon, requests_per_minute=100, max_upload_size=5)
    made = post(maker, "keys", role="admin", library_ids=["default"], requests_per_minute=999)
    assert [made[name] for name in ("expires_at", "requests_per_minute", "max_upload_size")] == [
        maker.key["expires_at"],
        100,
        5,
    ]


def test_replicas_share_a_keys_rate_and_its_size_limit_holds(new_site, stores, monkeypatch):
    site = new_site(**stores)
    first = holding(site, "editor", "default", requests_per_minute=6, max_upload_size=1000)
    second = TestClient(create_app(site.machine.backend(KEY)), headers=first.headers)
    assert first.post("/v1/videos", files={"file": ("a.mp4", bytes(2000))}).status_code == 413
    assert first.post("/v1/uploads", headers={"Tus-Resumable": "1.0.0", "Upload-Length": "1001"}).status_code == 413
    replies = [client.get("/v1/me") for client in (first, second) * 3]
    assert [reply.status_code for reply in replies] == [200] * 4 + [429] * 2
    assert 1 <= int(replies[-1].headers["retry-after"]) <= 60
    assert site.get("/v1/me").status_code == 200
    later(monkeypatch, rate, seconds=61)
    assert second.get("/v1/me").status_code == 200


def test_a_signed_url_shows_one_thing_for_a_while(new_site, folder, monkeypatch):
    site = new_site()
    video, other = (added(site, coloured(folder / f"{colour}.mp4", colour)) for colour in ("red", "blue"))
    signer, anyone = holding(site, "viewer", "default"), TestClient(site.app)
    wanted = [{"video_id": video, "time": 0.5}, {"video_id": video, "start": 0, "end": 0.4}]
    thumbnail, clip = (each["url"] for each in post(signer, "signed-urls", items=wanted, expires_in=60)["items"])
    assert [anyone.get(url).headers["content-type"] for url in (thumbnail, clip)] == ["image/jpeg", "video/mp4"]
    query = thumbnail.partition("?")[2]
    for url in (
        clip.replace("end=0.4", "end=1"),
        f"{clip}&end=1",
        thumbnail.replace(video, other),
        f"/v1/videos?{query}",
    ):
        assert anyone.get(url).status_code == 401
    assert anyone.delete(thumbnail).status_code == 401
    with monkeypatch.context() as patch:
        later(patch, signing, seconds=62)
        assert "expired" in anyone.get(thumbnail).json()["detail"]
    site.delete(f"/v1/keys/{signer.key['id']}")
    assert anyone.get(thumbnail).status_code == 401


@pytest.mark.parametrize("origins", [[], ["https://assets.example/"]])
def test_other_sites_are_let_in_only_if_listed_and_never_with_cookies(new_site, origins):
    site = new_site(cors_origins=origins)
    for origin in ("https://assets.example", "https://else.example"):
        reply = site.options("/v1/search", headers={"Origin": origin, "Access-Control-Request-Method": "POST"})
        assert (reply.headers.get("access-control-allow-origin") == origin) == (f"{origin}/" in origins)
        assert "access-control-allow-credentials" not in reply.headers


def test_the_audit_log_has_who_did_what(new_site, stores, folder):
    site = new_site(**stores)
    editor = holding(site, "editor", "default", name="Desk")
    video = added(editor, coloured(folder / "a.mp4", "red"))
    TestClient(site.app).post("/session", json={"key": editor.key["key"]}).raise_for_status()
    for path in ("clip?start=0&end=1", "proxy/0.ts", "proxy/0.ts"):
        editor.get(f"/v1/videos/{video}/{path}").raise_for_status()
    editor.post("/v1/exports", json={"format": "edl", "moments": [{"video_id": video, "start": 0, "end": 1}]})
    editor.delete(f"/v1/videos/{video}?purge=true")
    site.delete(f"/v1/keys/{editor.key['id']}")
    deeds = ["signed_in", "video.downloaded", "video.played", "video.exported", "video.deleted", "video.purged"]
    assert [(each["action"], each["principal_name"]) for each in reversed(items(site, "audit"))] == [
        ("key.created", "Admin"),
        *((deed, "Desk") for deed in deeds),
        ("key.revoked", "Admin"),
    ]


def test_the_commands_manage_libraries_keys_and_sources(tmp_path, folder):
    def run(*arguments):
        done = grab(*arguments, "--data", tmp_path / "data", GRAB_SOURCE_ROOTS=str(folder))
        return (done.stdout + done.stderr).strip()

    (folder / "a.mp4").touch()
    assert run("library", "create", "News", "--id", "news") == "news"
    assert run("key", "create", "Desk", "--role", "editor", "--library", "news", "--days", "7").startswith("grab_")
    run("key", "revoke", run("key", "list").splitlines()[1].split()[0])
    assert "Name a library" in run("index", folder)
    assert "New: 1 file" in run("source", "add", folder, "--library", "news", "--dry-run")
    run("source", "pause", run("source", "add", folder, "--library", "news"))
    assert "yes" in run("source", "list")
    assert [line.split()[2] for line in run("audit").splitlines()[1:3]] == ["source.added", "key.revoked"]
