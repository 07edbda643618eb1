"""Finds the subtitle file that lies beside a video, by its name."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from grab_shared.originals import SourceFile
from grab_shared.sources.walk import is_passed_over, is_video_name

SUFFIXES = ("srt", "vtt", "ass", "ssa")  # the first is preferred
MOST_TAGS = 3
# What may stand between the video's name and the suffix: a language's code or name, or a word such as `sdh`.
TAG = re.compile(
    r"[a-z]{2,3}(?:[-_](?!forced)[a-z0-9]{2,8})*|auto|default|arabic|chinese|czech|danish|dutch|english|finnish|french"
    r"|german|greek|hebrew|hindi|italian|japanese|korean|norwegian|polish|portuguese|russian|spanish|swedish|turkish"
)
ENGLISH = re.compile(r"en(?:g|glish)?(?:[-_]|$)")


def is_subtitles_name(name: str) -> bool:
    return name.lower().endswith(tuple(f".{suffix}" for suffix in SUFFIXES))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def stem_of(name: str) -> str:
    return name.rpartition(".")[0] or name


class Listing:
    """The names in one folder."""

    def __init__(self, names: Collection[str]) -> None:
        self._sidecars: dict[str, list[tuple[str, list[str]]]] = defaultdict(list)  # with their tags, by what they name
        sidecars = [name for name in names if is_subtitles_name(name) and not is_passed_over(name)]
        videos = {_folded(each) for name in names if sidecars and is_video_name(name) for each in (name, stem_of(name))}
        for name in sidecars:
            named = _folded(stem_of(name))
            tags: list[str] = []
            self._sidecars[named].append((name, tags))
            while named not in videos and len(tags) < MOST_TAGS:  # film.de.srt is film.de.mp4's, if there is one
                named, _, tag = named.rpartition(".")
                if not TAG.fullmatch(tag):
                    break
                self._sidecars[named].append((name, tags := [tag, *tags]))

    def beside(self, video: str) -> list[str]:
        """Best first. The spoken language is not known yet, so a name without one is the best guess."""

        def rank(sidecar: tuple[str, list[str]]) -> tuple[object, ...]:
            name, tags = sidecar
            is_original = any(tag.endswith("-orig") for tag in tags)  # as yt-dlp marks what is not translated
            likely = (not tags, is_original, any(map(ENGLISH.match, tags)))
            exact = (name.startswith(f"{video}."), name.startswith(stem_of(video)))
            suffix = SUFFIXES.index(name.lower().rpartition(".")[2])
            return [not each for each in (*likely, *exact)], len(tags), suffix, name

        found = (each for named in {video, stem_of(video)} for each in self._sidecars.get(_folded(named), ()))
        return [name for name, _ in sorted(found, key=rank)]


class Sidecars:
    """Those on disk. Each folder is listed once, however many videos it has."""

    def __init__(self, is_allowed: Callable[[Path], bool] = bool) -> None:
        self.is_allowed = is_allowed
        self._listings: dict[Path, Listing] = {}

    def of(self, video: Path) -> SourceFile | None:
        folder = video.parent
        if folder not in self._listings:
            self._listings[folder] = Listing([])
            with suppress(OSError):
                self._listings[folder] = Listing(os.listdir(folder))  # noqa: PTH208 (paths cost more than names)
        for name in self._listings[folder].beside(video.name):
            real = Path(os.path.realpath(folder / name))
            with suppress(OSError):
                if self.is_allowed(real) and real.is_file():
                    return SourceFile.at(real)
        return None
