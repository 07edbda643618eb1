"""No worker runs here, so the videos' files need not be videos."""

import shutil
import time
from io import BytesIO

import httpx
import pytest
from fastapi.testclient import TestClient
from sqlmodel import delete, select, update

from grab_cli.folders import find_videos
from grab_cli.local import LocalClient
from grab_cli.remote import RemoteClient
from grab_cli.wiring import Wiring
from grab_gateway.app import create_app
from grab_shared.errors import GrabError, UnavailableError
from grab_shared.files.bucket import BucketStore
from grab_shared.originals import Originals
from grab_shared.settings import Settings
from grab_shared.sources.scanner import Scanner
from grab_shared.sources.sidecars import Listing
from grab_shared.tables import JobRow, VideoRow
from tests.conftest import KEY, items, post


def srt(text):
    return f"1\n00:00:00,000 --> 00:00:01,000\n{text}\n".encode()


class Site(TestClient):
    def __init__(self, **settings):
        self.machine = Wiring(Settings(settle_seconds=0, **settings))
        self.machine.encoders = lambda _: None
        super().__init__(create_app(self.machine.backend(KEY)), headers={"Authorization": f"Bearer {KEY}"})

    def rows(self):
        with self.machine.database.read() as session:
            return session.exec(select(VideoRow).where(VideoRow.deleted_at == None)).all()  # noqa: E711

    def said(self):
        originals = Originals(self.machine.files, self.machine.settings)
        return {row.name: " ".join(each.text for each in originals.subtitles(row)) for row in self.rows()}

    def work(self):
        """Stands in for the workers. Gives, for each job, whether its video was known already."""
        with self.machine.database.write() as session:
            known = session.exec(select(VideoRow.inspected).join(JobRow)).all()
            session.exec(delete(JobRow))
            session.exec(update(VideoRow).values(inspected=True, announced="ready"))
        return known

    def scan(self):
        (source,) = items(self, "sources")
        post(self, f"sources/{source['id']}/scan")
        Scanner(self.machine.database, self.machine.files, self.machine.settings).scan_next()
        return items(self, "sources")[0]["error"]

    def put_subtitles(self, video_id, data):
        return self.put(f"/v1/videos/{video_id}/subtitles", files={"file": ("my film.srt", data)})


@pytest.fixture
def new(tmp_path, folder):
    made = []

    def make(**settings):
        made.append(Site(**{"data": tmp_path / "data", "source_roots": [str(tmp_path)]} | settings))
        return made[-1]

    (folder / "my film.mp4").write_bytes(b"pictures")
    yield make
    for site in made:
        site.app.state.backend.darkroom.close()
        site.machine.database.reader.dispose()


@pytest.mark.parametrize(
    "name",
    ["é.srt", "é.vtt", "é.ass", "é.en.srt", "é.en-US.vtt", "é.mp4.srt", "É.SRT", "e\u0301.srt", "é.English.sdh.srt"],
)
def test_names_that_go_with_a_video(name):
    assert Listing(["é.mp4", name]).beside("é.mp4") == [name]


@pytest.mark.parametrize(
    "name",
    [
        "a.part2.srt",
        "a.de.srt",
        "a.de.en.srt",
        "._a.srt",
        "a.forced.srt",
        "a.en.forced.srt",
        "a.trailer.srt",
        "a.mov.srt",
    ],
)
def test_names_that_do_not(name):
    assert Listing(["a.mp4", "a.part2.mp4", "a.de.mp4", "a.mov", name]).beside("a.mp4") == []


def test_the_order_of_preference():
    names = ["a.mp4.srt", "a.srt", "a.vtt", "A.srt", "a.ja-orig.vtt", "a.en.srt", "a.en.sdh.srt", "a.de.srt"]
    assert Listing(["a.mp4", *sorted(names)]).beside("a.mp4") == names


def test_a_large_folder_takes_linear_time():
    began, videos = time.process_time(), [f"clip.{number}.mp4" for number in range(20_000)]
    listing = Listing(videos + [video.replace("mp4", "en.srt") for video in videos])
    assert all(len(listing.beside(video)) == 1 for video in videos)
    assert time.process_time() - began < 5


