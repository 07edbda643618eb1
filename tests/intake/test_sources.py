import shutil
from io import BytesIO

import pytest

from grab_shared.files.bucket import BucketStore
from grab_shared.sources.scanner import Scanner
from tests.conftest import eventually, items, post
from tests.footage import coloured


class Watched:
    """A source on a site, scanned when the test says so."""

    def __init__(self, site, location):
        self.site, self.id = site, post(site, "sources", location=str(location))["id"]
        self.scanner = Scanner(site.machine.database, site.machine.files, site.machine.settings)

    def scan(self):
        """The videos by name, once all are indexed."""
        post(self.site, f"sources/{self.id}/scan")
        self.scanner.scan_next()
        assert "unexpectedly" not in (self.state()["error"] or "")
        eventually(lambda: all(video["progress"] == 1 for video in items(self.site, "videos")))
        return {video["name"]: video for video in items(self.site, "videos")}

    def state(self):
        return self.site.get(f"/v1/sources/{self.id}").json()


@pytest.fixture
def site(new_site, stores, folder):
    return new_site(**stores, source_roots=[str(folder)], settle_seconds=0)


def test_a_library_follows_its_folder_and_keeps_what_people_wrote(site, folder):
    red = coloured(folder / "day 1/red.mp4", "red")
    for aside in ("#recycle", "@eaDir", ".snapshot", "$RECYCLE.BIN"):
        coloured(folder / aside / "old.mp4", "red")
    tried = post(site, "sources/dry-run", location=str(folder))
    assert (tried["new"], items(site, "videos")) == ({"count": 1, "examples": [str(red)]}, [])
    source = Watched(site, folder)
    video = source.scan()["red.mp4"]["id"]
    site.patch(f"/v1/videos/{video}", json={"external_id": "MAM-1"})
    moments = f"collections/{post(site, 'collections', name='Kept')['id']}/moments"
    post(site, moments, video_id=video, start=0, end=1, note="Keep")
    embedded = site.machine.encoder.pictures

    def is_all_as_it_was(name):
        (found,), (moment,) = source.scan().values(), items(site, moments)
        assert (found["id"], found["name"], found["external_id"], found["missing"]) == (video, name, "MAM-1", False)
        assert (moment["note"], moment["state"], site.machine.encoder.pictures) == ("Keep", "ok", embedded)
        assert site.get(f"/v1/videos/{video}/frame?time=0").status_code == 200

    moved = red.rename(folder / "renamed.mp4")
    is_all_as_it_was("renamed.mp4")
    copy = shutil.copy(moved, folder / "copied.mp4")
    assert len(source.scan()) == 2
    moved.unlink()
    is_all_as_it_was("copied.mp4")

    away = folder.rename(folder.with_name("unmounted"))
    assert (len(source.scan()), "mounted" in source.state()["error"]) == (1, True)
    folder.mkdir()
    assert source.scan()["copied.mp4"]["missing"]
    away.replace(folder)
    is_all_as_it_was("copied.mp4")

    coloured(copy, "blue")
    assert (source.scan()["copied.mp4"]["id"], items(site, moments)[0]["state"]) == (video, "replaced")


@pytest.mark.parametrize("purge", [False, True])
def test_no_scan_revives_a_deleted_video_but_registering_does(site, folder, purge):
    path, source = coloured(folder / "a.mp4", "red"), Watched(site, folder)
    site.delete(f"/v1/videos/{source.scan()['a.mp4']['id']}", params={"purge": purge}).raise_for_status()
    assert (source.scan(), path.exists()) == ({}, True)
    path.touch()
    assert source.scan() == {}
    shutil.copy(path, folder / "copy.mp4")
    path.rename(folder / "b.mp4")
    assert source.scan() == source.scan() == {}
    coloured(folder / "copy.mp4", "blue")  # other footage under a deleted one's name is new
    site.delete(f"/v1/videos/{source.scan()['copy.mp4']['id']}").raise_for_status()
    first, again = (post(site, f"sources/{source.id}/files", path="b.mp4", metadata={"a": 1}) for _ in range(2))
    assert first["id"] == again["id"]
    assert [(video["status"], video["metadata"]) for video in source.scan().values()] == [("ready", {"a": 1})]


def test_clearing_away_a_duplicate_leaves_its_twin(site, folder):
    first, _ = (coloured(folder / name, "red") for name in ("a.mp4", "b.mp4"))
    source = Watched(site, folder)
    videos = source.scan()
    site.delete(f"/v1/videos/{videos['a.mp4']['id']}")
    first.unlink()
    assert source.scan() == {"b.mp4": videos["b.mp4"]}


