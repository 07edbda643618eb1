import os

import pytest

from grab_shared.edit_contract import ExportRequest, MomentChange, NotedMark
from grab_shared.errors import ConflictError, NotFoundError
from grab_shared.principal import Principal
from grab_shared.vocabulary import DEFAULT_LIBRARY, Role, Span
from tests.conftest import index
from tests.footage import coloured

WHO = Principal("key:1", "Editor", {DEFAULT_LIBRARY: Role.EDITOR})


@pytest.fixture
def machine(new_machine, stores):
    machine = new_machine(**stores)
    machine.gateway = machine.backend("key")
    return machine


def indexed(machine, path):
    """A cluster's database has no workers of its own here."""
    with machine.local_workers():
        return index(machine, path)[path.name].id


def test_a_moment_survives_indexing_again_and_is_flagged_when_its_bytes_are_not_the_same(machine, folder):
    path, collections = coloured(folder / "a.mp4", "red"), machine.gateway.collections
    original, video_id = path.read_bytes(), indexed(machine, path)
    collection = collections.create("Reds", WHO).id
    saved = collections.add(collection, NotedMark(video_id=video_id, start=0.2, end=9, note="Keep"), WHO)
    assert saved.end == 1.2

    def state():
        (moment,) = collections.moments(collection, WHO)
        assert (moment.note, bool(moment.thumbnail_url)) == ("Keep", moment.state in ("ok", "missing"))
        request = ExportRequest(format="edl", collection_id=collection)
        if moment.thumbnail_url:
            assert b"a.mp4" in b"".join(machine.gateway.exporter.export(request, WHO).chunks)
        else:
            with pytest.raises(ConflictError, match=moment.state):
                machine.gateway.exporter.export(request, WHO)
        return moment.state

    os.utime(path, (1, 1))
    assert (state(), indexed(machine, path), state()) == ("unchecked", video_id, "ok")
    coloured(path, "blue")
    assert (state(), indexed(machine, path), state()) == ("unchecked", video_id, "replaced")
    collections.change_moment(collection, saved.id, MomentChange(answer="Notes vouch for nothing"), WHO)
    assert state() == "replaced"
    collections.change_moment(collection, saved.id, MomentChange(start=0, end=1), WHO)
    assert state() == "ok"
    path.rename(folder / "away")
    assert state() == "missing"
    path.write_bytes(original)
    assert (indexed(machine, path), state()) == (video_id, "replaced")

    machine.gateway.darkroom.clip(machine.catalog.indexed(video_id, WHO.scope(Role.VIEWER)), Span(0, 1)).close()
    machine.gateway.darkroom.sweep()
    assert len(machine.gateway.darkroom.cache.names()) == 1
    machine.gateway.trash.delete(video_id, WHO)
    assert state() == "deleted"
    machine.gateway.trash.delete(video_id, WHO, at_once=True)
    machine.gateway.darkroom.sweep()
    assert collections.moments(collection, WHO) == machine.gateway.darkroom.cache.names() == []


def test_moments_keep_the_order_that_they_are_given(machine, folder):
    video_id, collections = indexed(machine, coloured(folder / "a.mp4", "red")), machine.gateway.collections
    collection, other = (collections.create(name, WHO).id for name in ("One", "Other"))
    a, _, c, d = (
        collections.add(collection, NotedMark(video_id=video_id, start=0, end=1, note=n), WHO).id for n in "abcd"
    )
    collections.change_moment(collection, d, MomentChange(position=0), WHO)
    collections.change_moment(collection, a, MomentChange(position=99), WHO)
    collections.remove(collection, c, WHO)
    assert [moment.note for moment in collections.moments(collection, WHO)] == ["d", "b", "a"]
    assert [(each.moments, each.seconds) for each in collections.page(WHO, 9, None).items] == [(3, 3), (0, 0)]
    with pytest.raises(NotFoundError):
        collections.remove(other, a, WHO)
