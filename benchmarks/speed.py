"""Indexing and search beside VidXP, in one run. Exits with 1 if either takes more than half of VidXP's time."""

import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from benchmarks.harness import (
    Peer,
    Shared,
    cache_models,
    hardware,
    header,
    index,
    made_by_joining,
    read_lines,
    row,
    serving,
    vidxp,
)

TARGET = 2


def main(shared: Shared, peer: Peer) -> None:
    natural, labels = shared / "footage/natural", shared / "footage/natural.jsonl"
    speed = made_by_joining(shared, "speed", natural)
    ratios = []

    def compare(task: str, ours: float, theirs: float, unit: str, note: str) -> None:
        ratios.append(theirs / ours)
        row(task, f"{ours:.1f} {unit}", f"{theirs:.1f} {unit}", f"{ratios[-1]:.1f}×", note)

    print(hardware())
    header("Task", "GRAB", "VidXP", "Ratio", "GRAB also")
    with TemporaryDirectory() as name:
        scratch = Path(name)
        cache_models(scratch)
        for folder, extra in ((speed, ()), (natural, (labels, scratch / "answers.jsonl"))):
            cost, theirs = index(folder, scratch / folder.name), vidxp(shared, peer, folder, *extra)
            compare(f"Index `{folder.name}`", cost.seconds, theirs["index_seconds"], "s", f"{cost.gigabytes:.2f} GB")

        waits = []
        with serving(scratch / natural.name) as client:
            for label in read_lines(labels):
                began = time.perf_counter()
                client.post("/v1/search", json={"query": label["query"]}).raise_for_status()
                waits.append(1000 * (time.perf_counter() - began))
        slow = f"95th percentile {statistics.quantiles(waits, n=20)[-1]:.0f} ms"
        compare("Search `natural`, median", statistics.median(waits), theirs["search_median_ms"], "ms", slow)
        print("\nVidXP's answers on `natural`:", flush=True)
        subprocess.run([sys.executable, shared / "tools/score.py", labels, scratch / "answers.jsonl"], check=True)
    sys.exit(min(ratios) < TARGET)


if __name__ == "__main__":
    typer.run(main)
