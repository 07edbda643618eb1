"""The commands. Each imports what it needs when it runs, so that `grab --help` answers at once."""

import json
import os
import signal
import sys
from operator import itemgetter
from pathlib import Path
from typing import Annotated

from more_itertools import map_reduce
from typer import Argument, BadParameter, Exit, Option, Typer

from grab_cli import admin, asking, editing, services
from grab_cli.start import Data, Json, Library, checking, connect, connect_to_api, start
from grab_shared.errors import GrabError
from grab_shared.models import MODELS, SIGLIP
from grab_shared.vocabulary import Layer, Method, Rerank

app = Typer(
    help="Describe a moment, and find it in your videos, with its start and end.\n\n"
    "With GRAB_URL and GRAB_KEY set, the commands work on a running server.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.command()
def index(
    paths: Annotated[list[Path], Argument(help="Videos, and folders of them.", readable=False)],
    data: Data = None,
    retry: Annotated[bool, Option("--retry", help="Also try again those that failed before.")] = False,
    library: Library = None,
) -> None:
    """Index files and folders: only what is new or changed. Exits with 1 if any file's pictures fail."""
    from grab_cli.folders import find_videos
    from grab_cli.progress import report, report_words, wait_for, word_progress
    from grab_cli.terminal import say

    client = connect(data)
    findings = find_videos(paths)
    try:
        with client.indexing(findings, retry, library) as ids:
            videos = wait_for(client, ids)
            if not findings.files and not findings.faults:
                raise GrabError(f"There are no videos in {', '.join(map(str, paths))}.")
            went_well = report(videos, findings.faults)
            if any(word_progress(video) < 1 for video in videos):
                say("The pictures can be searched now. Their speech and on-screen text are next.")
            report_words(wait_for(client, ids, words=True))
    except KeyboardInterrupt:
        say("Stopped. Run the same command to carry on.")
        raise Exit(130) from None
    if not went_well:
        raise Exit(1)


@app.command()
def search(
    query: Annotated[
        list[str] | None, Argument(help='What is seen, said or written. "A phrase" in quotes must be.')
    ] = None,
    data: Data = None,
    as_json: Json = False,
    limit: Annotated[int, Option("--limit", "-n", help="The most moments to show.")] = 10,
    video: Annotated[
        list[str] | None, Option(help="Search only this video: an id, name, path or folder. Repeatable.")
    ] = None,
    step: Annotated[list[str] | None, Option(help="A step of a story, in place of the query. Repeatable.")] = None,
    picture: Annotated[Path | None, Option(dir_okay=False, help="Find moments that look like this.")] = None,
    min_seconds: Annotated[float, Option(help="The shortest that a moment may be.", show_default=False)] = 0,
    max_seconds: Annotated[float | None, Option(help="The longest.")] = None,
    min_confidence: Annotated[float, Option(help="From 0 to 1. Leave out weaker moments.", show_default=False)] = 0,
    by_video: Annotated[bool, Option("--by-video", help="Keep each video's moments together.")] = False,
    layer: Annotated[list[Layer] | None, Option(help="Search only this layer. Repeatable.")] = None,
    rerank: Annotated[Rerank | None, Option(help="How keyframes are ranked.")] = None,
    method: Annotated[Method | None, Option(help="How a moment's ends are found.")] = None,
    library: Annotated[list[str] | None, Option(metavar="ID", help="Search only this library. Repeatable.")] = None,
    after: Annotated[str | None, Option(metavar="DATE", help="Only videos of this date or later.")] = None,
    before: Annotated[str | None, Option(metavar="DATE", help="Only earlier ones.")] = None,
    where: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="Only with this metadata. Repeatable.")
    ] = None,
) -> None:
    """Find moments from a description, or a picture."""
    from grab_cli.client import list_videos, resolve_videos
    from grab_cli.terminal import print_moments
    from grab_shared.search_contract import SearchRequest

    if not (query or step or picture):
        raise BadParameter("Give a query, --step or --picture.")
    metadata = dict(map_reduce((pair.partition("=") for pair in where or ()), itemgetter(0), itemgetter(2)))
    wanted = {"library_ids": library or None, "after": after, "before": before, "metadata": metadata}
    client = connect(data, must_exist=True)
    with checking():
        request = SearchRequest(
            query=" ".join(query) if query else None,
            steps=step or None,
            limit=limit,
            video_ids=[found.id for found in resolve_videos(client, video)] if video else None,
            min_seconds=min_seconds,
            max_seconds=max_seconds,
            min_confidence=min_confidence,
            group_by_video=by_video,
            layers=list(dict.fromkeys(layer or Layer)),
            rerank=rerank,
            method=method,
            filter=wanted if any(wanted.values()) else None,
        )
    page = client.search(request, picture.read_bytes() if picture else None)
    if as_json:
        print(page.model_dump_json())
    else:
        print_moments(page, list_videos(client, list({moment.video_id for moment in page.items})))


@app.command("eval")
def eval_(
    labels: Annotated[Path, Argument(dir_okay=False, help='JSON lines of {"video", "query", "spans", "kind"}.')],
    data: Data = None,
    as_json: Annotated[bool, Option("--json", help="Print the rows as JSON.")] = False,
) -> None:
    """Score the library on your own labelled queries, and compare the ways of searching."""
    from grab_cli.evaluate import evaluate, print_scores
    from grab_cli.labels import read_labels

    wanted = read_labels(labels)
    rows = evaluate(connect(data, must_exist=True), wanted)
    if as_json:
        print(json.dumps({"items": rows}))
    else:
        print_scores(rows)


