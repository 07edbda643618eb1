"""The file store as a bucket of any server that speaks S3."""

import errno
import io
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache, partial
from typing import IO, BinaryIO, Literal, cast
from urllib.parse import urlsplit

import urllib3
from minio import Minio
from minio.datatypes import Object
from minio.deleteobjects import DeleteObject
from minio.error import MinioException, S3Error

from grab_shared.errors import UnavailableError
from grab_shared.files import Stored
from grab_shared.files.blocks import BlockReader

log = logging.getLogger(__name__)


def _stored(found: Object) -> Stored:
    return Stored(str(found.object_name), found.size or 0, str(found.etag), found.last_modified or datetime.now(UTC))


@dataclass(frozen=True)
class BucketStore:
    """It holds no connection itself, so it can be sent to a child process."""

    url: str
    bucket: str
    region: str
    access_key: str = field(repr=False)
    secret_key: str = field(repr=False)

    def create(self) -> None:
        with self._client() as client:
            if not client.bucket_exists(self.bucket):
                client.make_bucket(self.bucket, self.region)

    def write(self, key: str, file: IO[bytes]) -> int:
        size = file.seek(0, io.SEEK_END)
        file.seek(0)
        with self._client() as client:
            client.put_object(self.bucket, key, cast(BinaryIO, file), size)
        return size

    def read(self, key: str, offset: int = 0, length: int | None = None, etag: str | None = None) -> bytes:
        with self._client() as client:
            return client.get_object(self.bucket, key, offset, length or 0, {"If-Match": etag} if etag else None).read()

    def stat(self, key: str) -> Stored:
        with self._client() as client:
            return _stored(client.stat_object(self.bucket, key))

    def walk(self, prefix: str) -> Iterator[Stored]:
        with self._client() as client:
            yield from map(_stored, client.list_objects(self.bucket, prefix, recursive=True))

    def source(self, key: str) -> "_Object":
        return _Object(self, key)

    def keys(self, folder: str) -> list[str]:
        with self._client() as client:
            return sorted(
                str(item.object_name) for item in client.list_objects(self.bucket, f"{folder}/") if not item.is_dir
            )

    def delete(self, folder: str) -> None:
        try:
            with self._client() as client:
                inside = client.list_objects(self.bucket, f"{folder}/", recursive=True)
                doomed = [DeleteObject(str(item.object_name)) for item in inside]
                # Nothing is deleted until these are read.
                for refusal in client.remove_objects(self.bucket, doomed):
                    log.error("%s was left in the bucket: %s", refusal.name, refusal.message)
        except UnavailableError as error:
            log.error("%s/ was left in the bucket. %s", folder, error.for_operators)

    def remove(self, key: str) -> None:
        with self._client() as client:
            client.remove_object(self.bucket, key)

    @contextmanager
    def _client(self) -> Iterator[Minio]:
        try:
            yield _connect(self)
        except (MinioException, urllib3.exceptions.HTTPError) as error:
            if isinstance(error, S3Error) and error.code in ("NoSuchKey", "PreconditionFailed"):
                raise FileNotFoundError(errno.ENOENT, "It is not in the bucket", error.object_name) from None
            raise UnavailableError.of("object store") from error


@cache
def _connect(store: BucketStore) -> Minio:
    # The client's own defaults wait five minutes, and try five times.
    retries = urllib3.Retry(2, backoff_factor=0.1, status_forcelist=[500, 502, 503, 504])
    pool = urllib3.PoolManager(maxsize=16, timeout=urllib3.Timeout(connect=2, read=20), retries=retries)
    url = urlsplit(store.url)
    return Minio(
        url.netloc,
        store.access_key,
        store.secret_key,
        secure=url.scheme == "https",
        region=store.region,
        http_client=pool,
    )


@dataclass(frozen=True)
class _Object:
    store: BucketStore
    key: str

    def open(self, mode: Literal["rb"], /) -> IO[bytes]:
        stored = self.store.stat(self.key)  # its ETag keeps blocks of two versions from being mixed
        return io.BufferedReader(BlockReader(stored.size, partial(self.store.read, self.key, etag=f'"{stored.etag}"')))
