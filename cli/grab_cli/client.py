"""What indexing and searching need, whether the library is in a data folder or behind a server."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol
from unicodedata import normalize

from more_itertools import batched

from grab_cli.folders import Findings
from grab_cli.terminal import place_of
from grab_shared.contract import Item, Page, Video
from grab_shared.errors import GrabError
from grab_shared.originals import local_origin, remote_origin
from grab_shared.search_contract import Moments, SearchRequest

IDS_PER_REQUEST = 250  # they go in a URL, which proxies limit to 8 KB


class Client(Protocol):
    def indexing(
        self, findings: Findings, retry: bool, library: str | None = None
    ) -> AbstractContextManager[list[str]]:
        """Add what is new or changed, and index it while the context lasts. Gives the id of every file's video."""

    def page_of_videos(self, cursor: str | None, ids: Sequence[str] | None) -> Page[Video]: ...

    def remove(self, video_id: str, purge: bool = False) -> None: ...

    def search(self, request: SearchRequest, picture: bytes | None = None) -> Moments: ...


def list_videos(client: Client, ids: Sequence[str] | None = None) -> list[Video]:
    """Those of the ids that exist, or all."""
    if ids is not None:
        batches = batched(ids, IDS_PER_REQUEST)
        return [video for batch in batches for video in client.page_of_videos(None, batch).items]
    return every_item(lambda cursor: client.page_of_videos(cursor, None))


def every_item(page_at: Callable[[str | None], Page[Item]]) -> list[Item]:
    pages = [page_at(None)]
    while cursor := pages[-1].next_cursor:
        pages.append(page_at(cursor))
    return [item for page in pages for item in page.items]


def resolve_videos(client: Client, references: Sequence[str]) -> list[Video]:
    videos = list_videos(client)
    return list({video.id: video for reference in references for video in match_videos(videos, reference)}.values())


def match_videos(videos: Sequence[Video], reference: str) -> list[Video]:
    """Those that an id, name, path or folder stands for. There is at least one."""
    if not reference:  # as a path it would be the current folder
        raise GrabError("A video's name can't be empty.")
    origins = (local_origin(Path(reference)), remote_origin(Path(reference)))
    inside = tuple(f"{origin.rstrip('/')}/" for origin in origins)
    by_place = [v for v in videos if reference == v.id or v.origin in origins or (v.origin or "").startswith(inside)]
    if by_place:
        return by_place
    # macOS may spell an accent in a file's name differently from its keyboard.
    by_name = [video for video in videos if normalize("NFC", video.name) == normalize("NFC", reference)]
    if len(by_name) > 1:
        choices = "".join(f"\n  {video.id}  {place_of(video)}" for video in by_name)
        raise GrabError(f"{len(by_name)} videos are called {reference}. Give an id or a path:{choices}")
    if not by_name:
        raise GrabError(f"There is no video {reference}. `grab list` shows them all.")
    return by_name
