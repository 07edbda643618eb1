"""Runs `grab` as a user does, and watches it from outside."""

import json
import os
import platform
import re
import secrets
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import httpx
import psutil
import typer
from huggingface_hub import snapshot_download

from grab_embed.siglip import REPOSITORY, REVISION
from grab_ingest.speech.models import DEFAULT_MODEL, prepare
from grab_shared.settings import Settings
from scripts.sample import sample_folder
from scripts.wheels import CACHE, transnet_weights

GRAB = Path(sys.executable).with_name("grab")
WORK = CACHE / "benchmarks"
# Our own queries on `natural`, model-labelled: for the clips that its labels leave out, and for what it lacks.
FURTHER, ABSENT = (Path(__file__).with_name("labels") / name for name in ("further.jsonl", "absent.jsonl"))

Shared = Annotated[Path, typer.Argument(help="The folder with footage/ and tools/.")]
Peer = Annotated[Path, typer.Argument(help="The Python of an environment that has VidXP.")]
ALL_LAYERS = "visual,speech,text"


class Cost(NamedTuple):
    seconds: float
    gigabytes: float  # the peak resident memory of the command and its children, added together


def environment(layers: str = "visual") -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GRAB_")}
    return inherited | {"GRAB_LAYERS": layers, "GRAB_TRANSNET_WEIGHTS": str(transnet_weights())}


def index(path: Path, data: Path, layers: str = "visual") -> Cost:
    """The whole of `grab index`, from start-up to exit."""
    began, peak = time.perf_counter(), 0
    with psutil.Popen(
        [GRAB, "index", path, "--data", data], env=environment(layers), stderr=subprocess.DEVNULL
    ) as command:
        while command.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [command, *command.children()]))
            time.sleep(0.1)
    if command.returncode:
        sys.exit(f"grab index {path} failed. Run it by itself to see why.")
    return Cost(time.perf_counter() - began, peak / 1e9)


def cache_models(scratch: Path) -> None:
    index(sample_folder(), scratch / "warm-up")
    prepare(DEFAULT_MODEL, None, Settings().cache)
    snapshot_download(REPOSITORY, revision=REVISION)  # VidXP needs more of its files than we do


def vidxp(shared: Path, peer: Path, *arguments: Path) -> dict[str, float]:
    done = subprocess.run([peer, shared / "tools/vidxp_peer.py", *arguments], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return dict(json.loads(done.stdout.splitlines()[-1]))


@contextmanager
def serving(data: Path, **variables: str) -> Iterator[httpx.Client]:
    key = secrets.token_hex()
    command = [str(GRAB), "serve", "--data", str(data), "--port", "0"]
    settings = environment() | {"GRAB_ADMIN_KEY": key} | variables
    with subprocess.Popen(command, env=settings, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            address = next(found[1] for line in server.stderr if (found := re.search(r"serving at (\S+),", line)))
            with httpx.Client(base_url=address, headers={"Authorization": f"Bearer {key}"}, timeout=60) as client:
                yield client
        finally:
            server.terminate()


def read_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def made_by_joining(shared: Path, kind: str, *sources: Path) -> Path:
    """The folder that make_reels.py makes from clips, made once. It needs ffmpeg."""
    folder = WORK / kind
    if not folder.exists():
        command = [sys.executable, shared / "tools/make_reels.py", kind, *sources, folder]
        subprocess.run(list(map(str, command)), check=True, capture_output=True)
    return folder


def labelled_sets(shared: Path) -> dict[str, tuple[Path, Path]]:
    """Each set's folder of videos, and its labels."""
    natural, captioned = shared / "footage/natural", shared / "footage/captioned"
    reels = made_by_joining(shared, "moments", captioned, captioned.with_suffix(".jsonl"))
    folders = {"natural": natural, "captioned": captioned, "reels": reels}
    return {name: (folder, folder.with_suffix(".jsonl")) for name, folder in folders.items()}


def hardware() -> str:
    described = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", described.read_text()) if described.exists() else None
    return f"{name[1] if name else platform.processor()}, {os.cpu_count()} cores"


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))