def test_a_second_scan_queues_nothing_and_a_registration_sent_again_undoes_nothing(site, folder):
    coloured(folder / "a.mp4", "red")
    source = Watched(site, folder)
    register = {"url": f"/v1/sources/{source.id}/files", "json": {"path": "a.mp4"}, "headers": {"Idempotency-Key": "1"}}
    video = site.post(**register).json()["id"]
    source.scan()
    before = items(site, "changes")
    source.scan()
    assert items(site, "changes") == before
    site.delete(f"/v1/videos/{video}")
    assert (site.post(**register).status_code, items(site, "videos")) == (404, [])


def test_a_file_that_is_growing_waits_and_a_paused_source_is_left_alone(new_site, folder):
    site = new_site(source_roots=[str(folder)], settle_seconds=0.2)
    source, growing = Watched(site, folder), folder / "growing.mp4"
    growing.write_bytes(b"x")
    (folder / "still.mp4").write_bytes(b"x")

    def grow():  # the scanner asks this all through its wait
        growing.write_bytes(growing.read_bytes() + b"x")

    steady, source.scanner = (
        source.scanner,
        Scanner(site.machine.database, site.machine.files, site.machine.settings, grow),
    )
    assert list(source.scan()) == ["still.mp4"]
    site.patch(f"/v1/sources/{source.id}", json={"paused": True})
    steady.scan_next()
    assert source.state()["videos"] == 1
    site.patch(f"/v1/sources/{source.id}", json={"paused": False})
    source.scanner = steady
    assert (len(source.scan()), source.state()["failed"]) == (2, 2)
    assert post(site, f"sources/{source.id}/retry") == {"videos": 2}


def test_nothing_leads_outside_the_roots_or_into_the_store(new_site, tmp_path):
    root, outside = tmp_path / "root", coloured(tmp_path / "root-private/a.mp4", "red")
    inside = coloured(root / "media/inside.mp4", "blue")
    site = new_site(name="root/media/data", source_roots=[str(root)], settle_seconds=0)
    coloured(root / "media/data/files/own.mp4", "green")
    (root / "media/file.mp4").symlink_to(outside)
    (root / "media/folder").symlink_to(outside.parent)
    (root / "media/sibling").symlink_to(coloured(root / "another library/b.mp4", "white").parent)
    (root / "media/loop").symlink_to(root / "media")
    for location in (
        outside.parent,
        root / "../root-private",
        root / "media/folder",
        root / "media/data/files",
        "media",
        "s3://a",
    ):
        assert site.post("/v1/sources", json={"location": str(location)}).status_code == 422

    source = Watched(site, root / "media")
    videos = source.scan()
    assert list(videos) == ["inside.mp4"]
    for path in ("file.mp4", "folder/a.mp4", "../../root-private/a.mp4", str(outside), "data/files/own.mp4"):
        assert site.post(f"/v1/sources/{source.id}/files", json={"path": path}).status_code == 422
    inside.rename(outside)  # the same size and time, but now reached through a link
    inside.symlink_to(outside)
    assert site.get(f"/v1/videos/{videos['inside.mp4']['id']}/file").status_code == 409


@pytest.mark.parametrize("stores", ["postgres and s3"], indirect=True)
def test_a_prefix_is_indexed_where_it_lies(new_site, stores, folder):
    own, name = stores["s3_bucket"], f"{stores['s3_bucket']}-archive"
    bucket = BucketStore(stores["s3_url"], name, "us-east-1", stores["s3_access_key"], stores["s3_secret_key"])
    bucket.create()
    red, blue = (BytesIO(coloured(folder / "a.mp4", colour).read_bytes()) for colour in ("red", "blue"))
    for key in ("news/old/é 100%+.mp4", "news/.trash/a.mp4", "newsroom/private.mp4"):
        bucket.write(key, red)
    site = new_site(**stores, source_roots=[f"s3://{name}/news", f"s3://{own}"])
    for location in (f"s3://{name}", f"s3://{name}/newsroom", f"s3://{name}/news/../newsroom", f"s3://{own}/uploads"):
        assert site.post("/v1/sources", json={"location": location}).status_code == 422

    source = Watched(site, f"s3://{name}/news")
    (video,) = source.scan().values()
    assert (video["name"], video["status"]) == ("é 100%+.mp4", "ready")
    assert len(items(site, "videos", folder=f"s3://{name}/news/old")) == 1
    bucket.write("news/new/moved.mp4", red)
    bucket.delete("news/old")
    assert [(each["id"], each["name"]) for each in source.scan().values()] == [(video["id"], "moved.mp4")]
    bucket.write("news/new/moved.mp4", blue)
    assert site.get(f"/v1/videos/{video['id']}/frame?time=0").status_code == 409
    source.scan()
    assert site.get(f"/v1/videos/{video['id']}/file").content == blue.getvalue()
    site.delete(f"/v1/videos/{video['id']}?purge=true").raise_for_status()
    assert bucket.keys("news/new") == ["news/new/moved.mp4"]