@pytest.mark.parametrize("how", ["a folder", "a file", "every file", "a source"])
def test_a_sidecar_is_followed_without_reading_the_video_again(new, folder, how):
    site, sidecar = new(), folder / "my film.en.srt"
    if how == "a source":
        post(site, "sources", location=str(folder))

    def look():
        paths = {"a folder": [folder], "a file": [folder / "my film.mp4"]}.get(how, folder.iterdir())
        findings = find_videos(paths)
        assert not findings.faults
        site.scan() if how == "a source" else LocalClient(site.machine).register(findings)
        return site.said(), site.work()

    assert look() == ({"my film.mp4": ""}, [False])
    for text in ("Added", "And edited"):
        sidecar.write_bytes(srt(text))
        assert look() == ({"my film.mp4": text}, [True])
    assert look()[1] == []
    sidecar.write_text("A shopping list")
    with pytest.raises(GrabError, match=r"my film\.en\.srt can't be read\. It is not SRT"):
        site.said()
    sidecar.unlink()
    with pytest.raises(GrabError, match=r"my film\.en\.srt can't be read\. No such file"):
        site.said()
    assert look() == ({"my film.mp4": ""}, [True])


def test_subtitles_follow_a_move(new, stores, folder):
    site, day = new(**stores), folder / "day 1"
    day.mkdir()
    (folder / "my film.srt").write_bytes(srt("Hello"))
    post(site, "sources", location=str(folder))

    def look():
        assert (site.scan(), [row.id for row in site.rows()]) == (None, [video.id])
        return site.said(), site.work()

    site.scan(), site.work()
    (video,) = site.rows()
    for name in ("my film.mp4", "my film.srt"):
        (folder / name).rename(day / name)
    assert look() == ({"my film.mp4": "Hello"}, [])
    (day / "my film.mp4").rename(day / "b.mp4")
    assert look() == ({"b.mp4": ""}, [True])

    shutil.copy(day / "b.mp4", folder / "copy.mp4")  # a move by copying and then deleting
    (folder / "copy.srt").write_bytes(srt("Again"))
    site.scan(), site.work()
    with site.machine.database.write() as session:
        session.exec(update(VideoRow).values(sha256="the same"))
    (day / "b.mp4").unlink()
    assert look() == ({"copy.mp4": "Again"}, [True])


def test_a_sidecar_cannot_lead_out_of_its_source(new, folder, tmp_path):
    site, link, inside = new(), folder / "my film.srt", folder / "texts/1.txt"
    inside.parent.mkdir()
    inside.write_bytes(srt("Inside"))
    (outside := tmp_path / "another library's.srt").write_bytes(srt("Outside"))
    link.symlink_to(inside)
    source = post(site, "sources", location=str(folder))["id"]
    assert (site.scan(), site.said()) == (None, {"my film.mp4": "Inside"})

    inside.unlink()
    inside.symlink_to(outside)
    with pytest.raises(GrabError, match="no longer a regular file"):
        site.said()
    assert ("outside the source" in site.scan(), site.said()) == (True, {"my film.mp4": ""})
    assert post(site, f"sources/{source}/files", path="my film.mp4")["subtitles"] is None


