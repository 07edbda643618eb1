"""`grab run SERVICE`: one service of a cluster. Like the other commands, each imports what it needs as it runs."""

import logging
import signal
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option, Typer

from grab_cli.start import start
from grab_shared.errors import UnavailableError

if TYPE_CHECKING:
    from fastapi import FastAPI

    from grab_cli.wiring import Wiring
    from grab_shared.ops import OpsServer

app = Typer(help="Run one service of a cluster.", no_args_is_help=True, rich_markup_mode=None)
Host = Annotated[str, Option(help="The address to listen on.")]
OpsPort = Annotated[int, Option(help="The port for /healthz, /readyz and /metrics.")]

log = logging.getLogger(__name__)


@app.command()
def gateway(host: Host = "127.0.0.1", port: int = 8000, ops_port: OpsPort = 9090) -> None:
    """The public REST API, and the web app."""
    wiring, ops = _begin(host, ops_port, "admin_key", "database_url", "search_url")
    _serve(
        wiring,
        wiring.gateway(wiring.backend(wiring.settings.require("admin_key")), public_metrics=False),
        host,
        port,
        ops,
    )


@app.command()
def search(host: Host = "127.0.0.1", port: int = 8000, ops_port: OpsPort = 9090) -> None:
    """A replica of the vector index."""
    from grab_search.api import create_app
    from grab_shared.background import repeating

    wiring, ops = _begin(host, ops_port, "database_url", "temporal_url", "triton_address")
    wait_until(lambda: bool(wiring.follower.serving()), "the index")
    with repeating(wiring.follower.follow, wiring.follower.save_snapshots):
        service = create_app(wiring.search, wiring.settings.require("internal_key"), wiring.settings.max_searches)
        _serve(wiring, service, host, port, ops)


@app.command()
def temporal(host: Host = "127.0.0.1", port: int = 8000, ops_port: OpsPort = 9090) -> None:
    """Finds moments' ends."""
    from grab_temporal.api import create_app

    wiring, ops = _begin(host, ops_port, "s3_url")
    _serve(wiring, create_app(wiring.temporal, wiring.settings.require("internal_key")), host, port, ops)


@app.command()
def ingest(
    host: Host = "127.0.0.1",
    ops_port: OpsPort = 9090,
    concurrency: Annotated[int, Option(min=1, help="Jobs at once. Each takes about a core.")] = 2,
) -> None:
    """A Celery worker."""
    wiring, ops = _begin(host, ops_port, "database_url", "redis_url", "triton_address")
    # Only now, or its gauge would blame Redis while the database is awaited.
    from grab_ingest.celery_worker import run_celery

    wiring.adopt_layers()
    worker = wiring.worker(concurrency, decoder_threads=1, readers=max(concurrency - 1, 1))
    ops.is_ready = lambda: not worker.draining
    run_celery(worker, wiring.settings.require("redis_url"), concurrency)


@app.command()
def embed(
    host: Host = "127.0.0.1", port: int = 8001, ops_port: OpsPort = 9090, triton_metrics_port: int = 8002
) -> None:
    """Triton, serving the encoders over gRPC."""
    from grab_embed.triton.server import run_triton
    from grab_shared.models import MODELS, SIGLIP
    from grab_shared.triton import TritonEncoder

    wiring, ops = _begin(host, ops_port)
    key, model = wiring.settings.require("internal_key"), MODELS[wiring.settings.encoder or SIGLIP.name]
    ops.is_ready = TritonEncoder(f"{'127.0.0.1' if host == '0.0.0.0' else host}:{port}", key, model).works
    raise Exit(run_triton(host, port, triton_metrics_port, key, wiring.settings.drain_seconds))


def wait_until(condition: Callable[[], bool], awaited: str, seconds: float = float("inf")) -> None:
    """Through outages, since a cluster's parts start in any order."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            if condition():
                return
            log.info("Waiting for %s.", awaited)
        except UnavailableError as error:
            log.warning("Waiting for %s. %s", awaited, error.for_operators)
            if time.monotonic() > deadline:
                raise
        time.sleep(2)


def _begin(host: str, ops_port: int, *needed: str) -> tuple["Wiring", "OpsServer"]:
    from prometheus_client import REGISTRY, Gauge

    from grab_shared.ops import OpsServer

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # for a service, that is a normal end
    wiring = start()
    for name in ("internal_key", *needed):
        wiring.settings.require(name)
    ops = OpsServer(host, ops_port)
    if "database_url" in needed:
        # The gateway's own gauge can't start without the database, and the alert must still fire.
        waiting = Gauge("grab_database_up", "Whether the database answers.")

        def is_prepared() -> bool:
            if is_migrated := wiring.database.is_migrated():
                wiring.claim_store()
            return is_migrated

        wait_until(is_prepared, "`grab migrate`")
        REGISTRY.unregister(waiting)
    return wiring, ops


def _serve(wiring: "Wiring", service: "FastAPI", host: str, port: int, ops: "OpsServer") -> None:
    from grab_shared.web.server import listen, run_until_signalled

    listener = listen(host, port)
    ops.is_ready = lambda: listener.fileno() != -1  # it is closed as draining begins
    log.info("Listening on port %d.", port)
    run_until_signalled(service, listener, wiring.settings.drain_seconds)
