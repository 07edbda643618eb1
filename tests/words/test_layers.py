"""The layers of words as a video goes through them."""

import json
import shutil

from sqlmodel import update

from grab_cli.folders import find_videos
from grab_cli.local import LocalClient
from grab_shared.jobs import AWAITED, Jobs
from grab_shared.search_contract import SearchRequest
from grab_shared.tables import JobKind, JobRow
from grab_shared.vocabulary import Layer
from tests.conftest import eventually, grab, index, items
from tests.footage import coloured
from tests.words.bulletin import bulletin

ALL = tuple(Layer)


def texts(machine, video, layer):
    indexed = machine.catalog.indexed(video.id, machine.catalog.all_libraries())
    return [row.text for row in machine.catalog.passages(indexed, layer)]


def test_the_commands_index_and_find_all_three_by_default(folder, tmp_path):
    bulletin(folder / "bulletin.mkv")
    data = ("--data", tmp_path / "data")
    done = grab("index", folder, *data, GRAB_LAYERS="", GRAB_STRETCH_SECONDS="10")
    assert done.returncode == 0
    assert done.stderr.index("pictures can be searched") < done.stderr.index("Speech is searchable in 1 video")

    (said,) = json.loads(grab("search", '"bridge will close"', "--json", *data).stdout)["items"]
    assert (said["why"][0]["layer"], 8.5 < said["start"] < said["end"] < 11.5) == ("speech", True)
    lines = grab("search", "storm warning", "--layer", "text", *data).stdout.splitlines()
    assert [line.split()[:3] for line in lines[1:]] == [["1", "0:06.00", "0:16.00"], ["shown:", "Storm", "warning"]]


def test_a_layer_that_fails_harms_no_other_and_is_tried_again(new_machine, folder, tmp_path):
    bulletin(folder / "bulletin.mkv")
    machine = new_machine(layers=ALL, speech_weights=tmp_path / "nothing")
    video = index(machine, folder)["bulletin.mkv"]
    assert video.layers == {"visual": "ready", "speech": "failed", "text": "ready"}
    assert (video.error, "GRAB_SPEECH_WEIGHTS" in video.layer_errors["speech"]) == (None, True)

    (folder / "bulletin.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nFrom the subtitles\n")
    video = index(machine, folder)["bulletin.mkv"]
    assert (video.layers["speech"], texts(machine, video, "speech")) == ("ready", ["From the subtitles"])


def test_subtitles_that_change_are_read_again_and_a_bad_file_is_named(new_machine, folder):
    coloured(folder / "a.mp4", "red")
    machine = new_machine(layers=("speech",))
    for words in ("First draft", "The second draft"):
        (folder / "a.srt").write_text(f"1\n00:00:00,000 --> 00:00:01,000\n{words}\n")
        assert texts(machine, index(machine, folder)["a.mp4"], "speech") == [words]
    assert not LocalClient(machine).search(SearchRequest(query='"first draft"')).items
    assert machine.encoder.pictures == 1

    (folder / "a.srt").write_text("<html>Not found</html>")
    video = index(machine, folder)["a.mp4"]
    assert (video.layers["speech"], "a.srt" in video.layer_errors["speech"]) == ("partial", True)
    (folder / "a.srt").unlink()
    video = index(machine, folder)["a.mp4"]
    assert (video.layers["speech"], texts(machine, video, "speech")) == ("ready", [])


def test_a_layer_that_is_turned_on_later_is_filled_in_and_stays_when_it_is_turned_off(new_machine, new_site, folder):
    coloured(folder / "a.mp4", "red")
    (folder / "a.srt").write_text("1\n00:00:00,000 --> 00:00:01,000\nHello\n")
    assert index(pictures_alone := new_machine(), folder)["a.mp4"].layers == {"visual": "ready"}
    assert LocalClient(pictures_alone).search(SearchRequest(query='a wall, "plain red"')).items
    new_machine(layers=("speech",)).adopt_layers()
    site = new_site()
    eventually(lambda: items(site, "videos")[0]["layers"] == {"visual": "ready", "speech": "ready"})
    site.machine.adopt_layers()
    assert LocalClient(site.machine).search(SearchRequest(query='"hello"')).items


def test_subtitles_are_followed_through_a_spell_with_speech_off_and_go_with_their_video(new_machine, folder):
    shutil.copy(coloured(folder / "a.mp4", "red"), folder / "copy.mp4")
    on, off = new_machine(layers=("speech",)), new_machine()
    for machine, words in ((on, "Old"), (off, "Newer")):
        (folder / "a.srt").write_text(f"1\n00:00:00,000 --> 00:00:01,000\n{words}\n")
        index(machine, folder)
    videos = index(on, folder)
    assert texts(on, videos["copy.mp4"], "speech") == ["Newer"]
    LocalClient(on).remove(videos["a.mp4"].id, purge=True)
    assert texts(on, index(on, folder / "copy.mp4")["copy.mp4"], "speech") == []


def test_pictures_go_before_words_and_a_thread_is_kept_for_them(new_machine, folder):
    machine = new_machine(layers=ALL)
    machine.adopt_layers()
    worker, client = machine.worker(2, 1, readers=1), LocalClient(machine)
    coloured(folder / "a.mp4", "red")
    client.register(find_videos([folder]))
    worker.readers = 0
    worker.work()
    assert client.page_of_videos(None, None).items[0].layers == {
        "visual": "ready",
        "speech": "queued",
        "text": "queued",
    }
    assert Jobs(machine.database).waiting(for_words=True)[0] == 2

    worker.readers = 1
    assert (worker._claim().kind, worker._claim()) == (JobKind.SUBTITLES, None)
    coloured(folder / "b.mp4", "blue")
    client.register(find_videos([folder]))
    assert worker._claim().kind == JobKind.INSPECT

    worker.readers = 2
    assert worker._claim() is None
    with machine.database.write() as session:
        session.exec(update(JobRow).where(JobRow.kind == JobKind.READ).values(priority=AWAITED))
    coloured(folder / "c.mp4", "green")
    client.register(find_videos([folder]))
    assert worker._claim().kind == JobKind.READ  # somebody is waiting for it, and not for the backlog
    worker.shop.sandbox.close()
