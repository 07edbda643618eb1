"""The commands' way to a running server."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import Any, Self, TypeVar
from urllib.parse import unquote

import httpx
from pydantic import BaseModel
from rich.progress import Progress

from grab_cli.client import every_item
from grab_cli.folders import Findings
from grab_cli.terminal import messages, say
from grab_shared.access_contract import Me
from grab_shared.contract import MAX_PAGE, Page, Video
from grab_shared.errors import GrabError
from grab_shared.originals import SourceFile, remote_origin
from grab_shared.principal import Principal
from grab_shared.search_contract import Moments, SearchRequest
from grab_shared.settings import Settings
from grab_shared.subtitles import MAX_SUBTITLES_SIZE
from grab_shared.vocabulary import ShotDetector

Shaped = TypeVar("Shaped", bound=BaseModel)
Download = tuple[str, Iterator[bytes]]  # a file's name, and its bytes
SIDECAR = "sidecar-"  # begins the version of subtitles that were found beside a file


class RefusedError(GrabError):
    """The server answered, and said no."""


class RemoteClient:
    def __init__(self, url: str, key: str, transport: httpx.BaseTransport | None = None) -> None:
        headers = {"Authorization": f"Bearer {key}"}
        self.http = httpx.Client(
            base_url=url, headers=headers, timeout=httpx.Timeout(60, connect=10), transport=transport
        )

    @classmethod
    def named_in(cls, settings: Settings) -> Self:
        key = settings.key or settings.admin_key
        if key is None:
            raise GrabError("GRAB_URL is set, so GRAB_KEY must be too. `grab serve` says where its key is.")
        return cls(str(settings.url), key.get_secret_value())

    @contextmanager
    def indexing(self, findings: Findings, retry: bool, library: str | None = None) -> Iterator[list[str]]:
        me = self.get(Me, "v1/me")
        library_id = Principal(me.id, me.name, {each.id: each.role for each in me.libraries}).library_to_write(library)
        known = {video.origin: video for video in self.every(Video, "v1/videos", library_id=library_id)}
        ids, due = [], []
        for file in findings.files:
            video = known.get(remote_origin(file.path))
            if video and video.version == file.version:
                ids.append(video.id)
                self._send_sidecar(file, video)
                could_improve = video.has_faults or video.shot_detector == ShotDetector.SCENEDETECT
                if video.retryable or (retry and could_improve):
                    self.call("POST", f"v1/videos/{video.id}/retry")
            else:
                due.append(file)

        with Progress(console=messages, transient=True, disable=not messages.is_terminal) as progress:
            task = progress.add_task("Uploading", total=sum(file.size for file in due))
            for file in due:
                try:
                    with file.path.open("rb") as opened:
                        video = self._upload(file, library_id, progress.wrap_file(opened, task_id=task))
                    ids.append(video.id)
                    self._send_sidecar(file, video)
                except OSError as error:
                    findings.note(error)
                except RefusedError as error:
                    findings.faults.append((file.name, str(error)))
        yield ids

    def page_of_videos(self, cursor: str | None, ids: Sequence[str] | None) -> Page[Video]:
        return self.get(Page[Video], "v1/videos", limit=MAX_PAGE, cursor=cursor, id=ids)

    def remove(self, video_id: str, purge: bool = False) -> None:
        self.call("DELETE", f"v1/videos/{video_id}", params={"purge": purge})

    def search(self, request: SearchRequest, picture: bytes | None = None) -> Moments:
        if picture is None:
            reply = self.call("POST", "v1/search", json=request.model_dump(mode="json"))
        else:
            options = {"options": request.model_dump_json()}
            reply = self.call("POST", "v1/search/picture", files={"file": picture}, data=options)
        return Moments.model_validate_json(reply.content)

    def get(self, shape: type[Shaped], path: str, **query: Any) -> Shaped:
        return self.send(shape, "GET", path, params={name: value for name, value in query.items() if value})

    def every(self, shape: type[Shaped], path: str, **query: Any) -> list[Shaped]:
        return every_item(lambda cursor: self.get(Page[shape], path, limit=MAX_PAGE, cursor=cursor, **query))  # type: ignore[valid-type]

    def send(self, shape: type[Shaped], method: str, path: str, **options: Any) -> Shaped:
        return shape.model_validate_json(self.call(method, path, **options).content)

    def _upload(self, file: SourceFile, library_id: str, content: Any) -> Video:
        reply = self.call(
            "POST",
            "v1/videos",
            files={"file": (file.name, content)},
            data={
                "origin": remote_origin(file.path),
                "version": file.version,
                "library_id": library_id,
                "date": file.modified_at.isoformat(),
            },
            # The reply comes only once the server has stored it all.
            timeout=httpx.Timeout(60 + file.size / 10e6, connect=10),
        )
        return Video.model_validate_json(reply.content)

    def _send_sidecar(self, file: SourceFile, video: Video) -> None:
        """If it has changed. One that has gone is removed, but not subtitles that someone uploaded themselves."""
        route, sent = f"v1/videos/{video.id}/subtitles", (video.subtitles or "").rpartition(" ")[2]
        try:
            if (sidecar := file.sidecar) and sent != (version := SIDECAR + sidecar.version):
                with sidecar.path.open("rb") as opened:
                    content = opened.read(MAX_SUBTITLES_SIZE + 1)
                self.call("PUT", route, files={"file": (sidecar.name, content)}, data={"version": version})
            elif not sidecar and sent.startswith(SIDECAR):
                self.call("DELETE", route)
        except (OSError, RefusedError) as error:
            cause = f"{error.strerror}." if isinstance(error, OSError) else error
            say(f"Subtitles not sent: {(file.sidecar or file).path}: {cause}", "yellow")

    def call(self, method: str, path: str, **options: Any) -> httpx.Response:
        with self._reaching():
            reply = self.http.request(method, path, **options)
            while reply.status_code == 429:
                time.sleep(min(int(reply.headers.get("retry-after", 1)), 60))
                reply = self.http.request(method, path, **options)
        is_json = reply.headers.get("content-type", "").startswith("application/json")
        if not reply.is_success or (reply.content and not is_json):
            raise self._refusal(reply)
        return reply

    def download(self, method: str, path: str, **options: Any) -> Download:
        # A long clip is silent for as long as it takes to encode.
        request = self.http.build_request(method, path, timeout=httpx.Timeout(None, connect=10), **options)
        with self._reaching():
            reply = self.http.send(request, stream=True)
            _, named, name = reply.headers.get("content-disposition", "").partition("filename*=UTF-8''")
            if not (reply.is_success and named):
                reply.read()
                raise self._refusal(reply)

        def chunks() -> Iterator[bytes]:
            with self._reaching():
                yield from reply.iter_bytes()

        return PurePosixPath(unquote(name)).name, chunks()

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except httpx.TransportError as error:
            raise GrabError(f"No answer from {self.http.base_url} ({error}). Check GRAB_URL.") from None

    def _refusal(self, reply: httpx.Response) -> RefusedError:
        if reply.headers.get("content-type", "").startswith("application/problem+json"):
            return RefusedError(reply.json()["detail"])
        return RefusedError(f"{self.http.base_url} answered {reply.status_code}, and not as GRAB does.")
