"""Measures bulk intake: a 5 GB upload that is broken off twice, and scans of a source of 10,000 files."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import psutil

from benchmarks.harness import hardware, header, row, serving

MEGABYTES, BREAKS = 5000, (1234, 3456)
FILES = 10_000
TUS = {"Tus-Resumable": "1.0.0"}


def main() -> None:
    print(hardware())
    header("Task", "Seconds", "Also")
    with TemporaryDirectory() as name:
        scratch = Path(name)
        with serving(scratch / "uploads") as server:
            _upload(server, scratch / "uploads")
        with serving(scratch / "scans", GRAB_SOURCE_ROOTS=name, GRAB_SETTLE_SECONDS="0") as server:
            _scan(server, scratch / "share")


def _megabyte(number: int) -> bytes:
    return number.to_bytes(8) * 125_000


def _upload(server: httpx.Client, data: Path) -> None:
    (process,) = psutil.Process().children()
    began, memory = time.perf_counter(), [process.memory_info().rss]
    described = {"Upload-Length": str(MEGABYTES * 10**6), "Upload-Metadata": "filename YS5teGY="}
    url = server.post("/v1/uploads", headers=TUS | described).raise_for_status().headers["location"]

    def content(offset: int, break_at: int | None) -> Iterator[bytes]:
        for number in range(offset // 10**6, MEGABYTES):
            if number == break_at:
                raise ConnectionAbortedError
            memory.append(process.memory_info().rss)
            yield _megabyte(number)[max(offset - number * 10**6, 0) :]

    for break_at in (*BREAKS, None):
        offset = server.head(url, headers=TUS).headers["upload-offset"]
        headers = TUS | {"Upload-Offset": offset, "Content-Type": "application/offset+octet-stream"}
        with suppress(ConnectionAbortedError, httpx.WriteError):
            server.patch(url, content=content(int(offset), break_at), headers=headers).raise_for_status()
        time.sleep(2 if break_at else 0)  # for the server to store what it had
    seconds = time.perf_counter() - began

    sent, stored = hashlib.sha256(), hashlib.sha256()
    for number in range(MEGABYTES):
        sent.update(_megabyte(number))
    for piece in sorted(data.glob("files/uploads/*/0*")):
        stored.update(piece.read_bytes())
    if sent.digest() != stored.digest() or not server.get(url).json()["video_id"]:
        raise SystemExit("The upload is not whole.")
    row("5 GB by tus, broken off twice", f"{seconds:.0f}", f"Memory rose by {(max(memory) - memory[0]) / 1e6:.0f} MB")


def _scan(server: httpx.Client, share: Path) -> None:
    for number in range(FILES):
        (folder := share / str(number // 100)).mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.mp4").touch()
    path = "/v1/sources/" + server.post("/v1/sources", json={"location": str(share), "paused": True}).json()["id"]

    def scan() -> str:
        began, last = time.perf_counter(), server.patch(path, json={"paused": False}).json()["scanned_at"]
        while server.get(path).json()["scanned_at"] == last:
            time.sleep(0.2)
        return f"{time.perf_counter() - began:.1f}"

    row(f"First scan of {FILES:,} files", scan(), "")
    queued = server.get(path).json()["unindexed"]
    seconds = scan()
    row("Second scan", seconds, f"While {queued:,} were still queued. Videos: {server.get(path).json()['videos']:,}")


if __name__ == "__main__":
    main()
