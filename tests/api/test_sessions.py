import re
from datetime import timedelta

import httpx
import pytest

from grab_gateway.access import sessions
from grab_shared.errors import NotSignedInError
from tests.conftest import KEY, grab, post, serving


@pytest.fixture
def browser(api):
    with httpx.Client(base_url=api.base_url) as client:
        yield client


def code_in(link):
    return re.search(r"/#/sign-in\?code=(\S+)", link)[1]


def test_serve_prints_a_link_that_works_once_and_never_the_key(tmp_path):
    with (
        serving("--data", tmp_path, GRAB_LOG_FORMAT="json") as (server, address),
        httpx.Client(base_url=address) as browser,
    ):
        printed = server.stderr.readline() + server.stderr.readline()
        reply = browser.post("/session", json={"code": code_in(printed)})
        assert {"httponly", "samesite=strict"} <= set(reply.headers["set-cookie"].lower().split("; "))
        assert browser.get("/v1/videos").status_code == 200
        assert httpx.post(f"{address}/session", json={"code": code_in(printed)}).status_code == 401
        key = (tmp_path / "admin.key").read_text().strip()
        for credentials in ({"key": key}, {"code": code_in(grab("link", "--data", tmp_path).stdout)}):
            assert httpx.post(f"{address}/session", json=credentials).status_code == 200
        server.terminate()
        assert key not in printed + server.stderr.read()


def test_a_cookie_changes_nothing_without_its_token_and_shows_nothing_to_another_site(api, browser):
    token = browser.post("/session", json={"key": KEY}).json()["csrf_token"]
    search = {"url": "/v1/search", "json": {"query": "a cat"}}
    assert (
        browser.post(**search).status_code == browser.post(**search, headers={"X-CSRF-Token": "x"}).status_code == 403
    )
    thumbnail = browser.post(**search, headers={"X-CSRF-Token": token}).json()["items"][0]["thumbnail_url"]
    assert browser.get(thumbnail).headers["cache-control"].startswith("private")
    for site in ("same-site", "cross-site"):
        assert browser.get(thumbnail, headers={"Sec-Fetch-Site": site}).status_code == 401
        assert browser.post("/session", json={"key": KEY}, headers={"Sec-Fetch-Site": site}).status_code == 403

    cookies = dict(browser.cookies)
    assert browser.delete("/session", headers={"X-CSRF-Token": token}).status_code == 204
    assert httpx.get(f"{api.base_url}{thumbnail}", cookies=cookies).status_code == 401


def test_nothing_but_a_code_or_the_key_signs_in(api, browser):
    for credentials in ({}, {"key": "wrong"}, {"code": KEY}, {"key": code_in(post(api, "sign-in-links")["path"])}):
        assert browser.post("/session", json=credentials).status_code == 401
    assert browser.get("/session").json()["csrf_token"] is None
    assert (
        "Secure"
        in browser.post("/session", json={"key": KEY}, headers={"Origin": "https://grab"}).headers["set-cookie"]
    )


def test_time_or_a_new_admin_key_ends_sessions(new_machine, stores, monkeypatch):
    old, new = (new_machine(**stores).backend(key) for key in ("old", "new"))
    admin = old.holder_of("old")
    token, code, began = old.sessions.begin(admin), old.sessions.new_code(admin), sessions.now()

    def refused(attempt, secret):
        with pytest.raises(NotSignedInError):
            attempt(secret)

    refused(new.sessions.owner, token)
    refused(old.sessions.owner, code)
    monkeypatch.setattr(sessions, "now", lambda: began + timedelta(hours=2))
    refused(old.sessions.spend_code, code)
    assert old.sessions.owner(token) == admin
    monkeypatch.setattr(sessions, "now", lambda: began + timedelta(days=31))
    refused(old.sessions.owner, token)