def test_sidecars_in_a_bucket(new, servers):
    keys = {"url": servers.s3_url, "access_key": servers.s3_access_key, "secret_key": servers.s3_secret_key}
    store = BucketStore(bucket="subtitled", region="us-east-1", **keys)
    store.create()
    objects = {
        "a b.mp4": b"1",
        "a b.en.vtt": srt("One"),
        "day/a b.mp4.mov": b"2",
        "day/c.mp4": b"3",
        "c.srt": srt("No"),
    }
    for key, data in objects.items():
        store.write(key, BytesIO(data))
    site = new(source_roots=["s3://subtitled"], **{f"source_s3_{name}": value for name, value in keys.items()})
    source = post(site, "sources", location="s3://subtitled")["id"]
    post(site, f"sources/{source}/files", path="a b.mp4")
    assert site.said() == {"a b.mp4": "One"}
    assert site.post(f"/v1/sources/{source}/files", json={"path": "c.srt"}).status_code == 422
    assert (site.scan(), site.work()) == (None, [False] * 3)

    store.write("day/C.SRT", BytesIO(srt("Three")))
    assert (site.scan(), site.work()) == (None, [True])
    assert site.said() == {"a b.mp4": "One", "a b.mp4.mov": "", "c.mp4": "Three"}
    site.machine.settings = site.machine.settings.model_copy(update={"source_s3_access_key": "wrong"})
    with pytest.raises(UnavailableError):
        site.said()


def test_an_upload_is_given_subtitles_which_go_when_it_does(new, stores):
    site = new(**stores)

    def upload():
        return site.post("/v1/videos", files={"file": ("a.mp4", b"1")}, data={"origin": "mam:1"}).json()["id"]

    video = upload()
    site.put_subtitles(video, srt("Early")).raise_for_status()
    assert (site.said(), site.work()) == ({"a.mp4": "Early"}, [False])
    for jobs in ([True], []):  # more than a JSON body may have
        assert site.put_subtitles(video, srt("Hello") + b" " * 1_100_000).json()["subtitles"]
        assert (site.said(), site.work()) == ({"a.mp4": "Hello"}, jobs)
    for data, status, cause in [
        (b"Dear Anne", 422, "not SRT"),
        (b"", 422, "no subtitles"),
        (bytes(12 * 10**6), 413, ""),
    ]:
        reply = site.put_subtitles(video, data)
        assert (reply.status_code, cause in reply.text, site.said()) == (status, True, {"a.mp4": "Hello"})

    for remove in (
        lambda: site.delete(f"/v1/videos/{video}/subtitles"),
        upload,
        lambda: site.delete(f"/v1/videos/{video}?purge=true"),
    ):
        site.put_subtitles(video, srt("Hello")).raise_for_status()
        kept = f"uploads/{site.rows()[0].upload_id}/subtitles"
        assert site.machine.files.keys(kept)
        remove()
        assert (site.machine.files.keys(kept), any(site.said().values())) == ([], False)


def test_a_video_that_is_indexed_in_place_takes_no_upload(new, folder):
    site = new()
    (video,) = LocalClient(site.machine).register(find_videos([folder]))
    for reply in (site.put_subtitles(video, srt("Hello")), site.delete(f"/v1/videos/{video}/subtitles")):
        assert (reply.status_code, "beside it" in reply.text) == (409, True)


def test_indexing_from_afar_sends_a_sidecar_when_it_changes(new, folder, capsys):
    site, sidecar, sent = new(), folder / "my film.srt", []

    def forward(request):
        sent.append(request.method)
        reply = site.request(request.method, str(request.url), content=request.read(), headers=dict(request.headers))
        return httpx.Response(reply.status_code, headers=dict(reply.headers), content=reply.content)

    client = RemoteClient("http://grab", KEY, httpx.MockTransport(forward))

    def index():
        sent.clear()
        with client.indexing(findings := find_videos([folder]), retry=False) as ids:
            assert (len(ids), findings.faults) == (1, [])
        return site.said()["my film.mp4"], [method for method in sent if method != "GET"]

    sidecar.write_bytes(srt("Hello"))
    assert [index(), index()] == [("Hello", ["POST", "PUT"]), ("Hello", [])]
    sidecar.write_bytes(srt("Edited"))
    assert index() == ("Edited", ["PUT"])
    sidecar.write_text("A shopping list")
    assert (index(), "not SRT" in " ".join(capsys.readouterr().err.split())) == (("Edited", ["PUT"]), True)
    sidecar.unlink()
    assert index() == ("", ["DELETE"])
    site.put_subtitles(site.rows()[0].id, srt("From an editor"))
    assert index() == ("From an editor", [])
