"""Indexes the awkward files with every layer, and checks each against its label. Exits with 1 if any is wrong.

It needs ffmpeg, which makes the files and is the second opinion on their pictures.
"""

import csv
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from time import sleep
from typing import Any

import httpx
import numpy as np
import typer
from PIL import Image

from benchmarks.harness import ALL_LAYERS, GRAB, Shared, environment, read_lines, serving

TOLERANCE_SECONDS = 0.021  # about half a frame
SAME_PICTURE = 50  # mean difference, of 255. Tone mapping makes up to about 40, and another shot 100 or more.
COPIES = ("base.mp4", "UPPER.MP4", "take1:final.mp4", "-100% é #1?.mp4")
TO_UPLOAD = "cover_only.m4a"  # a folder scan passes over its suffix
TO_MEND = ("cut_nomoov.mp4", "empty.mp4", "notes.mp4")

Faults = Iterator[str]


@dataclass(frozen=True)
class Video:
    client: httpx.Client
    facts: dict[str, Any]
    path: Path

    def get(self, route: str, **query: float) -> httpx.Response:
        return self.client.get(f"/v1/videos/{self.facts['id']}/{route}", params=query).raise_for_status()

    def items(self, route: str) -> list[dict[str, Any]]:
        return list(self.get(route).json()["items"])

    def picture(self, route: str, time: float) -> Image.Image:
        return Image.open(BytesIO(self.get(route, time=time).content))

    def start_of_clip(self, time: float) -> Image.Image:
        clip = self.path.parent.with_name("clip.mp4")
        clip.write_bytes(self.get("clip", start=time, end=time + 0.2).content)
        return decoded(clip, 0)

    def timecode(self, time: float) -> str:
        moments = [{"video_id": self.facts["id"], "start": time, "end": time + 1}]
        table = self.client.post("/v1/exports", json={"format": "csv", "moments": moments}).raise_for_status()
        return next(csv.DictReader(table.text.splitlines()))["source_in"]


def decoded(path: Path, time: float) -> Image.Image:
    command = ["ffmpeg", "-v", "error", "-i", str(path), "-ss", str(time), "-frames:v", "1", "-f", "apng", "-"]
    return Image.open(BytesIO(subprocess.run(command, check=True, capture_output=True).stdout))


def miniature(picture: Image.Image) -> np.ndarray:
    return np.asarray(picture.convert("RGB").resize((16, 16), Image.Resampling.BOX), float)


@cache
def three_shots(path: Path) -> np.ndarray:
    """The test card, the colour bars and the stripes, of which most of the files are made."""
    return np.stack([miniature(decoded(path, time)) for time in (1, 3, 5)])


def expect(what: str, found: object, wanted: object) -> Faults:
    if found != wanted:
        yield f"{what} is {found!r}, and should be {wanted!r}"


def near(what: str, found: list[float], wanted: list[float], tolerance: float = TOLERANCE_SECONDS) -> Faults:
    if len(found) != len(wanted) or not np.allclose(found, wanted, rtol=0, atol=tolerance):
        yield f"{what} is {found}, and should be {wanted}"


def check(video: Video, label: dict[str, Any]) -> Faults:
    facts = video.facts
    yield from expect("status", facts["status"], label["status"])
    if facts["status"] == "failed":
        cause = {TO_UPLOAD: "no video stream", "empty.mp4": "empty"}.get(facts["name"], "not a video")
        yield from expect(f"{cause!r} in its error", cause in facts["error"], True)
        yield from expect("retryable", facts["retryable"], False)
        return
    yield from expect("layers' errors", {name for name in facts["layer_errors"] if name != "visual"}, set())
    yield from expect("layers", set(facts["layers"]), set(ALL_LAYERS.split(",")))
    for side in label.keys() & {"width", "height"}:
        yield from expect(side, facts[side], label[side])
    if "duration" in label:
        yield from near("duration", [facts["duration"]], [label["duration"]])
    for route in ("frame", "thumbnail"):
        width, height = video.picture(route, 0).size
        yield from near(f"{route}'s aspect", [width / height], [label.get("aspect", facts["width"] / facts["height"])])

    shots = video.items("shots")
    starts = [shot["start"] for shot in shots]
    yield from expect("shots' edges", [*starts, facts["duration"]], [0, *(shot["end"] for shot in shots)])
    if "cuts" in label:
        yield from near("cuts", starts[1:], label["cuts"])
    if label.get("cuts"):
        yield from check_pictures(video, [*starts, facts["duration"]])
    if "speech" in label:
        said = " ".join(line["text"] for line in video.items("transcript"))
        yield from expect("speech", " ".join(re.findall(r"\w+", said.lower())), label["speech"])
    if facts["name"] in NOTES:
        yield from NOTES[facts["name"]](video)


def check_pictures(video: Video, edges: list[float]) -> Faults:
    """From a shot's first instant to its last, every route shows that shot, and upright."""
    references = three_shots(video.path if video.path.stem == "rotate90" else video.path.with_name("base.mp4"))
    for number, (start, end) in enumerate(list(pairwise(edges))[:3]):
        pictures = {
            "first frame": video.picture("frame", start),
            "last frame": video.picture("frame", end - 0.01),
            "thumbnail": video.picture("thumbnail", start),
            "clip": video.start_of_clip(start),
        }
        for what, picture in pictures.items():
            distances = np.abs(references - miniature(picture)).mean(axis=(1, 2, 3))
            if distances.argmin() != number or distances[number] > SAME_PICTURE:
                yield f"the {what} of shot {number} shows something else"


