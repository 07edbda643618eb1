"""From files to a searchable library, with the real models."""

import os
import shutil
import signal
from functools import partial

import numpy as np
import pytest
from PIL import Image

from grab_cli.folders import find_videos
from grab_cli.local import LocalClient
from grab_cli.progress import wait_for
from grab_ingest.parts import Parts
from grab_shared.errors import ConflictError
from grab_shared.files import run_folder
from grab_shared.media.sandbox import Sandbox
from grab_shared.models import SIGLIP
from grab_shared.search_contract import SearchRequest
from grab_shared.timeline import Timelines
from tests.conftest import index
from tests.footage import coloured, numbered, shots, write_video
from tests.media.damage import damaged


def indexed(machine, video):
    return machine.catalog.indexed(video.id, machine.catalog.all_libraries())


def timeline(machine, video):
    return Timelines(machine.files).get(indexed(machine, video).run_id)


def search(machine, query, **options):
    return LocalClient(machine).search(SearchRequest(query=query, **options)).items


def stored(machine):
    return sorted(path.name for path in machine.files.root.glob("runs/**/*") if path.is_file())


@pytest.mark.parametrize("name", ["film.mp4", "film.ts"])
def test_stretches_give_what_one_pass_does(new_machine, folder, name):
    write_video(folder / name, shots(100, 150, 249, 16, 200))  # cuts on a stretch's edge, and a frame before one
    whole, split = new_machine("whole"), new_machine("split", stretch_seconds=10)
    one, three = (timeline(machine, index(machine, folder)[name]) for machine in (whole, split))
    assert one.shot_edges.tolist() == three.shot_edges.tolist() == [0, 4, 10, 19.96, 20.6, 28.6]
    assert one.times.tolist() == three.times.tolist()
    assert one.keyframes.tolist() == three.keyframes.tolist()
    assert np.vecdot(one.vectors, three.vectors, dtype=np.float32).min() > 0.99
    assert np.diff(one.times).max() < 1.5
    assert stored(split) == ["thumbnails", "timeline.npz"]


def test_stretches_whose_parts_a_restore_has_lost_are_done_again(new_machine, folder, monkeypatch):
    write_video(folder / "film.mp4", shots(100, 150, 50), rate=10)
    machine, gaps, lost = new_machine(stretch_seconds=10), Parts.gaps, []

    def after_losing_two(parts):
        if not lost:
            for place in (parts.folder, f"{parts.folder}/done"):
                lost.extend(machine.files.keys(place)[::2])
            for key in lost:
                machine.files.source(key).unlink()
        return gaps(parts)

    monkeypatch.setattr(Parts, "gaps", after_losing_two)
    restored = timeline(machine, index(machine, folder)["film.mp4"])
    assert len(lost) == 4
    assert restored.shot_edges.tolist() == [0, 10, 25, 30]
    assert len(restored.times) == 30


def test_the_same_bytes_are_embedded_once_and_found_once(machine, folder):
    write_video(folder / "a.mp4", shots(50))
    shutil.copy(folder / "a.mp4", folder / "b.mp4")
    videos = index(machine, folder)
    assert [video.status for video in videos.values()] == ["ready", "ready"]
    assert machine.encoder.pictures == 2
    assert [moment.video_name for moment in search(machine, "an astronaut")] == ["a.mp4"]
    assert search(machine, "an astronaut", video_ids=[videos["b.mp4"].id])[0].video_name == "b.mp4"

    LocalClient(machine).remove(videos["a.mp4"].id, purge=True)
    assert [moment.video_name for moment in search(machine, "an astronaut")] == ["b.mp4"]
    LocalClient(machine).remove(videos["b.mp4"].id, purge=True)
    assert (search(machine, "an astronaut"), stored(machine)) == ([], [])
    assert len(list(folder.iterdir())) == 2


def test_indexing_again_does_only_what_has_changed(machine, folder):
    write_video(folder / "same.mp4", shots(50))
    write_video(folder / "touched.mp4", shots(50, first=1))
    write_video(folder / "replaced.mp4", shots(50, first=2))
    before = index(machine, folder)
    assert search(machine, "a cat")[0].video_name == "replaced.mp4"

    machine.encoder.pictures = 0
    os.utime(folder / "touched.mp4", (0, 0))
    write_video(folder / "replaced.mp4", shots(75, first=3))
    with pytest.raises(ConflictError, match="has changed"):  # its frames are no longer those that were indexed
        machine.catalog.source(indexed(machine, before["replaced.mp4"]))
    after = index(machine, folder)
    assert machine.encoder.pictures == 3
    assert (after["replaced.mp4"].id, after["replaced.mp4"].duration) == (before["replaced.mp4"].id, 3)
    assert search(machine, "a rocket")[0].video_name == "replaced.mp4"
    assert stored(machine).count("timeline.npz") == 3


