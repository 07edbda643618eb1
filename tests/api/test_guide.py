"""Runs the Python in docs/api-guide.md, as its reader would."""

import re
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from standardwebhooks import Webhook

from tests.conftest import KEY, admin_of, post
from tests.footage import from_jpeg, shots, write_video

GUIDE = Path(__file__).parents[2] / "docs/api-guide.md"


@pytest.fixture(scope="module")
def guide(tmp_path_factory):
    """The names that its blocks leave behind."""
    folder, text, names = tmp_path_factory.mktemp("guide"), GUIDE.read_text(), {}
    write_video(folder / "harbour.mp4", shots(25, 25))
    write_video(folder / "interview.mp4", shots(25, first=1))  # it shows coffee too, so only the filter leaves it out
    with admin_of(folder / "data", GRAB_WEBHOOK_NETWORKS="127.0.0.0/8") as api:
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(folder)
            patch.setenv("GRAB_URL", str(api.base_url))
            patch.setenv("GRAB_KEY", KEY)
            for block in re.finditer(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
                lines_before = "\n" * text.count("\n", 0, block.start(1))  # so that a traceback points into the guide
                exec(compile(lines_before + block[1], GUIDE, "exec"), names)
        yield SimpleNamespace(**names, api=api, folder=folder)
        names["receiver"].shutdown()
        names["receiver"].server_close()


def test_each_upload_makes_one_video_and_one_event(guide):
    assert guide.again["id"] == guide.video["id"]
    assert guide.outcomes == {"MAM-1042": "video.ready", "MAM-1043": "video.ready"}
    assert guide.events.empty()
    whole = guide.grab.get(f"/videos/{guide.interview_id}/file").content
    assert whole == (guide.folder / "interview.mp4").read_bytes()


def test_the_receiver_refuses_an_event_that_another_secret_signed(guide):
    now = datetime.now(UTC)
    signature = Webhook("whsec_b3RoZXI=").sign("1", now, "{}")
    headers = {"webhook-id": "1", "webhook-timestamp": str(int(now.timestamp())), "webhook-signature": signature}
    assert httpx.post(guide.hook_url, content="{}", headers=headers).status_code == 401


def test_the_search_is_filtered_and_its_best_moment_is_shown_and_exported(guide):
    assert {moment["external_id"] for moment in guide.moments} == {"MAM-1042"}
    assert (guide.best["start"], guide.best["end"], guide.best["metadata"]["series"]) == (1, 2, "Harbour")
    assert from_jpeg(httpx.get(guide.thumbnail_url).content).width
    assert httpx.get(guide.clip_url, timeout=120).headers["content-type"] == "video/mp4"
    assert "00:00:01:00 00:00:02:00" in (guide.folder / "selects.edl").read_text()


def test_changes_list_the_edit_and_then_the_deletion(guide):
    assert [change["external_id"] for change in guide.changes] == ["MAM-1043", "MAM-1042"]
    assert guide.changes[-1]["video"]["metadata"]["rights"] == ["uk"]
    assert guide.deletions == ["MAM-1043"]
    assert (guide.restored["status"], guide.restored["purge_at"]) == ("ready", None)


def test_errors_are_as_it_says(guide, monkeypatch):
    assert f"# {guide.problem['status']} {guide.problem['detail']}\n" in GUIDE.read_text()
    assert [video["id"] for video in guide.videos] == [guide.video["id"]]

    waits = []
    monkeypatch.setitem(guide.patiently.__globals__, "sleep", waits.append)
    key = post(guide.api, "keys", role="viewer", library_ids=guide.libraries, requests_per_minute=1)["key"]
    with guide.client(key) as slow:
        guide.patiently(slow, "GET", "/me")
        with pytest.raises(httpx.HTTPStatusError, match="429"):
            guide.patiently(slow, "GET", "/me")
    assert 1 < waits[0] <= 60  # from Retry-After
