"""Finds the videos in a folder."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

SUFFIXES = (
    ".264", ".265", ".3g2", ".3gp", ".asf", ".avi", ".divx", ".dv", ".f4v", ".flv", ".gif", ".gxf", ".h264", ".h265",
    ".hevc", ".ivf", ".m1v", ".m2t", ".m2ts", ".m2v", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".mxf",
    ".nut", ".ogm", ".ogv", ".qt", ".rm", ".rmvb", ".ts", ".vob", ".webm", ".wmv", ".wtv", ".y4m",
)  # fmt: skip
# Where file servers keep what was deleted, old versions and previews. Many more begin with a dot.
SERVERS_OWN = {
    "#recycle", "#snapshot", "$recycle.bin", "@eadir", "@recently-snapshot", "@recycle", "@sharesnap", "dfsrprivate",
    "lost+found", "network trash folder", "recycler", "system volume information", "~snapshot",
}  # fmt: skip
LARGEST_SCRIPT = 2**20  # bytes. Larger files are not opened to see what they are.


def is_passed_over(name: str) -> bool:
    # Hidden names include the `._*` files that macOS leaves on cards and shares.
    return name.startswith((".", "@GMT-")) or name.lower() in SERVERS_OWN


def is_video_name(name: str) -> bool:
    return name.lower().endswith(SUFFIXES) and not is_passed_over(name)


def _is_typescript(path: Path) -> bool:
    """It shares two suffixes with transport streams, whose first few packets always hold a zero byte."""
    if path.suffix in (".ts", ".mts"):
        with suppress(OSError):  # whoever reads it next reports that
            facts = path.lstat()
            if stat.S_ISREG(facts.st_mode) and 0 < facts.st_size < LARGEST_SCRIPT:
                with path.open("rb") as file:
                    return b"\0" not in file.read(4096)
    return False


def walk(root: Path, on_error: Callable[[OSError], None], may_enter: Callable[[Path], bool] = bool) -> Iterator[Path]:
    """Through symlinks, entering each real folder once."""
    visited = set()
    for folder, subfolders, names in os.walk(root, onerror=on_error, followlinks=True):
        real = Path(folder).resolve()
        if real in visited or not may_enter(real):
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = sorted(name for name in subfolders if not is_passed_over(name))
        yield from (real / name for name in sorted(names) if is_video_name(name) and not _is_typescript(real / name))
