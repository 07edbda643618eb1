"""Finds the videos among the paths that a user names."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from grab_shared.originals import SourceFile, absolute
from grab_shared.sources.sidecars import Sidecars, is_subtitles_name
from grab_shared.sources.walk import walk


@dataclass
class Findings:
    files: list[SourceFile] = field(default_factory=list)
    places: list[Path] = field(default_factory=list)  # named paths where files may have gone from
    faults: list[tuple[str, str]] = field(default_factory=list)  # a path, and why it can't be read

    def note(self, error: OSError) -> None:
        self.faults.append((str(error.filename), f"{error.strerror}."))


def find_videos(paths: Iterable[Path]) -> Findings:
    """A file that is named outright is taken whatever its suffix, unless that is one of subtitles."""
    findings, sidecars = Findings(), Sidecars()
    files: dict[Path, SourceFile] = {}
    for named in paths:
        is_folder = named.is_dir()
        if is_folder or not named.exists():
            findings.places.append(named)
        for path in walk(named, findings.note) if is_folder else [named]:
            try:
                source = SourceFile.at(absolute(path))
            except OSError as error:
                findings.note(error)
                continue
            if is_subtitles_name(path.name):  # as `grab index *` names them
                continue
            if path.is_file():
                files[source.path] = source.with_sidecar(sidecars.of(source.path))
            else:
                findings.faults.append((str(path), "It is not a regular file."))
    findings.files = list(files.values())
    return findings
