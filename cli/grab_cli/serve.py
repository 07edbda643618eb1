"""Runs the API, the web app and the workers in one process."""

import signal
import sys
import tempfile
from pathlib import Path
from threading import Thread

from grab_cli.folders import find_videos
from grab_cli.local import LocalClient
from grab_cli.terminal import count, say
from grab_cli.wiring import Wiring
from grab_shared.background import repeating
from grab_shared.search_contract import SearchRequest
from grab_shared.web.server import listen, run_until_signalled


def serve(wiring: Wiring, paths: list[Path], host: str, port: int) -> None:
    settings = wiring.settings
    listener = listen(host, port)
    settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    client = LocalClient(wiring)
    # Uploads are spooled to disk as they arrive, and the system's temporary folder may be in memory.
    tempfile.tempdir = str(settings.data)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # for a server, that is a normal end

    wiring.adopt_encoder()
    following = repeating(wiring.follower.follow, wiring.follower.save_snapshots)
    with wiring.local_workers(), following:
        app = wiring.gateway(public_metrics=True)
        client.search(SearchRequest(query="a first query, which loads what the next would wait for"))
        Thread(target=_add, args=[client, paths], daemon=True).start()
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        say(f"GRAB is serving at {address}, with its API docs at {address}/docs")
        say("The key is GRAB_ADMIN_KEY." if settings.admin_key else f"The key is in {settings.key_file}")
        say(f"Open the web app with this link, which signs you in once: {address}{client.sign_in_link()}")
        run_until_signalled(app, listener, wiring.settings.drain_seconds)


def _add(client: LocalClient, paths: list[Path]) -> None:
    if paths:
        findings = find_videos(paths)
        wanted = client.needing_work(client.register(findings), retry=False)
        client.wiring.intake.reindex(wanted, urgent=False)
        for path, cause in findings.faults:
            say(f"Failed: {path}: {cause}", "red")
        say(f"Found {count(len(findings.files), 'video')}, with {len(wanted):,} to index.")
