"""The commands that keep moments and deliver them. Like the others, each imports what it needs as it runs."""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option, Typer

from grab_cli.start import Data, Json, checking, connect_to_api
from grab_shared.errors import GrabError

app = Typer()
collection_app = Typer(help="Keep moments in named collections.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(collection_app, name="collection")

Video = Annotated[str, Argument(help="An id, name or path.")]
Start = Annotated[str, Argument(help="Seconds, a time such as 1:02.50, or a source timecode such as 01:00:02:12.")]
End = Annotated[str, Argument(help="The first time that is not part of it.")]
Collection = Annotated[str, Argument(help="A name or an id.")]
Output = Annotated[
    str | None,
    Option(
        "--output", "-o", metavar="PATH", help="A file to write or replace, or a folder. [default: a new file here]"
    ),
]


@app.command()
def clip(video: Video, start: Start, end: End, output: Output = None, data: Data = None) -> None:
    """Save part of a video as an MP4, exact to the frame."""
    from grab_cli.marks import mark_of
    from grab_cli.saving import save

    client = connect_to_api(data)
    mark = mark_of(client, video, start, end)
    save(client.download("GET", f"v1/videos/{mark.video_id}/clip", params=mark.span._asdict()), output)


@app.command()
def export(
    collection: Collection,
    format_: Annotated[
        str | None, Option("--format", "-f", help="otio, edl, xml, csv, or zip for clips. [default: by --output]")
    ] = None,
    output: Output = None,
    handles: Annotated[float, Option(help="Seconds to add at each end.", show_default=False)] = 0,
    rate: Annotated[str | None, Option(help="The sequence's, such as 25 or 29.97. [default: the first clip's]")] = None,
    drop_frame: Annotated[bool | None, Option(help="How the sequence counts. [default: as the first clip]")] = None,
    long_reels: Annotated[bool, Option("--long-reels", help="Up to 32 characters in an EDL, and not 8.")] = False,
    path_map: Annotated[
        list[str] | None, Option("--map", metavar="FROM=TO", help="Where the editor has a folder. Repeatable.")
    ] = None,
    uploads_folder: Annotated[str | None, Option(help="Where the editor has videos known only by name.")] = None,
    skip_flagged: Annotated[bool, Option("--skip-flagged", help="Leave out moments whose video has changed.")] = False,
    data: Data = None,
) -> None:
    """Save a collection for an editor's program, as a table, or as clips."""
    from grab_cli.marks import find_collection
    from grab_cli.saving import save
    from grab_shared.edit_contract import ExportRequest

    format_ = format_ or Path(output or "").suffix[1:]
    if not format_:
        raise BadParameter("Give --format, or an --output that ends in one.")
    if not all("=" in pair for pair in path_map or ()):
        raise BadParameter("--map takes FROM=TO.")
    client = connect_to_api(data)
    with checking():
        request = ExportRequest(
            format=format_.lower(),
            collection_id=find_collection(client, collection).id,
            skip_flagged=skip_flagged,
            handles=handles,
            rate=rate,
            drop_frame=drop_frame,
            long_reels=long_reels,
            path_map=dict(pair.split("=", 1) for pair in path_map or ()),
            uploads_folder=uploads_folder,
        )
    save(client.download("POST", "v1/exports", json=request.model_dump(mode="json")), output)


@collection_app.command("list")
def list_(
    collection: Annotated[str | None, Argument(help="List this one's moments.")] = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """List the collections, or the moments in one."""
    from grab_cli.marks import find_collection, saved_moments
    from grab_cli.terminal import print_collections, print_saved_moments
    from grab_shared import edit_contract
    from grab_shared.contract import Page

    client = connect_to_api(data)
    if collection:
        moments = saved_moments(client, find_collection(client, collection))
        print(Page(items=moments).model_dump_json()) if as_json else print_saved_moments(moments)
    else:
        collections = client.every(edit_contract.Collection, "v1/collections")
        print(Page(items=collections).model_dump_json()) if as_json else print_collections(collections)


@collection_app.command()
def add(
    collection: Annotated[str, Argument(help="A name or an id. A new name makes a collection.")],
    video: Video,
    start: Start,
    end: End,
    note: str = "",
    question: str = "",
    answer: str = "",
    data: Data = None,
) -> None:
    """Save a moment at the end of a collection."""
    from grab_cli.marks import mark_of, matching_collection
    from grab_cli.terminal import say
    from grab_shared import edit_contract
    from grab_shared.edit_contract import NotedMark, SavedMoment

    client = connect_to_api(data)
    with checking():
        mark = NotedMark(**mark_of(client, video, start, end).model_dump(), note=note, question=question, answer=answer)
    target = matching_collection(client, collection.strip())
    target = target or client.send(edit_contract.Collection, "POST", "v1/collections", json={"name": collection})
    saved = client.send(SavedMoment, "POST", f"v1/collections/{target.id}/moments", json=mark.model_dump())
    say(f"Saved {saved.video_name}, {saved.start_timecode} to {saved.end_timecode}, in {target.name}.")


@collection_app.command()
def remove(
    collection: Collection, number: Annotated[int, Argument(min=1, help="As listed.")], data: Data = None
) -> None:
    """Take one moment out of a collection."""
    from grab_cli.marks import find_collection, saved_moments
    from grab_cli.terminal import count, say

    client = connect_to_api(data)
    found = find_collection(client, collection)
    moments = saved_moments(client, found)
    if number > len(moments):
        raise GrabError(f"{found.name} has {count(len(moments), 'moment')}.")
    client.call("DELETE", f"v1/collections/{found.id}/moments/{moments[number - 1].id}")
    say(f"Removed moment {number}, in {moments[number - 1].video_name}.")


@collection_app.command()
def delete(collection: Collection, data: Data = None) -> None:
    """Delete a collection, with its notes. No video is touched."""
    from grab_cli.marks import find_collection
    from grab_cli.terminal import say

    client = connect_to_api(data)
    found = find_collection(client, collection)
    client.call("DELETE", f"v1/collections/{found.id}")
    say(f"Deleted {found.name}.")
