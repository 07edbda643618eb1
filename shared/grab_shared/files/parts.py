"""A file that is stored as the pieces in which it arrived. Joining 100 GB would take minutes, and twice the room."""

import io
import json
from bisect import bisect_right
from dataclasses import dataclass
from typing import IO, Literal

from grab_shared.files import FileStore
from grab_shared.files.blocks import BlockReader


def write_manifest(files: FileStore, key: str, parts: dict[int, str], size: int) -> None:
    """`parts` has each piece's key, by where it starts."""
    files.write(key, io.BytesIO(json.dumps({"size": size, "parts": sorted(parts.items())}).encode()))


def pieces_of(files: FileStore, manifest_key: str) -> list[str]:
    return [key for _, key in json.loads(files.read(manifest_key))["parts"]]


@dataclass(frozen=True)
class InParts:
    files: FileStore
    manifest_key: str

    def open(self, mode: Literal["rb"], /) -> IO[bytes]:
        manifest = json.loads(self.files.read(self.manifest_key))
        starts = [start for start, _ in manifest["parts"]] + [manifest["size"]]

        def read(offset: int, length: int) -> bytes:
            pieces, stop = [], min(offset + length, starts[-1])
            for number in range(bisect_right(starts, offset) - 1, bisect_right(starts, stop - 1)):
                first, last = max(offset, starts[number]), min(stop, starts[number + 1])
                pieces.append(self.files.read(manifest["parts"][number][1], first - starts[number], last - first))
            return b"".join(pieces)

        return io.BufferedReader(BlockReader(manifest["size"], read))
