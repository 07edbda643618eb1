"""Kills processes at random while users upload, search and delete, and then checks that nothing is lost or left."""

import random
import signal
import struct
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from threading import Event

import httpx
from sqlmodel import select

from grab_shared.consistency import find_losses
from grab_shared.sweeper import Leftover, Sweeper
from grab_shared.tables import JobRow
from tests.conftest import eventually, finished, items, post, upload
from tests.footage import stills, write_video

QUERIES = ("an astronaut", "a cup of coffee", "a cat", "a rocket")
PROMPT_SECONDS = 45  # longer than every deadline along a request's way, so this is a hang and not a slow machine


def originals(folder):
    """Each has two still shots, and three stretches."""
    return [write_video(folder / f"{number}.mp4", stills(60, 190, first=number), rate=10) for number in range(3)]


def outcome(client, video_id):
    cuts = [(shot["start"], shot["end"]) for shot in items(client, f"videos/{video_id}/shots")]
    tops = (post(client, "search", query=query, video_ids=[video_id])["items"][0] for query in QUERIES[1:3])
    return cuts, [(top["start"], top["end"]) for top in tops]


class Users:
    def __init__(self, client, stores, folder, seed):
        """`stores` is a wiring on the same database and files."""
        self.stores = stores
        self.client, self.random, self.done = client, random.Random(seed), Event()
        self.files = originals(folder)
        self.calm_ids = [finished(client, upload(client, file))["id"] for file in self.files]
        self.calm = [outcome(client, video_id) for video_id in self.calm_ids]
        self.before = {video["id"] for video in items(client, "videos")}
        self.folders_before = self.folders()
        self.kept, self.tally = {}, Counter()  # by id, the number of its original

    def folders(self):
        files = (file for top in ("runs/", "uploads/") for file in self.stores.files.walk(top))
        return Counter(tuple(file.key.split("/")[:2]) for file in files)

    def ask(self, method, path, **options):
        """None if the gateway is down, or says that something else is."""
        try:
            reply = self.client.request(method, f"/v1/{path}", timeout=PROMPT_SECONDS, **options)
        except (httpx.NetworkError, httpx.RemoteProtocolError):
            self.tally["unanswered"] += 1
            return None
        self.tally[reply.status_code] += 1
        return None if reply.status_code in (503, 507) else reply

    def upload_and_delete(self):
        while not self.done.wait(self.random.uniform(1, 6)):
            number, name = self.random.randrange(len(self.files)), self.random.randbytes(8).hex()
            # A box that players pass over makes its bytes its own.
            data = self.files[number].read_bytes() + struct.pack(">I4s16s", 24, b"free", name.encode())
            options = {"files": {"file": (f"{name}.mp4", data)}, "headers": {"Idempotency-Key": name}}
            reply = eventually(lambda options=options: self.ask("POST", "videos", **options), 600)
            self.kept[reply.raise_for_status().json()["id"]] = number
            self.tally["uploads"] += 1
            if self.random.random() < 0.3:
                del self.kept[doomed := self.random.choice(list(self.kept))]
                reply = eventually(lambda doomed=doomed: self.ask("DELETE", f"videos/{doomed}?purge=true"), 600)
                assert reply.status_code in (204, 404), reply.text  # 404 if a first try was done, and its reply lost
                self.tally["deletions"] += 1

    def search(self, calm):
        while not self.done.wait(0.5):
            if reply := self.ask("POST", "search", json={"query": "a cat", "video_ids": self.calm_ids}):
                assert places(reply.raise_for_status().json()) == calm
                self.tally["searches"] += 1

    def during(self, trouble):
        calm = places(post(self.client, "search", query="a cat", video_ids=self.calm_ids))
        with ThreadPoolExecutor() as pool:
            busy = [pool.submit(self.upload_and_delete), pool.submit(self.search, calm)]
            try:
                trouble()
            finally:
                self.done.set()
            for each in busy:
                each.result()

    def check(self):
        stores = self.stores
        eventually(lambda: self.ask("POST", "search", json={"query": "a cat"}))
        for video_id, number in self.kept.items():
            eventually(lambda video_id=video_id: not items(self.client, f"videos/{video_id}/jobs"), 900)
            video = self.client.get(f"/v1/videos/{video_id}").json()
            assert set(video["layers"].values()) == {"ready"}, video
            assert outcome(self.client, video_id) == self.calm[number]
        videos = items(self.client, "videos", limit=1000)
        assert sorted(video["id"] for video in videos) == sorted([*self.before, *self.kept])
        with stores.database.read() as session:
            assert session.exec(select(JobRow)).all() == []
        assert self.tally["uploads"]
        assert self.tally["unanswered"] + self.tally[503] + self.tally[507]

        sweeper = Sweeper(stores.database, stores.files, seconds=-5)  # as it would a day later
        sweeper.finish_discards()
        for found in list(sweeper.survey()):
            assert isinstance(found, Leftover)
            sweeper.clear(found)
            self.tally["leftovers"] += 1
        assert not any(find_losses(stores.database, stores.files))
        sizes = sorted(
            (folder[0], count) for folder, count in self.folders().items() if folder not in self.folders_before
        )
        assert sizes == [("runs", 2)] * len(self.kept) + [("uploads", 1)] * len(self.kept)
        print(dict(self.tally))


def places(page):
    return sorted((each["video_id"], each["start"], each["end"]) for each in page["items"])


def kill_at_random(processes, weights, faults, seed):
    """Each is started again after a moment, as a supervisor would. Outages overlap."""
    chance, killed = random.Random(seed), Counter()

    def revive():
        for process in processes.values():
            if (
                not process.running or process.running.poll() is not None
            ):  # Postgres won't start beside its old children
                process.start()

    bag = [name for name, weight in weights.items() for _ in range(weight)]
    order = (name for _ in range(faults) for name in chance.sample(bag, len(bag)))  # so that none is passed over
    for name, pause, outage in [(name, chance.uniform(1, 4), chance.uniform(0, 1.5)) for name in islice(order, faults)]:
        time.sleep(pause)
        eventually(lambda name=name: revive() or processes[name].is_ready(), 600)
        processes[name].stop(signal.SIGKILL)
        killed[name] += 1
        time.sleep(outage)
        revive()
    eventually(lambda: revive() or all(process.is_ready() for process in processes.values()), 600)
    print(dict(killed))
