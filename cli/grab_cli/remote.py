"""The commands' way to a running server."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

import httpx
from rich.progress import Progress

from grab_cli.client import Download, list_videos
from grab_cli.folders import Findings
from grab_cli.terminal import messages
from grab_shared.contract import MAX_PAGE, Page, SignInLink, Video
from grab_shared.edit_contract import Collection, ExportRequest, NotedMark, SavedMoment
from grab_shared.errors import GrabError
from grab_shared.search_contract import Mark, Moments, SearchRequest
from grab_shared.settings import Settings
from grab_shared.sources import SourceFile, remote_origin
from grab_shared.vocabulary import ShotDetector, Status


class RefusedError(GrabError):
    """The server answered, and said no."""


class RemoteClient:
    def __init__(self, settings: Settings) -> None:
        key = settings.key or settings.admin_key
        if key is None:
            raise GrabError("GRAB_URL is set, so GRAB_KEY must be too. `grab serve` says where its key is.")
        self.http = httpx.Client(
            base_url=str(settings.url),
            headers={"Authorization": f"Bearer {key.get_secret_value()}"},
            timeout=httpx.Timeout(60, connect=10),
        )

    @contextmanager
    def indexing(self, findings: Findings, retry: bool) -> Iterator[list[str]]:
        known = {video.origin: video for video in list_videos(self)}
        ids, due = [], []
        for file in findings.files:
            video = known.get(remote_origin(file.path))
            if video and video.version == file.version:
                ids.append(video.id)
                could_improve = video.status == Status.FAILED or video.shot_detector == ShotDetector.SCENEDETECT
                if video.retryable or (retry and could_improve):
                    self._call("POST", f"v1/videos/{video.id}/retry")
            else:
                due.append(file)

        with Progress(console=messages, transient=True, disable=not messages.is_terminal) as progress:
            task = progress.add_task("Uploading", total=sum(file.size for file in due))
            for file in due:
                try:
                    with file.path.open("rb") as opened:
                        ids.append(self._upload(file, progress.wrap_file(opened, task_id=task)).id)
                except OSError as error:
                    findings.note(error)
                except RefusedError as error:
                    findings.faults.append((file.name, str(error)))
        yield ids

    def page_of_videos(self, cursor: str | None, ids: Sequence[str] | None) -> Page[Video]:
        asked = {"limit": MAX_PAGE, "cursor": cursor, "id": ids}
        reply = self._call("GET", "v1/videos", params={name: value for name, value in asked.items() if value})
        return Page[Video].model_validate_json(reply.content)

    def remove(self, video_id: str) -> None:
        self._call("DELETE", f"v1/videos/{video_id}")

    def search(self, request: SearchRequest, picture: bytes | None = None) -> Moments:
        if picture is None:
            reply = self._call("POST", "v1/search", json=request.model_dump(mode="json"))
        else:
            options = {"options": request.model_dump_json()}
            reply = self._call("POST", "v1/search/picture", files={"file": picture}, data=options)
        return Moments.model_validate_json(reply.content)

    def page_of_collections(self, cursor: str | None) -> Page[Collection]:
        reply = self._call("GET", "v1/collections", params={"cursor": cursor} if cursor else {})
        return Page[Collection].model_validate_json(reply.content)

    def create_collection(self, name: str) -> Collection:
        return Collection.model_validate_json(self._call("POST", "v1/collections", json={"name": name}).content)

    def delete_collection(self, collection_id: str) -> None:
        self._call("DELETE", f"v1/collections/{collection_id}")

    def saved_moments(self, collection_id: str) -> list[SavedMoment]:
        reply = self._call("GET", f"v1/collections/{collection_id}/moments")
        return Page[SavedMoment].model_validate_json(reply.content).items

    def save_moment(self, collection_id: str, mark: NotedMark) -> SavedMoment:
        reply = self._call("POST", f"v1/collections/{collection_id}/moments", json=mark.model_dump())
        return SavedMoment.model_validate_json(reply.content)

    def remove_moment(self, collection_id: str, moment_id: str) -> None:
        self._call("DELETE", f"v1/collections/{collection_id}/moments/{moment_id}")

    def clip(self, mark: Mark) -> Download:
        return self._download("GET", f"v1/videos/{mark.video_id}/clip", params=mark.span._asdict())

    def export(self, request: ExportRequest) -> Download:
        return self._download("POST", "v1/exports", json=request.model_dump(mode="json"))

    def sign_in_link(self) -> str:
        return SignInLink.model_validate_json(self._call("POST", "v1/sign-in-links").content).path

    def _upload(self, file: SourceFile, content: Any) -> Video:
        reply = self._call(
            "POST",
            "v1/videos",
            files={"file": (file.name, content)},
            data={"origin": remote_origin(file.path), "version": file.version},
            # The reply comes only once the server has stored it all.
            timeout=httpx.Timeout(60 + file.size / 10e6, connect=10),
        )
        return Video.model_validate_json(reply.content)

    def _call(self, method: str, path: str, **options: Any) -> httpx.Response:
        with self._reaching():
            reply = self.http.request(method, path, **options)
        is_json = reply.headers.get("content-type", "").startswith("application/json")
        if not reply.is_success or (reply.content and not is_json):
            raise self._refusal(reply)
        return reply

    def _download(self, method: str, path: str, **options: Any) -> Download:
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
