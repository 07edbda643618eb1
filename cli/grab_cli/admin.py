"""The commands for libraries, keys, sources and the audit log. Each imports what it needs as it runs."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

from typer import Argument, Option, Typer

from grab_cli.start import Data, Json, Library, connect_to_api
from grab_shared.vocabulary import Role

app = Typer()
libraries, keys, sources = (
    Typer(help=text, no_args_is_help=True, rich_markup_mode=None)
    for text in ("Keep teams' videos apart.", "Give and take away access.", "Follow folders and buckets.")
)
app.add_typer(libraries, name="library")
app.add_typer(keys, name="key")
app.add_typer(sources, name="source")

Id = Annotated[str, Argument(help="As listed.", callback=lambda text: quote(text, safe="").replace(".", "%2E"))]


@libraries.command("list")
def list_libraries(data: Data = None, as_json: Json = False) -> None:
    """List the libraries, with your role in each."""
    _list(data, "v1/libraries", as_json, "id", "role", "name")


@libraries.command("create")
def create_library(
    name: str, library_id: Annotated[str | None, Option("--id", help="[default: made up]")] = None, data: Data = None
) -> None:
    """Make a library, and print its id."""
    print(_call(data, "POST", "v1/libraries", name=name, id=library_id)["id"])


@libraries.command("rename")
def rename_library(library_id: Id, name: str, data: Data = None) -> None:
    """Give a library another name."""
    _call(data, "PATCH", f"v1/libraries/{library_id}", name=name)


@libraries.command("delete")
def delete_library(library_id: Id, data: Data = None) -> None:
    """Delete a library that is empty."""
    _call(data, "DELETE", f"v1/libraries/{library_id}")


@keys.command("list")
def list_keys(data: Data = None, as_json: Json = False) -> None:
    """List the keys."""
    _list(data, "v1/keys", as_json, "id", "role", "library_ids", "expires_at", "revoked_at", "name")


@keys.command("create")
def create_key(
    name: Annotated[str, Argument(help="Who or what it is for.")],
    role: Annotated[Role, Option()],
    library: Annotated[list[str], Option(metavar="ID", help="Repeatable.")],
    days: Annotated[float | None, Option(min=0, max=36_500, help="After which it expires.")] = None,
    requests_per_minute: int | None = None,
    max_upload_size: Annotated[int | None, Option(help="In bytes.")] = None,
    data: Data = None,
) -> None:
    """Make a key, and print it. It can't be shown again."""
    expires_at = None if days is None else (datetime.now(UTC) + timedelta(days)).isoformat()
    limits = {"expires_at": expires_at, "requests_per_minute": requests_per_minute, "max_upload_size": max_upload_size}
    print(_call(data, "POST", "v1/keys", name=name, role=role, library_ids=library, **limits)["key"])


@keys.command()
def revoke(key_id: Id, data: Data = None) -> None:
    """Stop a key from working."""
    _call(data, "DELETE", f"v1/keys/{key_id}")


@sources.command("list")
def list_sources(data: Data = None, as_json: Json = False) -> None:
    """List the sources, with how their last scans went."""
    _list(
        data,
        "v1/sources",
        as_json,
        "id",
        "library_id",
        "videos",
        "unindexed",
        "failed",
        "missing",
        "paused",
        "location",
        "error",
    )


@sources.command("add")
def add_source(
    location: Annotated[str, Argument(help="A folder on the server, or s3://bucket/prefix.")],
    library: Library = None,
    poll_seconds: int = 60,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what a scan would find.")] = False,
    data: Data = None,
) -> None:
    """Follow a folder or a bucket, and print the source's id. A running server scans it."""
    from grab_cli.terminal import count, say

    location = location if location.startswith("s3://") else str(Path(location).absolute())
    path = "v1/sources/dry-run" if dry_run else "v1/sources"
    reply = _call(data, "POST", path, location=location, library_id=library, poll_seconds=poll_seconds)
    if not dry_run:
        print(reply["id"])
        return
    for kind in ("new", "changed", "missing"):
        say("\n  ".join([f"{kind.capitalize()}: {count(reply[kind]['count'], 'file')}", *reply[kind]["examples"]]))
    say(
        "\n".join(
            [f"Unchanged: {reply['unchanged']:,}. To index: {reply['bytes_to_index'] / 1e9:.1f} GB.", *reply["faults"]]
        )
    )


@sources.command()
def scan(source_id: Id, data: Data = None) -> None:
    """Have a source scanned now."""
    _call(data, "POST", f"v1/sources/{source_id}/scan")


@sources.command()
def pause(source_id: Id, data: Data = None) -> None:
    """Stop scanning a source for now."""
    _call(data, "PATCH", f"v1/sources/{source_id}", paused=True)


@sources.command()
def resume(source_id: Id, data: Data = None) -> None:
    """Scan a paused source again."""
    _call(data, "PATCH", f"v1/sources/{source_id}", paused=False)


@sources.command()
def retry(source_id: Id, data: Data = None) -> None:
    """Queue all of a source's videos that have failed."""
    from grab_cli.terminal import count, say

    say(f"Queued {count(_call(data, 'POST', f'v1/sources/{source_id}/retry')['videos'], 'video')}.")


@sources.command("remove")
def remove_source(source_id: Id, data: Data = None) -> None:
    """Stop following a source. Its videos stay."""
    _call(data, "DELETE", f"v1/sources/{source_id}")


@app.command()
def audit(
    days: Annotated[float, Option(min=0, max=36_500, help="How far back.")] = 1,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """List sign-ins, key changes, downloads, exports and deletions, newest first."""
    since = (datetime.now(UTC) - timedelta(days)).isoformat()
    _list(data, "v1/audit", as_json, "at", "action", "library_id", "principal_name", "target", since=since)


def _call(data: Path | None, method: str, path: str, **body: Any) -> Any:
    reply = connect_to_api(data, must_exist=False).call(method, path, json=body or None)
    return reply.content and reply.json()


def _list(data: Path | None, path: str, as_json: bool, *columns: str, **query: str) -> None:
    from pydantic import RootModel

    from grab_cli.terminal import print_table

    items = [item.root for item in connect_to_api(data).every(RootModel[dict[str, Any]], path, **query)]
    if as_json:
        print(json.dumps({"items": items, "next_cursor": None}))
        return
    headers = tuple(column.replace("_", " ").capitalize() for column in columns)
    print_table(headers, [tuple(_cell(name, item[name]) for name in columns) for item in items], text=headers[1:])


def _cell(name: str, value: Any) -> str:
    if value and name.rpartition("_")[2] == "at":
        return f"{datetime.fromisoformat(value).astimezone():%Y-%m-%d %H:%M:%S}"
    if isinstance(value, bool):
        return "yes" * value
    return ", ".join(value) if isinstance(value, list) else "" if value is None else str(value)
