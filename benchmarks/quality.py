"""Cuts and moments against labels. Exits with 1 if the defaults miss a target."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Annotated, Any

import httpx
import typer

from benchmarks.harness import (
    ABSENT,
    ALL_LAYERS,
    FURTHER,
    GRAB,
    Shared,
    environment,
    header,
    index,
    labelled_sets,
    read_lines,
    row,
    serving,
)
from grab_cli.evaluate import MEASURES

CUT_TOLERANCE, CUT_F1 = 0.1, 0.93
TARGETS = {
    ("natural", "moment"): {"video_r1": 90, "r1_iou5": 75, "r1_iou7": 60, "known_miou": 70, "confident": 90},
    ("natural", "sequence"): {"r1_iou5": 80, "known_miou": 72},
    ("natural", "text"): {"video_r1": 100, "r1_iou7": 75},
    ("natural", "clip"): {"known_miou": 85},
    ("reels", "moment"): {"r1_iou7": 55, "known_miou": 88},
}


def main(shared: Shared, data: Annotated[Path, typer.Argument(help="Where to keep the indexes.")]) -> None:
    index(shared / "footage/cuts", data / "cuts")
    with serving(data / "cuts") as client:
        missed = ["cut F1"] if cut_f1(client, read_lines(shared / "footage/cuts.jsonl")) < CUT_F1 else []

    sets = labelled_sets(shared)
    for name, (folder, _) in sets.items():
        index(folder, data / name, ALL_LAYERS if name == "natural" else "visual")
    runs = [(name, data / name, labels) for name, (_, labels) in sets.items()]
    runs += [("ours", data / "natural", labels) for labels in (FURTHER, ABSENT)]
    header("Set", "Queries", "Search", *(f"`{measure}`" for measure in MEASURES))
    for name, library, labels in runs:
        printed = subprocess.check_output([GRAB, "eval", labels, "--json", "--data", library], env=environment())
        for scores in json.loads(printed)["items"]:
            figures = (f"{scores[measure]:.0f}" if measure in scores else "" for measure in MEASURES)
            row(name, f"{scores['queries']} {scores['kind']}", scores["search"], *figures)
            targets = TARGETS.get((name, scores["kind"]), {}) if scores["search"] == "default" else {}
            missed += (
                f"{name} {scores['kind']} {measure}" for measure in targets if scores[measure] < targets[measure]
            )
    if missed:
        sys.exit(f"Under target: {', '.join(missed)}.")


def cut_f1(client: httpx.Client, labels: list[dict[str, Any]]) -> float:
    ids = {video["name"]: video["id"] for video in client.get("/v1/videos?limit=1000").json()["items"]}
    right = found = true = 0
    for label in labels:
        cuts = [shot["start"] for shot in client.get(f"/v1/videos/{ids[label['video']]}/shots").json()["items"][1:]]
        found, true = found + len(cuts), true + len(label["cuts"])
        for time in label["cuts"]:
            if near := [cut for cut in cuts if abs(cut - time) <= CUT_TOLERANCE]:
                cuts.remove(near[0])  # one cut can be right only once
                right += 1
    f1 = 2 * right / (found + true)
    print(f"Cuts: F1 {f1:.3f}. {right} of {true} found, and {found - right} false.")
    return f1


if __name__ == "__main__":
    typer.run(main)
