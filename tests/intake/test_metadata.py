"""What callers say of their videos, finding videos by it, and following what changes."""

import json
from datetime import timedelta

from grab_shared import trash
from grab_shared.tables import now
from tests.conftest import added, eventually, items, post
from tests.footage import coloured, numbered, write_video


def test_lists_and_searches_filter_alike_and_moments_carry_the_metadata(new_site, stores, folder):
    site, details = new_site(**stores), {"series": "Harbour", "rights": ["uk", "ie"], "take": 2, "cleared": True}
    own = {
        "origin": "s3://a/News é/1.mp4".replace(" é", "%20%C3%A9"),
        "external_id": "MAM-1",
        "metadata": json.dumps(details),
    }
    red = added(site, coloured(folder / "red.mp4", "red"), data=own | {"date": "1999-05-01"})
    long = added(
        site, write_video(folder / "long.mp4", [*numbered(1)] * 60), data={"origin": "s3://a/news%20%C3%A9/2.mp4"}
    )
    cases = [
        ({"metadata": {"series": "Harbour", "take": 2, "cleared": True}}, [red]),
        ({"metadata": {"rights": ["ie", "us"]}}, [red]),
        ({"metadata": {"series": "Harbour", "rights": "us"}}, []),
        ({"external_id": "MAM-1"}, [red]),
        ({"folder": "s3://a/News é"}, [red]),
        ({"folder": "s3://a/News"}, []),
        ({"before": "2000-01-01"}, [red]),
        ({"after": "1999-05-01T01:00:01+01:00"}, [long]),
        ({"min_duration": 2}, [long]),
        ({"max_duration": 2}, [red]),
    ]
    for wanted, expected in cases:
        values = {name: each if isinstance(each, list) else [each] for name, each in wanted.get("metadata", {}).items()}
        pairs = [f"{name}={json.dumps(value).strip(chr(34))}" for name in values for value in values[name]]
        assert [video["id"] for video in items(site, "videos", **wanted | {"metadata": pairs})] == expected, wanted
        found = post(site, "search", like={"video_id": red, "start": 0, "end": 0.01}, filter=wanted)
        assert ([moment["video_id"] for moment in found["items"]], found["coverage"]["videos"]) == (
            expected,
            len(expected),
        )
    assert post(site, "search", query="red", filter={"library_ids": []})["items"] == []

    site.patch(f"/v1/videos/{red}", json={"metadata": {"series": "Docks"}}).raise_for_status()
    (moment,) = post(site, "search", query="red", filter={"metadata": {"series": "Docks"}})["items"]
    assert (moment["external_id"], moment["metadata"]) == ("MAM-1", {"series": "Docks"})
    assert items(site, "videos", metadata="series=Harbour") == []


def test_the_listing_of_changes_misses_nothing_and_a_deleted_video_leaves_every_store(
    new_site, stores, folder, monkeypatch
):
    site, since = new_site(**stores), {}

    def news():
        changes = items(site, "changes", **since)
        since.update(("since", change["changed_at"]) for change in changes)
        return [(change["video_id"], change["deleted"] or change["video"]["status"]) for change in changes]

    one, twin = (added(site, coloured(folder / "a.mp4", "red"), data={"external_id": name}) for name in "ab")
    assert (news(), news()) == ([(one, "ready"), (twin, "ready")], [])
    first = site.get("/v1/changes?limit=1").json()
    assert [change["video_id"] for change in items(site, "changes", cursor=first["next_cursor"])] == [twin]
    run = site.machine.catalog.indexed(one, site.machine.catalog.all_libraries()).run_id

    site.delete(f"/v1/videos/{one}")
    assert news() == [(one, True)]
    assert [moment["video_id"] for moment in post(site, "search", query="red")["items"]] == [twin]
    site.delete(f"/v1/videos/{twin}")
    assert (post(site, "search", query="red")["items"], len(items(site, "videos", state="deleted"))) == ([], 2)
    post(site, f"videos/{one}/restore")
    assert news() == [(twin, True), (one, "ready")]

    site.delete(f"/v1/videos/{one}")
    assert site.machine.files.keys(f"runs/{run}")
    monkeypatch.setattr(trash, "now", lambda: now() + timedelta(days=31))
    eventually(lambda: not site.machine.files.keys(f"runs/{run}"), 30)
    assert (items(site, "videos", state="deleted"), site.post(f"/v1/videos/{one}/restore").status_code) == ([], 404)
    assert [(change["external_id"], change["deleted"]) for change in items(site, "changes")] == [
        ("b", True),
        ("a", True),
    ]
