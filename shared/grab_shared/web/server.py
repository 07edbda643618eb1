"""Runs an HTTP service."""

import socket

import uvicorn
from fastapi import FastAPI

from grab_shared.errors import GrabError
from grab_shared.web.door import Admit, Door
from grab_shared.web.observe import Observe
from grab_shared.web.problems import answer_errors_with_problems

KEEP_ALIVE_SECONDS = 75  # longer than proxies keep an idle connection, so that they never reuse one as we close it


def guard(app: FastAPI, admit: Admit) -> FastAPI:
    """What every service has: a check on its `/v1` routes, problems for errors, request ids and metrics."""
    answer_errors_with_problems(app)
    app.add_middleware(Door, admit=admit)
    app.add_middleware(Observe)
    return app


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise GrabError(f"Can't listen on {host}, port {port}: {error.strerror}. Try another --port.") from None
    # Connections inherit this. Without it, each reply on one that is kept alive waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run_until_signalled(app: FastAPI, listener: socket.socket, drain_seconds: int) -> None:
    """On SIGTERM or SIGINT it finishes the requests in hand, and then raises the signal again."""
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=drain_seconds,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
    )
    uvicorn.Server(config).run([listener])
