"""A flood of searches, and then a soak. Exits with 1 if the flood isn't shed, or memory keeps growing."""

import asyncio
import itertools
import statistics
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import httpx
import psutil
import typer

from benchmarks.harness import Shared, hardware, header, read_lines, row, serving

OVERLOAD, FLOOD_SECONDS, RECOVERY_SECONDS = 5, 30, 10
FLAT = 1.05  # memory at the end, over that a third of the way in


def main(
    shared: Shared,
    data: Annotated[Path, typer.Argument(help="An index of `natural`.")],
    minutes: Annotated[float, typer.Option(help="Of the soak.")] = 30,
    flood: bool = True,
) -> None:
    labels = read_lines(shared / "footage/natural.jsonl")
    queries = (f"{label['query']} {number}" for number, label in enumerate(itertools.cycle(labels)))  # no two alike
    print(hardware())
    with serving(data, GRAB_REQUESTS_PER_MINUTE="1000000") as client:
        is_shed = not flood or asyncio.run(overload(client, queries))
        is_flat = not minutes or soak(client, queries, minutes)
    sys.exit(not (is_shed and is_flat))


async def overload(like: httpx.Client, queries: Iterator[str]) -> bool:
    limits = httpx.Limits(max_connections=None)
    async with httpx.AsyncClient(base_url=like.base_url, headers=like.headers, timeout=60, limits=limits) as client:

        async def search(after: float = 0) -> tuple[int, float]:
            await asyncio.sleep(after)
            began = time.perf_counter()
            reply = await client.post("/v1/search", json={"query": next(queries)})
            return reply.status_code, time.perf_counter() - began

        async def in_turn(count: int) -> list[tuple[int, float]]:
            return [await search() for _ in range(count)]

        calm = await in_turn(42)
        began = time.perf_counter()
        await asyncio.gather(*(in_turn(21) for _ in range(4)))
        capacity = 84 / (time.perf_counter() - began)
        rate = OVERLOAD * capacity
        began = time.perf_counter()
        flood = await asyncio.gather(*(search(number / rate) for number in range(round(rate * FLOOD_SECONDS))))
        drained = time.perf_counter() - began - FLOOD_SECONDS
        after = await in_turn(42)

    print(f"It serves {capacity:.1f} searches a second. At {rate:.0f}, it was idle {drained:.1f} s after the last.")
    header("When", "Status", "Replies", "Median", "Slowest")
    for when, replies in (("Before", calm), ("In the flood", flood), ("Just after", after)):
        for status, number in sorted(Counter(status for status, _ in replies).items()):
            waits = [1000 * wait for each, wait in replies if each == status]
            row(when, status, number, f"{statistics.median(waits):.0f} ms", f"{max(waits):.0f} ms")
    statuses = [{status for status, _ in replies} for replies in (flood, after)]
    return statuses == [{200, 429}, {200}] and drained < RECOVERY_SECONDS


def soak(client: httpx.Client, queries: Iterator[str], minutes: float) -> bool:
    """A user who searches, looks and lists, about once a second."""
    (server,) = psutil.Process().children()
    header("Minute", "Searches", "Memory")
    sizes, searches, began = [], 0, time.monotonic()
    for sixth in range(1, 7):
        while time.monotonic() < began + sixth * minutes * 10:
            best, *others = client.post("/v1/search", json={"query": next(queries)}).raise_for_status().json()["items"]
            video = f"/v1/videos/{best['video_id']}"
            looks = [each["thumbnail_url"] for each in others] + [f"{video}/frame?time={best['pivot']}", "/v1/videos"]
            for path in looks:
                client.get(path).raise_for_status()
            searches += 1
            time.sleep(0.7)
        sizes.append(sum(each.memory_info().rss for each in [server, *server.children()]))
        row(f"{sixth * minutes / 6:.0f}", searches, f"{sizes[-1] / 1e6:.0f} MB")
    return sizes[-1] <= FLAT * sizes[1]


if __name__ == "__main__":
    typer.run(main)
