"""What crashes leave behind, and what a restored database must not destroy."""

import os
import shutil
import subprocess
from io import BytesIO
from unittest.mock import Mock

import pytest

from grab_cli.doctor import doctor
from grab_shared import intake
from grab_shared.errors import GrabError, UnavailableError
from grab_shared.exchange_contract import Arrival
from grab_shared.files import run_folder
from grab_shared.principal import Principal
from grab_shared.sweeper import Leftover, Sweeper
from grab_shared.trash import Trash
from grab_shared.uploads import Uploads
from tests.conftest import eventually, grab
from tests.footage import coloured

ADMIN = Principal.admin_of(frozenset(["default"]))


@pytest.fixture
def machine(new_machine, stores):
    machine = new_machine(**stores)
    machine.claim_store()
    return machine


def upload(machine, data=b"bytes", **arrival):
    return machine.intake.upload(Arrival(library_id="default", name="a.mp4", **arrival), BytesIO(data))


def stored(machine):
    return {file.key for file in machine.files.walk("")}


def sweep(machine, seconds=-5):
    """By default, as if every file were old."""
    sweeper = Sweeper(machine.database, machine.files, seconds)
    sweeper.finish_discards()
    for found in list(sweeper.survey()):
        if isinstance(found, Leftover):
            sweeper.clear(found)


def settled(machine):
    with machine.local_workers():
        everything = machine.catalog.all_libraries()
        eventually(lambda: all(video.progress == 1 for video in machine.catalog.videos(everything).items))
    return machine.catalog.videos(everything).items


def test_a_sweep_clears_what_crashes_leave_and_nothing_else(machine, folder, monkeypatch):
    upload(machine, coloured(folder / "a.mp4", "red").read_bytes())
    (video,) = settled(machine)
    run_id = machine.catalog.indexed(video.id, machine.catalog.all_libraries()).run_id
    upload(machine)
    uploads = Uploads(machine.database, machine.files)
    whole, half = (uploads.begin(Arrival(library_id="default", name="b.mp4"), 6, ADMIN, None) for _ in range(2))
    uploads.append(uploads.append(whole, BytesIO(b"abc"), ADMIN), BytesIO(b"def"), ADMIN)
    uploads.append(half, BytesIO(b"abc"), ADMIN)
    for not_ours in ("uploads/2024/film.mp4", "snapshots/holiday/1.jpg", "runs/notes.txt"):
        machine.files.write(not_ours, BytesIO(b"x"))
    wanted = stored(machine)

    with monkeypatch.context() as crashing:
        crashing.setattr(type(machine.files), "delete", lambda *_: None)
        Trash(machine.database, machine.files, 0).delete(upload(machine, origin="x"), ADMIN)
        crashing.setattr(intake, "accept_upload", Mock(side_effect=UnavailableError))
        with pytest.raises(UnavailableError):
            upload(machine)
    young = [f"uploads/{whole.id}/{0:015}-again", f"uploads/{0:020}/{0:015}-piece", f"runs/{run_id}/.draft"]
    for key in (
        *young,
        f"runs/{run_id}/parts/0.npz",
        "runs/5/timeline.npz",
        "snapshots/beit3_base_itc_patch16_224/flat-1",
    ):
        machine.files.write(key, BytesIO(b"x"))

    sweep(machine, seconds=3600)
    unacknowledged = stored(machine) - wanted - set(young)
    assert sorted(key.rpartition("/")[2] for key in unacknowledged) == ["original", "unconfirmed"]
    assert stored(machine) > set(young)
    sweep(machine)
    assert stored(machine) == wanted


def test_an_older_backup_loses_no_original_and_the_doctor_mends_the_rest(
    machine, new_machine, stores, tmp_path, program, capsys
):
    def add(colour):
        return upload(machine, coloured(tmp_path / f"{colour}.mp4", colour).read_bytes())

    red = add("red")
    settled(machine)
    database = machine.settings.database_file
    machine.database.reader.dispose()
    if stores:
        subprocess.run([program("pg_dump"), "-Fc", "-f", tmp_path / "dump", stores["database_url"]], check=True)
    else:
        shutil.copy(database, tmp_path / "dump")
    add("blue")
    settled(machine)
    machine.files.delete(run_folder(machine.catalog.indexed(red, machine.catalog.all_libraries()).run_id))
    machine.database.reader.dispose()
    if stores:
        restore = ["--clean", "--no-owner", "--exit-on-error", "-d", stores["database_url"], tmp_path / "dump"]
        subprocess.run([program("pg_restore"), *restore], check=True)
    else:
        shutil.copy(tmp_path / "dump", database)

    restored = new_machine(**stores)
    sweep(restored)
    assert [key.rpartition("/")[2] for key in stored(restored) - {"owner"}] == ["original", "original"]
    assert not doctor(restored, repair=False, recover_to=None)
    faults = [line.split()[1] for line in capsys.readouterr().out.splitlines() if line.startswith("FAULT")]
    assert faults == ["Originals:", "Indexes:"]
    assert doctor(restored, repair=True, recover_to="default")
    assert [(video.name[:9], video.status) for video in settled(restored)] == [
        ("a.mp4", "ready"),
        ("recovered", "ready"),
    ]
    assert doctor(restored, repair=False, recover_to=None)


@pytest.mark.parametrize("marked", [True, False])
def test_another_databases_store_is_refused_untouched(machine, new_machine, marked):
    upload(machine)
    if not marked:
        machine.files.remove("owner")
    before, other = stored(machine), new_machine("other")
    other.files = machine.files
    for use in (other.claim_store, lambda: sweep(other)):
        with pytest.raises(GrabError, match="another GRAB database"):
            use()
    assert stored(machine) == before
    machine.claim_store()
    other.claim_store(by_force=True)
    other.claim_store()


def test_the_command_names_a_misspelt_setting_and_a_damaged_database(new_machine):
    machine = new_machine()
    for _ in range(50):
        upload(machine)
    machine.database.reader.dispose()
    with machine.settings.database_file.open("r+b") as file:
        file.seek(-20_000, os.SEEK_END)
        file.write(bytes(20_000))
    done = grab("doctor", "--data", machine.settings.data, GRAB_LAYER="visual")
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert [line.split()[:2] for line in done.stdout.splitlines()] == [["FAULT", "Settings:"], ["FAULT", "Database:"]]
    assert "GRAB_LAYERS?" in done.stdout
