"""What each layer costs, beside VidXP's pictures. Exits with 1 if all three take longer than those."""

import statistics
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from benchmarks.harness import (
    ALL_LAYERS,
    Peer,
    Shared,
    cache_models,
    hardware,
    header,
    index,
    read_lines,
    row,
    serving,
    vidxp,
)


def main(shared: Shared, peer: Peer) -> None:
    natural, labels = shared / "footage/natural", shared / "footage/natural.jsonl"
    print(hardware())
    with TemporaryDirectory() as name:
        data = Path(name) / "natural"
        cache_models(Path(name))
        # Each is added to those before it, so the sum pays for three start-ups.
        costs = {layer: index(natural, data, layer) for layer in ALL_LAYERS.split(",")}
        waits: dict[str, list[float]] = {"visual": [], ALL_LAYERS: []}
        with serving(data) as client:
            hours = sum(video["duration"] for video in client.get("/v1/videos?limit=1000").json()["items"]) / 3600
            for label in read_lines(labels):
                for layers, its in waits.items():
                    began = time.perf_counter()
                    client.post(
                        "/v1/search", json={"query": label["query"], "layers": layers.split(",")}
                    ).raise_for_status()
                    its.append(1000 * (time.perf_counter() - began))
        theirs = vidxp(shared, peer, natural, labels, Path(name) / "answers.jsonl")

    header("Layer", "`natural`", "For an hour", "Peak memory")
    for layer, cost in costs.items():
        row(layer, f"{cost.seconds:.0f} s", f"{cost.seconds / hours / 60:.1f} min", f"{cost.gigabytes:.1f} GB")
    ours = sum(cost.seconds for cost in costs.values())
    for who, seconds in (("All three", ours), ("VidXP's pictures", theirs["index_seconds"])):
        row(who, f"{seconds:.0f} s", f"{seconds / hours / 60:.1f} min", "")
    header("Search", "Median", "95th percentile")
    for layers, its in waits.items():
        row(layers, f"{statistics.median(its):.0f} ms", f"{statistics.quantiles(its, n=20)[-1]:.0f} ms")
    row("VidXP", f"{theirs['search_median_ms']:.0f} ms", "")
    sys.exit(ours >= theirs["index_seconds"])


if __name__ == "__main__":
    typer.run(main)
