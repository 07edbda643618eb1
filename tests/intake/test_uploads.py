import json
import socket
from base64 import b64encode
from datetime import timedelta
from io import BytesIO

from hypothesis import given
from hypothesis import strategies as st
from tusclient.client import TusClient

from grab_shared import uploads
from grab_shared.files.folder import FolderStore
from grab_shared.files.parts import InParts, write_manifest
from grab_shared.tables import now
from tests.conftest import eventually, finished, holding, items
from tests.footage import coloured

TUS = {"Tus-Resumable": "1.0.0"}


def begin(client, size, **headers):
    described = {"Upload-Length": str(size), "Upload-Metadata": f"filename {b64encode(b'a.mp4').decode()}"}
    return client.post("/v1/uploads", headers=TUS | described | headers).raise_for_status().headers["location"]


def send(client, url, offset, content):
    headers = TUS | {"Upload-Offset": str(offset), "Content-Type": "application/offset+octet-stream"}
    return client.patch(url, content=content, headers=headers)


def test_a_real_client_carries_on_after_stopping_and_after_a_broken_connection(studio, folder):
    path = coloured(folder / "é.mp4", "orange")
    content, key = path.read_bytes(), {"Authorization": studio.headers["authorization"]}
    client = TusClient(f"{studio.base_url}/v1/uploads", key)
    described = {"filename": path.name, "external_id": "MAM-7", "metadata": json.dumps({"take": 2})}
    first = client.uploader(file_stream=BytesIO(content), chunk_size=300, metadata=described)
    first.upload(stop_at=600)

    headers = key | TUS | {"Host": "grab", "Upload-Offset": 600, "Content-Length": len(content) - 600}
    lines = [
        f"PATCH {first.url.removeprefix(str(studio.base_url))} HTTP/1.1",
        "Content-Type: application/offset+octet-stream",
    ]
    with socket.create_connection((studio.base_url.host, studio.base_url.port)) as connection:
        head = "\r\n".join(
            [*lines, *(f"{name}: {value}" for name, value in headers.items()), "Expect: 100-continue", "", ""]
        )
        connection.sendall(head.encode())
        assert b" 100 " in connection.recv(99)
        connection.sendall(content[600:1000])
        studio.get("/v1/me")  # by when the server has read that
    eventually(lambda: studio.get(first.url).json()["received"] == 1000, 30)

    client.uploader(file_stream=BytesIO(content), url=first.url).upload()
    video = finished(studio, studio.get(first.url).json()["video_id"])
    assert [video[name] for name in ("name", "status", "external_id", "metadata")] == [
        "é.mp4",
        "ready",
        "MAM-7",
        {"take": 2},
    ]
    assert studio.get(f"/v1/videos/{video['id']}/file").content == content


def test_what_does_not_fit_an_upload_is_refused_and_spoils_nothing(new_site, stores):
    site = new_site(**stores)
    url = begin(site, 6)
    assert send(site, url, 0, b"abc").headers["upload-offset"] == "3"
    refusals = [
        send(site, url, 0, b"xyz"),
        send(site, url, 3, b"defg"),
        send(holding(site, "editor", "default"), url, 3, b"xyz"),
        site.patch(url, content=b"xyz", headers=TUS | {"Upload-Offset": "3"}),
        site.head(url),
    ]
    assert [reply.status_code for reply in refusals] == [409, 413, 404, 415, 412]
    video_id = send(site, url, 3, b"def").headers["grab-video-id"]
    assert send(site, url, 6, b"").headers["grab-video-id"] == video_id
    with InParts(site.machine.files, f"uploads/{url[12:]}/parts.json").open("rb") as file:
        assert file.read() == b"abcdef"


def test_an_unfinished_upload_expires_and_a_finished_one_keeps_its_video(new_site, monkeypatch):
    site = new_site()
    whole, half, abandoned = (begin(site, size) for size in (3, 6, 6))
    for url in (whole, half, abandoned):
        send(site, url, 0, b"abc")
    site.delete(abandoned, headers=TUS).raise_for_status()
    monkeypatch.setattr(uploads, "now", lambda: now() + timedelta(days=8))
    stored = site.machine.settings.data / "files/uploads"
    eventually(lambda: [path.name for path in stored.iterdir()] == [whole[12:]], 30)
    assert (site.head(half, headers=TUS).status_code, len(items(site, "videos"))) == (404, 1)


def test_a_request_that_is_sent_again_makes_no_second_video(new_site, stores):
    site = new_site(**stores)

    def upload(client, name):
        return client.post("/v1/videos", files={"file": (name, b"x")}, headers={"Idempotency-Key": "1"})

    assert upload(site, "a.mp4").json()["id"] == upload(site, "a.mp4").json()["id"]
    assert upload(site, "b.mp4").status_code == 422
    assert upload(holding(site, "editor", "default"), "b.mp4").status_code == 202
    assert begin(site, 5, **{"Idempotency-Key": "2"}) == begin(site, 5, **{"Idempotency-Key": "2"})
    assert len(items(site, "videos")) == 2


@given(st.lists(st.binary(min_size=1, max_size=9), min_size=1, max_size=6), st.integers(0, 60), st.integers(0, 60))
def test_parts_read_as_one_file(tmp_path_factory, pieces, offset, length):
    files, parts, whole = FolderStore(tmp_path_factory.mktemp("parts")), {}, b""
    for piece in pieces:
        parts[len(whole)] = str(len(whole))
        whole += piece[: files.write(str(len(whole)), BytesIO(piece))]
    write_manifest(files, "manifest", parts, len(whole))
    with InParts(files, "manifest").open("rb") as file:
        file.seek(offset)
        assert file.read(length) == whole[offset : offset + length]
