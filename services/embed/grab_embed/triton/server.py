"""Starts Triton on our model repository. The server is the one in NVIDIA's `nvidia-pytriton` wheel."""

import logging
import os
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path
from threading import Thread

from grab_shared.errors import GrabError
from grab_shared.triton import KEY_NAME, PING_MS, triton_key

REPOSITORY = Path(__file__).with_name("repository")
PROTOCOLS = "health,metadata,inference,shared-memory,model-config,model-repository,statistics,trace,logging"
LEVELS = {"E": logging.ERROR, "W": logging.WARNING}
# Triton says this when a batch has outlasted the time to drain. It then hangs, and doesn't exit.
GIVING_UP = "Exit timeout expired"

log = logging.getLogger(__name__)


def prepare() -> Path:
    """Triton's folder, made ready to run. An image does this as it is built, since it runs read-only."""
    wheel = find_spec("pytriton")
    if not (wheel and wheel.origin):
        raise GrabError("Triton is not installed. The embed image has it: see deploy/docker/embed.Dockerfile.")
    home = Path(wheel.origin).with_name("tritonserver")
    stub = home / "backends/python/triton_python_backend_stub"
    if not stub.exists():
        (home / "bin/tritonserver").chmod(0o755)
        shutil.copy(home / f"python_backend_stubs/3.{sys.version_info.minor}" / stub.name, stub)
        stub.chmod(0o755)
    return home


def run_triton(host: str, port: int, metrics_port: int, internal_key: str, drain_seconds: int) -> int:
    """Until it exits, with its log passed on in our format. Returns its exit status."""
    home = prepare()
    options = {
        "model-repository": REPOSITORY,
        "backend-directory": home / "backends",
        "allow-http": "false",
        "grpc-address": host,
        "grpc-port": port,
        "grpc-restricted-protocol": f"{PROTOCOLS}:{KEY_NAME}={triton_key(internal_key)}",
        # Clients look for new replicas only when a connection ends.
        "grpc-max-connection-age": 120_000,
        "grpc-keepalive-permit-without-calls": "true",
        "grpc-http2-min-recv-ping-interval-without-data": PING_MS // 2,
        "metrics-address": host,
        "metrics-port": metrics_port,
        "exit-timeout-secs": drain_seconds,
        "backend-config": "python,shm-default-byte-size=16777216",
    }
    command = [str(home / "bin/tritonserver"), "--disable-auto-complete-config"]
    command += (f"--{name}={value}" for name, value in options.items())
    # The back end takes the first python3 and the first libpython that it finds. Both must be ours.
    first = {"PATH": str(Path(sys.executable).parent), "LD_LIBRARY_PATH": sysconfig.get_config_var("LIBDIR")}
    environment = os.environ | {
        name: os.pathsep.join(filter(None, [ours, os.environ.get(name)])) for name, ours in first.items()
    }
    server = subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    )
    signal.signal(signal.SIGTERM, lambda *_: server.terminate())
    # In a thread, since a model's process can outlive the server, and keep the pipe open.
    (relay := Thread(target=_relay, args=[server], daemon=True)).start()
    status = server.wait()
    relay.join(1)
    return status


def _relay(server: "subprocess.Popen[str]") -> None:
    for line in map(str.rstrip, server.stdout or ()):
        if line.startswith("{"):  # from our own models, and structured already
            print(line, file=sys.stderr, flush=True)
        elif line.strip("+-"):  # but not the rules of its tables
            level = LEVELS.get(line[0], logging.INFO) if re.match(r"\w\d{4} ", line) else logging.INFO
            log.log(level, "%s", " ".join(line.split()))
        if GIVING_UP in line:
            server.kill()


if __name__ == "__main__":
    prepare()