@app.command("list")
def list_(data: Data = None, as_json: Json = False) -> None:
    """List the videos, with their state."""
    from grab_cli.client import list_videos
    from grab_cli.terminal import print_videos, say
    from grab_shared.contract import Page, Video

    videos = list_videos(connect(data, must_exist=True))
    if as_json:
        print(Page[Video](items=videos).model_dump_json())
    elif videos:
        print_videos(videos)
    else:
        say("There are no videos. Add some with `grab index`.")


@app.command()
def remove(
    videos: Annotated[list[str], Argument(help="Ids, names, paths or folders.")],
    data: Data = None,
    purge: Annotated[bool, Option("--purge", help="Don't keep them for `grab restore`.")] = False,
) -> None:
    """Remove videos from the library. Your own files are not touched."""
    from grab_cli.client import resolve_videos
    from grab_cli.terminal import say

    client = connect(data, must_exist=True)
    for video in resolve_videos(client, videos):
        client.remove(video.id, purge)
        say(f"Removed {video.name}.")


@app.command()
def restore(
    videos: Annotated[list[str] | None, Argument(help="Ids, names, paths or folders.")] = None, data: Data = None
) -> None:
    """Bring removed videos back. With none named, list those that can be."""
    from grab_cli.client import match_videos
    from grab_cli.terminal import print_videos, say
    from grab_shared.contract import Video

    client = connect_to_api(data)
    removed = client.every(Video, "v1/videos", state="deleted")
    if not videos:
        print_videos(removed) if removed else say("There is nothing to restore.")
    for video in {each.id: each for name in videos or () for each in match_videos(removed, name)}.values():
        client.call("POST", f"v1/videos/{video.id}/restore")
        say(f"Restored {video.name}.")


@app.command()
def serve(
    paths: Annotated[list[Path] | None, Argument(help="Videos and folders to index meanwhile.", exists=True)] = None,
    data: Data = None,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any that is free.")] = 8000,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    library: Library = None,
) -> None:
    """Serve the web app and the REST API."""
    from grab_cli.serve import serve

    serve(start(data), paths or [], library, host, port)


@app.command()
def link(data: Data = None, port: Annotated[int, Option(help="That of `grab serve`.")] = 8000) -> None:
    """Print a link that signs a browser in to the web app, once."""
    from grab_shared.contract import SignInLink
    from grab_shared.settings import read_settings

    address = str(read_settings(data).url or f"http://127.0.0.1:{port}").rstrip("/")
    print(address + connect_to_api(data).send(SignInLink, "POST", "v1/sign-in-links").path)


@app.command()
def bundle(
    folder: Annotated[Path, Argument(file_okay=False, help="Where to put them.")],
    encoder: Annotated[list[str] | None, Option(help="Repeatable. [default: GRAB_ENCODER, or SigLIP 2]")] = None,
) -> None:
    """Gather every model into one folder, for an installation without internet."""
    from grab_cli.bundle import bundle

    settings = start().settings
    names = encoder or [settings.encoder or SIGLIP.name]
    if unknown := set(names) - MODELS.keys():
        raise GrabError(f"There is no encoder {min(unknown)}. They are {', '.join(MODELS)}.")
    bundle(folder, [MODELS[name] for name in names], settings)


@app.command()
def doctor(
    data: Data = None,
    repair: Annotated[bool, Option("--repair", help="Mend what is derived, and clear leftovers away.")] = False,
    recover: Annotated[
        str | None, Option(metavar="LIBRARY", help="Add the uploads that the database doesn't know to this library.")
    ] = None,
    adopt: Annotated[
        bool, Option("--adopt", help="Take a refused file store as this database's. Indexes that it lacks are swept.")
    ] = False,
) -> None:
    """Check the settings, servers and models, and that the stores agree. Exits with 1 if anything is wrong."""
    from grab_cli.doctor import doctor

    if not doctor(start(data), repair, recover, adopt):
        raise Exit(1)


@app.command()
def migrate() -> None:
    """Prepare a cluster's database and bucket for this release, and for GRAB_ENCODER."""
    from grab_shared.files.bucket import BucketStore

    wiring = start()
    wiring.settings.require("database_url")

    def prepare() -> bool:
        assert isinstance(wiring.files, BucketStore)
        wiring.files.create()  # first, because the services start once the schema is there
        wiring.database.migrate()
        wiring.claim_store()
        if wanted := wiring.settings.encoder:
            serving = wiring.switchover.status().serving
            if serving not in (wanted, *wiring.settings.preload_encoders) and wiring.catalog.listings(MODELS[serving]):
                raise GrabError(
                    f"Searches need {serving} until every video is embedded with {wanted}. "
                    "Name it in the chart's previousEncoder, or in GRAB_PRELOAD_ENCODERS."
                )
            wiring.switchover.want(wanted)
        return True

    services.wait_until(prepare, "the database and the object store", seconds=300)


app.add_typer(asking.app)
app.add_typer(editing.app)
app.add_typer(admin.app)
app.add_typer(services.app, name="run")


def main() -> None:
    # NumPy's products here are small, and its idle threads would spin on the cores that the models need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    for number in (signal.SIGTERM, signal.SIGHUP):  # unwind, so that jobs in hand are given back
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        app()
    except (GrabError, OSError) as error:
        from grab_cli.terminal import say

        say(f"Error: {error}", "red")
        sys.exit(1)
