import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from grab_gateway.disk_cache import DiskCache


def writing(size, calls=None):
    def make(path):
        (calls if calls is not None else []).append(path)
        path.write_bytes(bytes(size))

    return make


def test_what_was_used_longest_ago_goes_first_and_a_reader_keeps_its_file(tmp_path):
    cache = DiskCache(tmp_path, 100)
    for age, name in enumerate("abc"):
        cache.open(name, writing(30)).close()
        os.utime(tmp_path / name, (age, age))
    with (tmp_path / "b").open("rb") as reader:
        for name in "ad":
            cache.open(name, writing(30)).close()
        assert (sorted(cache.names()), len(reader.read())) == (["a", "c", "d"], 30)


def test_a_file_too_large_to_keep_is_still_given(tmp_path):
    with DiskCache(tmp_path, 100).open("a", writing(500)) as file:
        assert (len(file.read()), list(tmp_path.iterdir())) == (500, [])


def test_callers_at_once_share_one_making(tmp_path):
    cache, calls = DiskCache(tmp_path, 10**8), []
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: cache.open("a", writing(10**7, calls)).close(), range(8)))
    assert len(calls) == 1


def test_a_failure_leaves_nothing(tmp_path):
    def fail(path):
        path.write_bytes(b"half")
        raise OSError("full")

    with pytest.raises(OSError, match="full"):
        DiskCache(tmp_path, 100).open("a", fail)
    assert list(tmp_path.iterdir()) == []
