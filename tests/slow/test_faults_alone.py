"""`grab serve`, killed and with its disk full. The disk is a small tmpfs, so that needs root on Linux."""

import os
import subprocess
import time
from contextlib import contextmanager, suppress

import httpx
import pytest

from grab_cli.wiring import Wiring
from grab_shared.settings import Settings
from scripts.servers import Process, answers, loopback_address
from tests.conftest import GRAB, KEY
from tests.faults import Users, kill_at_random


@contextmanager
def in_use(data, folder):
    host = loopback_address()
    settings = {"GRAB_ADMIN_KEY": KEY, "GRAB_STRETCH_SECONDS": "10", "GRAB_LAYERS": "visual,speech,text"}
    command = [GRAB, "serve", "--data", data, "--host", host]
    server = Process(
        command, folder / "serve.log", lambda: answers(f"http://{host}:8000/readyz"), env=os.environ | settings
    )
    try:
        server.start().wait_until_ready()
        with httpx.Client(
            base_url=f"http://{host}:8000", headers={"Authorization": f"Bearer {KEY}"}, timeout=120
        ) as client:
            stores = Wiring(Settings(data=data))
            users = Users(client, stores, folder, seed=1)
            yield server, users
            users.check()
            stores.database.reader.dispose()
    finally:
        server.stop()


def test_it_loses_nothing_when_it_is_killed(tmp_path):
    with in_use(tmp_path / "data", tmp_path) as (server, users):
        users.during(lambda: kill_at_random({"serve": server}, {"serve": 1}, faults=12, seed=1))


@pytest.fixture
def disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", disk]).returncode:
        pytest.skip("A tmpfs can't be mounted.")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_it_loses_nothing_when_its_disk_fills(tmp_path, disk):
    def fill_and_free():
        for _ in range(3):
            time.sleep(6)
            with (disk / "filler").open("wb", buffering=0) as filler:
                for _ in range(150):  # and again, with whatever GRAB frees
                    with suppress(OSError):
                        while filler.write(bytes(2**16)):
                            pass
                    time.sleep(0.1)
            (disk / "filler").unlink()

    with in_use(disk / "data", tmp_path) as (_, users):
        users.during(fill_and_free)
        with (disk / "filler").open("wb", buffering=0) as filler, suppress(OSError):
            while filler.write(bytes(2**16)):
                pass
        large = users.client.post("/v1/videos", files={"file": ("large.mp4", bytes(5 * 10**6))})
        (disk / "filler").unlink()
        assert large.status_code in (503, 507)
