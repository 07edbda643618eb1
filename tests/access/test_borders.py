"""Nothing crosses a library's border. Every route is taken from the OpenAPI document, so a new one is tried too."""

import re
from base64 import b64encode

import pytest
from fastapi import APIRouter, Depends

from grab_gateway.access.rules import enforce
from grab_shared.vocabulary import Role
from tests.conftest import added, holding, items, post
from tests.footage import coloured, shots, write_video

SECRET = "embargoed"
TUS = {"Tus-Resumable": "1.0.0", "Upload-Length": "9", "Upload-Offset": "0"}
# What names nothing of any library's, and so succeeds for anyone. The replies must still tell nothing.
OPEN_TO_ANY_ADMIN = {
    "create_collection", "create_sign_in_link", "get_coverage", "get_me", "list_audit_entries", "list_changes",
    "list_collections", "list_keys", "list_libraries", "list_sources", "list_videos", "list_webhooks",
    "search_by_picture",
}  # fmt: skip


@pytest.fixture
def site(new_site, stores, folder):
    site = new_site(**stores, source_roots=[str(folder)], webhook_networks=["127.0.0.0/8"])
    for name in (SECRET, "other"):
        post(site, "libraries", name=name, id=name)
    return site


def requests_for_the_secret(site, folder):
    """By operation id: a request that would succeed for the library's own admin."""
    own = holding(site, "admin", SECRET)
    video = added(own, coloured(folder / f"{SECRET}.mp4", "red"), data={"external_id": SECRET})
    mark = {"video_id": video, "start": 0, "end": 1}
    collection = post(own, "collections", name=SECRET)["id"]
    own.patch(f"/v1/collections/{collection}", json={"shared_with": SECRET}).raise_for_status()
    described = ",".join(f"{name} {b64encode(SECRET.encode()).decode()}" for name in ("filename", "library_id"))
    hook = {"url": f"http://127.0.0.1:9/{SECRET}", "library_ids": [SECRET]}  # no video follows, so it is never called
    source = {"location": str(folder), "library_id": SECRET, "paused": True}
    ids = {
        "video_id": video,
        "number": 0,
        "library_id": SECRET,
        "key_id": own.key["id"],
        "collection_id": collection,
        "moment_id": post(own, f"collections/{collection}/moments", **mark)["id"],
        "upload_id": own.post("/v1/uploads", headers=TUS | {"Upload-Metadata": described}).headers["location"][12:],
        "source_id": post(site, "sources", **source)["id"],
        "webhook_id": post(own, "webhooks", **hook)["id"],
    }
    bodies = {
        "search_moments|search_keyframes|answer_question": {"query": "red", "video_ids": [video]},
        "localize_moment": {"query": "red", "video_id": video, "pivot": 0},
        "get_relevance": {"query": "red", "video_id": video},
        "save_moment": mark,
        "export_moments": {"format": "csv", "moments": [mark]},
        "sign_urls": {"items": [mark]},
        "create_key": {"role": "viewer", "library_ids": [SECRET]},
        "add_webhook": hook,
        "add_source|try_source": source,
        "register_file": {"path": f"{SECRET}.mp4"},
        "create_collection|create_library|rename_library": {"name": "a"},
    }
    picture = own.get(f"/v1/videos/{video}/frame?time=0").content
    for path, operations in site.get("/openapi.json").json()["paths"].items():
        for method, operation in operations.items():
            if path.startswith("/v1"):
                name = operation["operationId"]
                request = {"method": method, "url": path.format(**ids), "params": {"time": 0, "start": 0, "end": 1}}
                request["headers"] = TUS | {"Upload-Metadata": described}
                if name in ("upload_video", "search_by_picture"):
                    request |= {"files": {"file": ("a.mp4", picture)}, "data": {"library_id": SECRET}}
                elif name == "put_subtitles":
                    request["files"] = {"file": ("a.srt", b"00:00:00,000 --> 00:00:01,000\nHello")}
                elif method in ("post", "patch"):
                    request["json"] = next((body for names, body in bodies.items() if re.fullmatch(names, name)), {})
                yield name, operation.get("x-role"), request, ids


