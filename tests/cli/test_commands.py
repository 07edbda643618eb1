import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import httpx
import pytest

from grab_cli.folders import find_videos
from tests.conftest import GRAB, KEY, eventually, grab, serving
from tests.footage import shots, stills, write_video


def listed(*arguments, **environment):
    return {
        video["name"]: video for video in json.loads(grab("list", "--json", *arguments, **environment).stdout)["items"]
    }


def test_help_imports_nothing_heavy():
    helped = grab("--help", PYTHONPROFILEIMPORTTIME="1")
    imported = {line.rpartition("|")[2].strip() for line in helped.stderr.splitlines()}
    assert "search" in helped.stdout
    assert "typer" in imported
    assert not imported & {"av", "faiss", "fastapi", "numpy", "openvino", "pydantic", "sqlalchemy", "torch"}


def test_openvinos_telemetry_is_never_loaded():
    check = "import sys, grab_shared.inference; print([m for m in sys.modules if m.startswith('openvino_telemetry.')])"
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "[]\n"


def test_search_prints_a_table_offline_or_what_the_api_returns(api, sample_data):
    table = grab("search", "a", "cup", "of", "coffee", "--data", sample_data, HF_HUB_OFFLINE="1").stdout
    assert re.fullmatch(r"1 +0:04.00 +0:07.00 +3.0 s +\d+% +.*/photographs.mp4", table.splitlines()[1])
    expected = api.post("/v1/search", json={"query": "a cat", "limit": 2}).json()
    assert json.loads(grab("search", "a cat", "-n", 2, "--json", "--data", sample_data).stdout) == expected


def test_search_says_when_nothing_matches_well(sample_data):
    done = grab("search", "a footballer scores a goal", "-n", 1, "--data", sample_data)
    assert ("Nothing matches well" in done.stderr, "weak 0%" in done.stdout, done.returncode) == (True, True, 0)


@pytest.fixture(params=["local", "remote"])
def where(request, tmp_path):
    """The settings that point the commands at an empty library."""
    if request.param == "local":
        yield {"GRAB_DATA": str(tmp_path / "data")}
        return
    with serving("--data", tmp_path / "data", GRAB_ADMIN_KEY=KEY) as (_, address):
        yield {"GRAB_URL": address, "GRAB_KEY": KEY}


def test_index_list_search_and_remove(where, folder):
    odd = "[red]-100% é #1?.mp4"
    write_video(folder / odd, shots(50))
    write_video(folder / "changes.mp4", shots(50, first=1))
    (folder / "junk.mp4").write_text("junk")
    first = grab("index", folder, folder / "absent.mp4", **where)
    assert first.returncode == 1
    assert "junk.mp4: It is not a video" in first.stderr
    assert "absent.mp4: No such file" in first.stderr
    assert "2 videos searchable (0:04), 2 failed." in first.stderr
    before = listed(**where)

    write_video(folder / "changes.mp4", shots(75, first=2))
    (folder / "junk.mp4").unlink()
    assert grab("index", folder, **where).returncode == 0
    after = listed(**where)
    assert after[odd] == before[odd]
    assert (after["changes.mp4"]["id"], after["changes.mp4"]["duration"]) == (before["changes.mp4"]["id"], 3)

    assert odd in grab("search", "an astronaut", "-n", 1, **where).stdout
    next(shots(1)).save(still := folder.parent / "still.png")
    assert odd in grab("search", "--picture", still, "-n", 1, **where).stdout
    assert odd not in grab("search", "an astronaut", "--video", "changes.mp4", **where).stdout
    assert grab("remove", "changes.mp4", "absent.mp4", **where).returncode == 1  # and so removes neither
    assert grab("remove", folder / "changes.mp4", after["junk.mp4"]["id"], **where).returncode == 0
    assert [line.split()[0] for line in grab("list", **where).stdout.splitlines()] == ["Id", after[odd]["id"]]
    assert grab("remove", folder, **where).returncode == 0
    assert listed(**where) == {}


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_indexing_carries_on_after_an_interruption(folder, tmp_path, interruption):
    write_video(folder / "long.mp4", stills(*[50] * 24), rate=10)
    data, environment = tmp_path / "data", {"GRAB_STRETCH_SECONDS": "10"}
    command = [GRAB, "index", folder, "--data", data]
    with subprocess.Popen(command, env=os.environ | environment, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and len(list(data.glob("files/runs/*/parts/*.npz"))) < 3:
            time.sleep(0.02)
        process.send_signal(interruption)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == (-interruption if interruption == signal.SIGKILL else 128 + interruption)
    with closing(sqlite3.connect(data / "grab.db")) as database:
        assert 0 < database.execute("SELECT count(*) FROM job").fetchone()[0] < 12  # finished stretches stay so

    assert grab("index", folder, "--data", data, **environment).returncode == 0
    with closing(sqlite3.connect(data / "grab.db")) as database:
        assert database.execute("SELECT start FROM shot").fetchall() == [(start,) for start in range(0, 120, 5)]


def test_serve_makes_a_private_key_and_indexes_meanwhile(folder, tmp_path):
    write_video(folder / "a.mp4", shots(25))
    with serving(folder, "--data", tmp_path / "data") as (server, address):
        key_file = tmp_path / "data/admin.key"
        key = key_file.read_text().strip()
        assert key_file.stat().st_mode & 0o077 == 0
        with httpx.Client(base_url=address, headers={"Authorization": f"Bearer {key}"}) as client:
            moments = eventually(lambda: client.post("/v1/search", json={"query": "an astronaut"}).json()["items"])
        assert moments[0]["video_name"] == "a.mp4"
        assert "not valid" in grab("list", GRAB_URL=address, GRAB_KEY="wrong").stderr
        assert "Try another --port" in grab("serve", "--port", address.rpartition(":")[2]).stderr
        server.terminate()
        assert key not in server.communicate()[1]
        assert server.returncode == 0
    assert "No answer from" in grab("list", GRAB_URL=address, GRAB_KEY=key).stderr


@pytest.mark.parametrize(
    ("arguments", "environment", "cause"),
    [
        (["search", "a cat"], {}, "Nothing is indexed"),
        (["list"], {"GRAB_URL": "http://127.0.0.1"}, "GRAB_KEY"),
        (["list"], {"GRAB_ABTS_WINDOWS": "10, soon"}, "GRAB_ABTS_WINDOWS"),
        (["list"], {"GRAB_ENCODER": "clip"}, "beit3_base_itc_patch16_224"),
        (["run", "search"], {"GRAB_INTERNAL_KEY": "k"}, "GRAB_DATABASE_URL must be set"),
        (["list"], {"GRAB_LAYERS": "smell"}, "GRAB_LAYERS"),
    ],
)
def test_mistakes_get_one_line(tmp_path, arguments, environment, cause):
    done = grab(*arguments, GRAB_DATA=str(tmp_path / "data"), **environment)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert cause in done.stderr


def test_a_folder_scan_passes_over_sidecars_and_loops(folder):
    (folder / "day 1").mkdir()
    for name in ("day 1/A.MP4", "day 1/._A.MP4", "day 1/A.XML", "day 1/A.LRV", "notes.txt"):
        (folder / name).touch()
    (folder / "day 1/loop").symlink_to(folder)
    findings = find_videos([folder, folder / "day 1/A.MP4"])
    assert ([file.name for file in findings.files], findings.faults) == (["A.MP4"], [])
