"""The REST API on a private socket, so that a command's logic, checks and audit entries are the server's own."""

import atexit
import secrets
import socket
from tempfile import TemporaryDirectory
from threading import Thread

import httpx
import uvicorn

from grab_cli.remote import RemoteClient
from grab_cli.wiring import Wiring
from grab_gateway.app import create_app


def in_process_api(wiring: Wiring) -> RemoteClient:
    """It lasts until the command ends."""
    key, folder = secrets.token_urlsafe(32), TemporaryDirectory()
    backend = wiring.backend(key)
    atexit.register(folder.cleanup)
    atexit.register(backend.darkroom.close)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(path := f"{folder.name}/api")
    listener.listen()
    server = uvicorn.Server(uvicorn.Config(create_app(backend), lifespan="off", log_config=None, access_log=False))
    Thread(target=server.run, args=[[listener]], daemon=True).start()
    return RemoteClient("http://grab", key, httpx.HTTPTransport(uds=path))
