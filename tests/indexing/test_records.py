from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from io import BytesIO

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from hypothesis import given
from hypothesis import strategies as st
from sqlmodel import SQLModel, text

from grab_ingest.stretches import stretch_starts
from grab_shared import jobs as jobs_module
from grab_shared.errors import GrabError, NotFoundError
from grab_shared.exchange_contract import Arrival
from grab_shared.jobs import JobLostError, Jobs
from grab_shared.tables import LibraryRow
from grab_shared.vocabulary import DEFAULT_LIBRARY, MediaInfo, Scope


@pytest.fixture
def machine(new_machine, stores):
    return new_machine(**stores)


def upload(machine, name="a.mp4", library=DEFAULT_LIBRARY):
    return machine.intake.upload(Arrival(library_id=library, name=name), BytesIO(b"bytes"))


def test_the_migrations_make_the_tables_that_the_code_describes(machine):
    with machine.database.reader.connect() as connection:
        described = {"include_name": lambda name, *_: not (name or "").startswith("fulltext")}
        assert compare_metadata(MigrationContext.configure(connection, opts=described), SQLModel.metadata) == []


def test_data_from_a_newer_release_is_refused(machine):
    with machine.database.write() as session:
        session.exec(text("UPDATE alembic_version SET version_num = 'later'"))
    with pytest.raises(GrabError, match="newer release"):
        machine.database.migrate()


def test_workers_that_claim_at_once_never_share_a_job(machine):
    ids = [upload(machine) for _ in range(30)]
    jobs = Jobs(machine.database)
    assert jobs.waiting()[0] == 30
    with ThreadPoolExecutor(8) as pool:
        claimed = list(pool.map(lambda _: jobs.claim(), range(40)))
    assert sorted(job.video_id for job in claimed if job) == ids
    assert jobs.waiting() == (0, 0)


def test_a_job_has_one_worker_until_its_lease_ends_and_then_only_the_new_one_counts(machine, monkeypatch):
    upload(machine)
    jobs = Jobs(machine.database)
    first = jobs.claim()
    assert jobs.claim() is None

    later = jobs_module.now() + jobs_module.LEASE + timedelta(seconds=1)
    monkeypatch.setattr(jobs_module, "now", lambda: later)
    second = jobs.claim()
    assert (second.id, second.attempts) == (first.id, 2)
    with pytest.raises(JobLostError), jobs.finish(first):
        pass
    with jobs.finish(second):
        pass
    with pytest.raises(JobLostError):
        jobs.check_held(second)


def test_stopping_costs_a_job_no_attempt(machine):
    upload(machine)
    jobs = Jobs(machine.database)
    jobs.release(jobs.claim(), count_attempt=False)
    assert jobs.claim().attempts == 1


def test_what_is_asked_for_now_goes_before_an_abandoned_backlog(machine):
    *_, wanted = (upload(machine) for _ in range(3))
    machine.intake.reindex([wanted], urgent=True)
    assert Jobs(machine.database).claim().video_id == wanted


def test_libraries_take_turns(machine):
    with machine.database.write() as session:
        session.add(LibraryRow(id="news", name="News"))
    for library in (*[DEFAULT_LIBRARY] * 5, "news", "news"):
        upload(machine, library=library)
    jobs = Jobs(machine.database)
    assert [jobs.claim().library_id for _ in range(4)].count("news") == 2


def test_an_empty_scope_sees_nothing(machine):
    video_id, nothing = upload(machine), Scope(frozenset())
    assert machine.catalog.videos(nothing).items == []
    for attempt in (machine.catalog.video, machine.catalog.indexed):
        with pytest.raises(NotFoundError):
            attempt(video_id, nothing)


@given(st.floats(0.01, 100_000), st.floats(1, 1000))
def test_stretches_cover_a_video_on_the_grid(duration, longest):
    starts = stretch_starts(MediaInfo(duration, 16, 9, "25", None, 0, 0, True, duration), longest)
    assert starts[0] == 0
    assert all(start % 10 == 0 for start in starts)
    assert all(0 < end - start <= longest + 20 for start, end in zip(starts, [*starts[1:], duration], strict=True))
