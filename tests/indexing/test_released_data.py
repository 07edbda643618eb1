"""What each release stored opens, whole, in this one. Never regenerate `tests/released`: add to it."""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest
from alembic import command
from sqlalchemy import JSON, Boolean, DateTime, MetaData

from grab_shared.database import Database
from tests.conftest import finished, items, post

RELEASED = sorted((Path(__file__).parents[1] / "released").iterdir())


def copy_to_a_cluster(folder, machine, url):
    """The same rows and files, in Postgres at that format, and then migrated."""
    database, tables = Database.postgres(url), MetaData()
    with database.write() as session, closing(sqlite3.connect(folder / "grab.db")) as old:
        connection = database.migrations.attributes["connection"] = session.connection()
        connection.exec_driver_sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        command.upgrade(database.migrations, folder.name.removeprefix("format-"))
        tables.reflect(connection)
        casts = {
            Boolean: bool,
            JSON: json.loads,
            DateTime: lambda text: datetime.fromisoformat(text).replace(tzinfo=UTC),
        }
        old.row_factory = sqlite3.Row
        for table in reversed(tables.sorted_tables):
            connection.execute(table.delete())
        for table in tables.sorted_tables:
            for row in map(dict, old.execute(f"SELECT * FROM {table.name}")):
                for column in table.columns:
                    for kind, cast in casts.items():
                        if isinstance(column.type, kind) and row[column.name] is not None:
                            row[column.name] = cast(row[column.name])
                connection.execute(table.insert().values(row))
    database.migrate()
    database.reader.dispose()
    for file in (folder / "files").rglob("*"):
        if file.is_file():
            with file.open("rb") as opened:
                machine.files.write(str(file.relative_to(folder / "files")), opened)


@pytest.mark.parametrize("folder", RELEASED, ids=lambda folder: folder.name)
def test_released_data_opens_whole(new_site, new_machine, stores, tmp_path, folder):
    copy = shutil.copytree(folder, tmp_path / folder.name)
    if stores:
        copy_to_a_cluster(copy, new_machine(**stores), stores["database_url"])
    site = new_site(name=folder.name, **stores)
    videos = [finished(site, video["id"]) for video in items(site, "videos")]
    assert [(video["name"], video["status"]) for video in videos] == [
        ("colours.mp4", "ready"),
        ("broken.mp4", "failed"),
        ("queued.mp4", "ready"),
    ]
    if folder.name == "format-0001":
        assert all(video["date"] == video["created_at"] for video in videos)
    else:
        assert post(site, "search", query='"good evening"')["items"][0]["why"][0]["text"] == "Good evening"
    assert len(items(site, "changes")) == 3
    moment = post(site, "search", query="plain blue")["items"][0]
    assert (moment["start"], moment["end"], site.machine.encoder.pictures) == (1, 2, 0)
    assert site.get(moment["thumbnail_url"]).status_code == 200
    saved = post(site, f"collections/{post(site, 'collections', name='Kept')['id']}/moments", **moment)
    assert saved["state"] == "ok"
    assert site.get(f"/v1/videos/{moment['video_id']}/clip?start=1&end=2").status_code == 200
