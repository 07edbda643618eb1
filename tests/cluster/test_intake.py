"""Libraries, resumable uploads, sources, webhooks and rate limits, across the services."""

import secrets
import shutil
import socket
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import Queue
from threading import Thread

import httpx
import pytest
from standardwebhooks import Webhook
from tusclient.client import TusClient

from grab_shared.files.bucket import BucketStore
from tests.cluster.conftest import best
from tests.conftest import added, eventually, finished, post
from tests.footage import from_jpeg, shots, write_video


@pytest.fixture
def library(gateway):
    """A second one. It goes afterwards, because the other tests upload without naming theirs."""
    library_id = post(gateway, "libraries", name="News")["id"]
    yield library_id
    for kind, ending in (("webhooks", ""), ("sources", ""), ("videos", "?purge=true")):
        for item in gateway.get(f"/v1/{kind}").json()["items"]:
            if library_id in item.get("library_ids", [item.get("library_id")]):
                gateway.delete(f"/v1/{kind}/{item['id']}{ending}").raise_for_status()
    gateway.delete(f"/v1/libraries/{library_id}").raise_for_status()


def client_with_key(gateway, role, library_id, **limits):
    key = post(gateway, "keys", role=role, library_ids=[library_id], **limits)["key"]
    return httpx.Client(base_url=gateway.base_url, headers={"Authorization": f"Bearer {key}"}, timeout=120)


@pytest.fixture
def editor(gateway, library):
    with client_with_key(gateway, "editor", library) as client:
        yield client


@pytest.fixture
def outsider(gateway, library):
    """An admin of the library that holds the sample."""
    (other,) = {each["id"] for each in gateway.get("/v1/libraries").json()["items"]} - {library}
    with client_with_key(gateway, "admin", other) as client:
        yield client


@pytest.fixture(scope="module")
def second_gateway(cluster):
    process = cluster.start("gateway", "gateway-2").wait_until_ready()
    yield f"http://{cluster.address('gateway-2', 'http')}"
    process.stop()


@pytest.fixture
def receiver():
    """Its URL, and the body and headers of each request that it gets."""
    received = Queue()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            received.put((self.rfile.read(int(self.headers["Content-Length"])), dict(self.headers)))
            self.send_response(204)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/grab", received
        server.shutdown()


def bucket(servers, name):
    return BucketStore(servers.s3_url, name, "us-east-1", servers.s3_access_key, servers.s3_secret_key)


def frame(client, video_id):
    return from_jpeg(client.get(f"/v1/videos/{video_id}/frame?time=0.5").raise_for_status().content)


def test_a_broken_upload_is_resumed_at_another_replica_and_indexed_from_its_parts(
    servers, editor, second_gateway, tmp_path
):
    data = write_video(path := tmp_path / "a.mp4", shots(25, 25)).read_bytes()
    third, key = len(data) // 3, editor.headers["Authorization"]
    tus = TusClient(str(editor.base_url.join("/v1/uploads")), {"Authorization": key})
    with path.open("rb") as file:
        first = tus.uploader(file_stream=file, chunk_size=third, metadata={"filename": path.name})
        first.upload(stop_at=third)
        url = httpx.URL(first.url)

        # A connection that breaks in the middle of a request, which tuspy can't be made to do.
        with socket.create_connection((url.host, url.port)) as connection:
            head = (
                f"PATCH {url.path} HTTP/1.1\r\nHost: grab\r\nAuthorization: {key}\r\nTus-Resumable: 1.0.0\r\n"
                f"Content-Type: application/offset+octet-stream\r\nUpload-Offset: {third}\r\n"
                f"Content-Length: {len(data) - third}\r\nExpect: 100-continue\r\n\r\n"
            )
            connection.sendall(head.encode())
            assert b" 100 " in connection.recv(1000)
            connection.sendall(data[third : 2 * third])
        eventually(lambda: editor.get(url).json()["received"] == 2 * third, 20)

        second = tus.uploader(file_stream=file, url=f"{second_gateway}{url.path}")
        assert second.offset == 2 * third
        second.upload()

    upload = editor.get(url).json()
    video = finished(editor, upload["video_id"])
    assert (video["status"], video["duration"]) == ("ready", 2)
    sizes = [each.size for each in bucket(servers, "grab").walk(f"uploads/{upload['id']}/")]
    assert sizes[:3] == [third, third, len(data) - 2 * third]
    assert frame(editor, video["id"]).size == (video["width"], video["height"])
    assert editor.get(f"/v1/videos/{video['id']}/file").content == data

    editor.delete(f"/v1/videos/{video['id']}?purge=true").raise_for_status()
    assert not bucket(servers, "grab").keys(f"uploads/{upload['id']}")


@pytest.fixture(params=["bucket", "folder"])
def location(request, cluster, servers, tmp_path):
    """A place under the roots that holds harbour.mp4."""
    path, name = write_video(tmp_path / "harbour.mp4", shots(25, first=2)), secrets.token_hex(4)
    if request.param == "bucket":
        (rushes := bucket(servers, "rushes")).create()
        with path.open("rb") as file:
            rushes.write(f"{name}/{path.name}", file)
        yield f"s3://rushes/{name}"
    else:
        (folder := cluster.claims["media"] / name).mkdir()
        shutil.copy(path, folder)
        yield str(folder)
        shutil.rmtree(folder)


def test_a_source_is_scanned_by_a_worker_and_found_only_in_its_library(location, gateway, library, editor, outsider):
    source = f"/v1/sources/{post(gateway, 'sources', location=location, library_id=library)['id']}"
    eventually(lambda: editor.get(source).json()["scanned_at"])
    assert editor.get(source).json()["error"] is None
    (video,) = editor.get("/v1/videos").json()["items"]
    assert finished(editor, video["id"])["status"] == "ready"

    def found(client):
        return {moment["video_name"] for moment in post(client, "search", query="a photograph", limit=100)["items"]}

    assert eventually(lambda: found(editor)) == {"harbour.mp4"}
    assert frame(editor, video["id"]).width
    assert found(outsider) == found(gateway) - {"harbour.mp4"} != set()
    for url in (source, f"/v1/videos/{video['id']}", best(editor, "a photograph")["thumbnail_url"]):
        assert (editor.get(url).status_code, outsider.get(url).status_code) == (200, 404)


def test_grabs_own_bucket_is_no_source_even_if_it_is_a_root(gateway, library):
    reply = gateway.post("/v1/sources", json={"location": "s3://grab/uploads", "library_id": library})
    assert "own store" in reply.json()["detail"]


def test_a_gateway_sends_a_workers_news_to_a_webhook(gateway, library, editor, second_gateway, receiver, tmp_path):
    url, received = receiver
    webhook = post(gateway, "webhooks", url=url, library_ids=[library])
    video_id = added(editor, write_video(tmp_path / "a.mp4", shots(25)))
    event = Webhook(webhook["secret"]).verify(*received.get(timeout=30))
    assert (event["type"], event["data"]["id"]) == ("video.ready", video_id)
    eventually(lambda: not gateway.get(f"/v1/webhooks/{webhook['id']}/deliveries").json()["items"])
    assert received.empty()  # though there are two gateways


def test_the_replicas_share_a_keys_rate_limit(gateway, library, second_gateway):
    with client_with_key(gateway, "viewer", library, requests_per_minute=4) as viewer:
        replies = [viewer.get(url) for url in ["/v1/videos", f"{second_gateway}/v1/videos"] * 3]
    assert [reply.status_code for reply in replies] == [200] * 4 + [429] * 2
    assert 0 < int(replies[-1].headers["Retry-After"]) <= 60
