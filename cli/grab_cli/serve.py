"""Runs the API, the web app and the workers in one process."""

import secrets
import signal
import sys
import tempfile
from pathlib import Path
from threading import Thread

from filelock import FileLock

from grab_cli.folders import find_videos
from grab_cli.local import LocalClient
from grab_cli.terminal import count, say
from grab_cli.wiring import Wiring
from grab_shared.background import repeating
from grab_shared.contract import sign_in_path
from grab_shared.search_contract import SearchRequest
from grab_shared.web.server import listen, run_until_signalled


def serve(wiring: Wiring, paths: list[Path], library: str | None, host: str, port: int) -> None:
    settings = wiring.settings
    listener = listen(host, port)
    settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    wiring.claim_store()
    client = LocalClient(wiring)
    library_id = client.admin.library_to_write(library) if paths else ""
    key = settings.admin_key.get_secret_value() if settings.admin_key else _stored_key(settings.key_file)
    backend = wiring.backend(key)
    # Uploads are spooled to disk as they arrive, and the system's temporary folder may be in memory.
    tempfile.tempdir = str(settings.data)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # for a server, that is a normal end

    wiring.adopt_encoder()
    wiring.adopt_layers()
    following = repeating(wiring.follower.follow, wiring.follower.save_snapshots)
    with wiring.local_workers(scan_sources=True), following:
        app = wiring.gateway(backend, public_metrics=True)
        client.search(SearchRequest(query="a first query, which loads what the next would wait for"))
        Thread(target=_add, args=[client, paths, library_id], daemon=True).start()
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        say(f"GRAB is serving at {address}, with its API docs at {address}/docs")
        say("The key is GRAB_ADMIN_KEY." if settings.admin_key else f"The key is in {settings.key_file}")
        link = address + sign_in_path(backend.sessions.new_code(client.admin))
        say(f"Open the web app with this link, which signs you in once: {link}")
        run_until_signalled(app, listener, wiring.settings.drain_seconds)


def _stored_key(path: Path) -> str:
    with FileLock(path.with_suffix(".lock")):
        path.touch(mode=0o600)
        if not path.read_text().strip():
            path.write_text(secrets.token_urlsafe(32) + "\n")
        return path.read_text().strip()


def _add(client: LocalClient, paths: list[Path], library_id: str) -> None:
    if paths:
        findings = find_videos(paths)
        # What was deleted in the web app must not come back at the next start.
        wanted = client.needing_work(client.register(findings, library_id, revive=False), retry=False)
        client.wiring.intake.reindex(wanted, urgent=False)
        for path, cause in findings.faults:
            say(f"Failed: {path}: {cause}", "red")
        say(f"Found {count(len(findings.files), 'video')}, with {len(wanted):,} to index.")
