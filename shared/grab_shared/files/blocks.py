"""A file to seek in, made from a way to read ranges."""

import io
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

BLOCK = 2 * 2**20  # what a decoder's read fetches at once


class BlockReader(io.RawIOBase):
    """Reads by ranges, so that a stretch or a frame of a huge file fetches only its own part."""

    def __init__(self, size: int, read: Callable[[int, int], bytes]) -> None:
        self.size, self.position = size, 0
        self.block = lru_cache(4)(lambda number: read(number * BLOCK, BLOCK))

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        self.position = max(0, offset + (0, self.position, self.size)[whence])
        return self.position

    def readinto(self, buffer: "WriteableBuffer", /) -> int:
        if self.position >= self.size:
            return 0
        number, start = divmod(self.position, BLOCK)
        target = memoryview(buffer)
        data = self.block(number)[start : start + len(target)]
        target[: len(data)] = data
        self.position += len(data)
        return len(data)