def found_once(video: Video) -> Faults:
    copies = [each["id"] for name, each in listed(video.client).items() if name in COPIES]
    yield from expect("names in a search of all four", len(found_in(video, copies)), 1)
    yield from searchable(video)


def searchable(video: Video) -> Faults:
    yield from expect("what a search of it finds", found_in(video, [video.facts["id"]]), {video.facts["id"]})


def found_in(video: Video, ids: list[str]) -> set[str]:
    reply = video.client.post("/v1/search", json={"query": "a test pattern", "video_ids": ids}).raise_for_status()
    return {moment["video_id"] for moment in reply.json()["items"]}


def half_copied(video: Video) -> Faults:
    end = f"end at 0:{video.facts['duration']:05.2f}"
    yield from expect(f"{end!r} in its error", end in (video.facts["error"] or ""), True)
    yield from searchable(video)


def bars_soon_after_the_cut(video: Video) -> Faults:
    bars = three_shots(video.path.with_name("base.mp4"))[1]
    for picture in (video.picture("frame", 2.2), video.start_of_clip(2.2)):
        yield from near("the difference from colour bars at 2.2 s", [np.abs(miniature(picture) - bars).mean()], [0], 5)


def no_combs(video: Video) -> Faults:
    """In a comb, a row is less like the next row than like the one after that."""
    for route in ("thumbnail", "frame"):
        rows = np.asarray(video.picture(route, 1).convert("L"), float)
        one, two = (np.abs(rows[step:] - rows[:-step]).mean() for step in (1, 2))
        if one > 0.75 * two:
            yield f"the {route} is combed"


def bright_white(video: Video) -> Faults:
    if (white := miniature(video.picture("thumbnail", 3)).min(axis=2).max()) <= 220:
        yield f"white is {white:.0f} of 255"


def true_green(video: Video) -> Faults:
    for picture in (video.picture("thumbnail", 1), video.picture("frame", 1), video.start_of_clip(1)):
        yield from near("RGB", miniature(picture)[8, 8].tolist(), [32, 192, 64], 5)


def one_size(video: Video) -> Faults:
    yield from expect("the size after 2 s", video.picture("frame", 3).size, video.picture("frame", 1).size)


def timecode_of_shot(number: int, wanted: str) -> Callable[[Video], Faults]:
    return lambda video: expect("timecode", video.timecode(video.items("shots")[number]["start"]), wanted)


def late_speech(video: Video) -> Faults:
    yield from near("the speech's start", [line["start"] for line in video.items("transcript")[:1]], [2], 0.3)


def a_keyframe_each(video: Video) -> Faults:
    yield from expect("keyframes' seconds", [int(each["time"]) for each in video.items("keyframes")], [0, 1, 2])


def few_keyframes(video: Video) -> Faults:
    if (count := len(video.items("keyframes"))) > 5:
        yield f"it has {count} keyframes"


NOTES: dict[str, Callable[[Video], Faults]] = {
    **dict.fromkeys(COPIES, found_once),
    "start600.ts": bars_soon_after_the_cut,
    "interlaced.ts": no_combs,
    "hdr_pq.mp4": bright_white,
    "hdr_hlg.mov": bright_white,
    "fullrange709.webm": true_green,
    "reschange.ts": one_size,
    "prores_tc.mov": timecode_of_shot(0, "01:00:00:00"),
    "tc.mxf": timecode_of_shot(0, "10:00:00:00"),
    "dropframe.mov": timecode_of_shot(1, "00:01:00;02"),
    "nondrop.mov": timecode_of_shot(1, "00:01:00:00"),
    "cut_faststart.mp4": half_copied,
    "cut.mkv": half_copied,
    "audio_late.mkv": late_speech,
    "flat.mp4": a_keyframe_each,
    "three_hours.mp4": few_keyframes,
}


def index(folder: Path, data: Path) -> None:
    """Its exit status says nothing here, since some files are meant to fail."""
    subprocess.run([GRAB, "index", folder, "--data", data], env=environment(ALL_LAYERS), stderr=subprocess.DEVNULL)


def listed(client: httpx.Client) -> dict[str, dict[str, Any]]:
    return {video["name"]: video for video in client.get("/v1/videos?limit=1000").raise_for_status().json()["items"]}


def main(shared: Shared) -> None:
    labels = read_lines(shared / "footage/awkward.jsonl")
    faults: dict[str, list[str]] = {label["video"]: [] for label in labels}
    with TemporaryDirectory() as scratch:
        folder, data = Path(scratch) / "files", Path(scratch) / "data"
        subprocess.run(["bash", shared / "tools/make_awkward.sh", folder], check=True)
        index(folder, data)
        with serving(data, GRAB_LAYERS=ALL_LAYERS) as client:
            client.post("/v1/videos", files={"file": (TO_UPLOAD, (folder / TO_UPLOAD).read_bytes())}).raise_for_status()
            while (videos := listed(client))[TO_UPLOAD]["status"] in ("queued", "indexing"):
                sleep(0.2)
            for label in labels:
                name = label["video"]
                try:
                    faults[name] += check(Video(client, videos[name], folder / name), label)
                except (httpx.HTTPStatusError, LookupError) as error:
                    faults[name].append(repr(error))
            for name in TO_MEND:
                shutil.copy(folder / "base.mp4", folder / name)
            index(folder, data)
            for name in TO_MEND:
                faults[name] += expect("status with other bytes", listed(client)[name]["status"], "ready")

    for name, its in faults.items():
        for fault in its:
            print(f"{name}: {fault}")
    right = sum(not its for its in faults.values())
    print(f"{right} of {len(faults)} files are right.")
    sys.exit(right < len(faults))


if __name__ == "__main__":
    typer.run(main)