def test_a_file_that_is_gone_keeps_its_index_until_it_is_back(machine, folder, tmp_path):
    write_video(folder / "a.mp4", shots(25))
    video = index(machine, folder)["a.mp4"]
    (folder / "a.mp4").rename(tmp_path / "away.mp4")
    index(machine, folder)
    assert machine.catalog.video(video.id, machine.catalog.all_libraries()).missing
    assert search(machine, "an astronaut")[0].video_id == video.id

    (tmp_path / "away.mp4").rename(folder / "a.mp4")
    assert not index(machine, folder)["a.mp4"].missing
    assert machine.encoder.pictures == 1


def test_bad_files_fail_alone_and_are_tried_again_when_they_change(machine, folder):
    whole = write_video(folder / "whole.mkv", shots(100, 100)).read_bytes()
    (folder / "half.mkv").write_bytes(whole[: len(whole) // 2])
    (folder / "junk.mp4").write_text("junk")
    videos = index(machine, folder)
    assert [videos[name].status for name in ("whole.mkv", "half.mkv", "junk.mp4")] == ["ready", "partial", "failed"]
    assert "of 0:08.00" in videos["half.mkv"].error
    assert "not a video" in videos["junk.mp4"].error

    (folder / "half.mkv").write_bytes(whole)
    (folder / "junk.mp4").write_bytes(whole)
    assert {(video.status, video.error) for video in index(machine, folder).values()} == {("ready", None)}


def test_a_picture_that_never_changes_is_embedded_once(machine, folder):
    write_video(folder / "still.mp4", list(numbered(1, first=5)) * 700, rate=1)
    video = index(machine, folder)["still.mp4"]
    assert (video.duration, len(timeline(machine, video).times), machine.encoder.pictures) == (700, 700, 1)


def test_flat_colours_each_keep_a_keyframe(machine, folder):
    colours = [Image.new("RGB", (160, 96), colour) for colour in ("blue", "white", "red") for _ in range(25)]
    write_video(folder / "flat.mp4", colours)
    line = timeline(machine, index(machine, folder)["flat.mp4"])
    assert line.times[line.keyframes].astype(int).tolist() == [0, 1, 2]


def test_one_frame_is_a_video(machine, folder):
    write_video(folder / "one.mp4", shots(1))
    index(machine, folder)
    assert [(moment.start, moment.end) for moment in search(machine, "an astronaut")] == [(0, 0.04)]


def test_shots_found_without_transnet_are_redone_with_it_and_never_the_reverse(new_machine, folder):
    write_video(folder / "a.mp4", shots(50, 50))
    without, with_transnet = new_machine(), new_machine()
    without.transnet_weights = None
    video = index(without, folder)["a.mp4"]
    assert (video.shot_detector, timeline(without, video).shot_edges.tolist()) == ("pyscenedetect", [0, 2, 4])
    assert len(search(without, "coffee")) == 2

    assert index(with_transnet, folder)["a.mp4"].shot_detector == "transnetv2"
    assert len(search(without, "coffee")) == 2  # the other process has followed
    assert stored(without) == ["thumbnails", "timeline.npz"]
    os.utime(folder / "a.mp4", (0, 0))
    assert index(without, folder)["a.mp4"].shot_detector == "transnetv2"


def test_a_failing_encoder_fails_the_video_and_retry_mends_it(new_machine, folder):
    write_video(folder / "a.mp4", shots(25))
    broken, calls = new_machine(), []

    def fail(pictures):
        calls.append(pictures)
        raise MemoryError("no room")

    broken.encoder.embed_pictures = fail
    video = index(broken, folder)["a.mp4"]
    assert (video.status, len(calls)) == ("failed", 3)
    assert "no room" in video.error
    assert index(new_machine(), folder)["a.mp4"].status == "failed"
    assert index(new_machine(), folder, retry=True)["a.mp4"].status == "ready"


def test_a_video_removed_while_it_is_indexed_leaves_nothing(machine, folder):
    write_video(folder / "a.mp4", shots(50))
    client, embed = LocalClient(machine), machine.encoder.embed_pictures

    def remove_then_embed(pictures):
        client.remove(client.page_of_videos(None, None).items[0].id)
        return embed(pictures)

    machine.encoder.embed_pictures = remove_then_embed
    assert index(machine, folder) == {}
    assert (stored(machine), machine.catalog.listings(SIGLIP)) == ([], [])


def test_a_moved_file_is_found_where_it_is_now(machine, folder, tmp_path):
    write_video(folder / "a.mp4", shots(25))
    index(machine, folder)
    (folder / "a.mp4").rename(tmp_path / "b.mp4")
    index(machine, tmp_path / "b.mp4")
    assert [moment.video_name for moment in search(machine, "an astronaut")] == ["b.mp4"]
    assert machine.encoder.pictures == 1


def test_files_that_swap_names_are_not_embedded_again(machine, folder):
    a, b = (write_video(folder / f"{first}.mp4", shots(25, first=first)) for first in (0, 1))
    index(machine, folder)
    spare = a.rename(folder / "spare")
    b.rename(a)
    spare.rename(b)
    index(machine, folder)
    assert (search(machine, "an astronaut")[0].video_name, machine.encoder.pictures) == ("1.mp4", 2)


def test_a_file_that_was_out_of_reach_is_tried_again_unasked(machine, folder, tmp_path):
    write_video(folder / "a.mp4", shots(25))
    client = LocalClient(machine)
    ids = client.register(find_videos([folder]))
    folder.rename(tmp_path / "unmounted")
    with machine.local_workers():
        assert "can't be reached" in wait_for(client, ids)[0].error
    (tmp_path / "unmounted").rename(folder)
    assert index(machine, folder)["a.mp4"].status == "ready"


def test_what_follows_damage_is_indexed(machine, folder):
    pictures = list(numbered(1, first=5)) * 200  # all alike, so that each video costs one embedding
    for name, end in (("a.mp4", 10), ("a.ts", 10), ("a.mkv", 10), ("long.ts", 17)):
        damaged(write_video(folder / name, pictures, rate=10), 4, end)
    videos = index(machine, folder)
    assert {video.status for video in videos.values()} == {"partial"}
    assert "Pictures are lost in the ten seconds before" in videos.pop("long.ts").error
    for video in videos.values():
        assert video.duration == 20
        assert "Nothing decodes from about 0:03" in video.error


def test_the_last_shot_ends_with_its_last_picture(machine, folder):
    ticks = [*range(25), 30, 35, 40, 45]
    write_video(folder / "a.mp4", list(numbered(1)) * len(ticks), ticks=ticks, options={"bf": "0"})
    assert timeline(machine, index(machine, folder)["a.mp4"]).shot_edges.tolist() == [0, 2]


def test_files_that_crash_or_hang_the_decoder_fail_alone(machine, folder, monkeypatch):
    for name in ("crash.mp4", "good.mp4", "hang.mp4"):
        coloured(folder / name, "red")
    faults = {"crash.mp4": (partial(signal.raise_signal, signal.SIGKILL), 60), "hang.mp4": (signal.pause, 0.1)}
    call, tries = Sandbox.call, []

    def with_faults(sandbox, function, timeout):
        tries.append(function.args[0].name)
        return call(sandbox, *faults.get(tries[-1], (function, timeout)))

    monkeypatch.setattr(Sandbox, "call", with_faults)
    videos = index(machine, folder)
    assert videos["good.mp4"].status == "ready"
    for name, cause in (("crash.mp4", "crashed"), ("hang.mp4", "no progress")):
        assert (videos[name].status, tries.count(name)) == ("failed", 3)
        assert cause in videos[name].error


def test_a_shot_of_three_frames_has_a_sample(machine, folder):
    write_video(folder / "a.mp4", [*shots(51), *shots(3, first=1), *shots(50, first=2)])
    assert timeline(machine, index(machine, folder)["a.mp4"]).shot_edges.tolist() == [0, 2.04, 2.16, 4.16]


def test_one_lost_timeline_does_not_stop_searches(machine, folder, caplog):
    for first in (0, 1):
        write_video(folder / f"{first}.mp4", shots(25, first=first))
    lost = indexed(machine, index(machine, folder)["0.mp4"])
    machine.files.delete(run_folder(lost.run_id))
    assert [moment.video_name for moment in search(machine, "an astronaut")] == ["1.mp4"]
    assert "0.mp4 is lost" in caplog.text