def test_every_route_refuses_those_whom_it_should(site, folder):
    revoked, outsider, nobody = holding(site, "admin", SECRET), holding(site, "admin", "other"), holding(site, "admin")
    site.delete(f"/v1/keys/{revoked.key['id']}").raise_for_status()
    insiders = {role: holding(site, role, SECRET) for role in Role}
    routes = list(requests_for_the_secret(site, folder))
    assert len(routes) > 55

    for name, rule, request, ids in routes:
        assert rule in (*Role, "operator"), f"{name} has no access rule"
        assert (
            request["method"] == "get" or rule != "viewer" or not re.search("video|key$|source|webhook|library", name)
        )
        assert site.request(**request | {"headers": {"Authorization": ""}}).status_code == 401, name
        assert revoked.request(**request).status_code == 401, name
        for role, insider in insiders.items():
            if rule == "operator" or role.rank < Role(rule).rank:
                assert insider.request(**request).status_code == 403, (name, role)
        for stranger in (outsider, nobody):
            reply = stranger.request(**request)
            if name not in OPEN_TO_ANY_ADMIN or (stranger is nobody and not reply.is_success):
                assert reply.status_code in ((403, 404) if rule == "operator" or stranger is nobody else (404,)), name
            else:
                assert reply.is_success, name
                assert not [each for each in ids.values() if each and each in reply.text], name
    assert outsider.get("/v1/coverage").json() == {"videos": 0, "unindexed": 0, "failed": 0}


def test_a_route_without_a_rule_is_closed_even_to_the_admin(new_site):
    site, router = new_site(), APIRouter()
    router.get("/v1/forgotten")(lambda: "open")
    site.app.include_router(router, dependencies=[Depends(enforce)])
    assert site.get("/v1/forgotten").status_code == 403


def test_a_small_library_gets_its_results_and_no_hint_of_a_duplicate(new_site, folder):
    site = new_site(superglobal_candidates=1)
    post(site, "libraries", name="Small", id="small")
    big, small = holding(site, "editor", "default"), holding(site, "editor", "small")
    added(big, write_video(folder / "cats.mp4", shots(30, 30, first=2)))
    added(big, same := coloured(folder / "grey.mp4", "grey"))
    embedded = site.machine.encoder.pictures
    own = added(small, same)
    assert site.machine.encoder.pictures > embedded  # or how soon it was ready would tell that the other has it
    for path in ("search", "search/keyframes"):
        assert [hit["video_id"] for hit in post(small, path, query="a cat", limit=1)["items"]] == [own]


def test_whoever_can_write_to_several_libraries_must_name_one(site):
    upload = {"url": "/v1/videos", "files": {"file": ("a.mp4", b"x")}}
    for client in (site, holding(site, "editor", SECRET, "other")):
        assert "Name a library" in client.post(**upload).json()["detail"]
    assert holding(site, "editor", "other").post(**upload).json()["library_id"] == "other"


def test_a_collection_is_private_until_shared_and_then_shows_each_reader_their_own(site, folder):
    maker, viewer, editor = (
        holding(site, "viewer", SECRET, "other"),
        *(holding(site, r, "other") for r in ("viewer", "editor")),
    )
    path = f"collections/{post(maker, 'collections', name='Mixed')['id']}"
    for library in (SECRET, "other"):
        video = added(site, coloured(folder / "a.mp4", "red"), data={"library_id": library})
        moment = post(maker, f"{path}/moments", video_id=video, start=0, end=1)["id"]
    assert (items(editor, "collections"), editor.get(f"/v1/{path}").status_code) == ([], 404)

    maker.patch(f"/v1/{path}", json={"shared_with": "other"}).raise_for_status()
    assert [each["id"] for each in items(viewer, f"{path}/moments")] == [moment]
    assert items(viewer, "collections")[0]["moments"] == 1
    assert viewer.post("/v1/exports", json={"format": "csv", "collection_id": path[12:]}).text.count("\n") == 2
    statuses = [
        client.patch(f"/v1/{path}/moments/{moment}", json={"note": "a"}).status_code for client in (viewer, editor)
    ]
    assert [*statuses, editor.delete(f"/v1/{path}").status_code] == [403, 200, 403]


def test_a_library_goes_only_when_empty_and_its_id_never_returns(site, folder):
    editor = holding(site, "editor", "other")
    video = added(editor, coloured(folder / "a.mp4", "red"))
    for purge, status in ((False, 409), (True, 204)):
        editor.delete(f"/v1/videos/{video}", params={"purge": purge}).raise_for_status()
        assert site.delete("/v1/libraries/other").status_code == status
    assert site.post("/v1/libraries", json={"name": "Again", "id": "other"}).status_code == 409
    assert items(editor, "libraries") == []
