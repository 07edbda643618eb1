import os
import re
import secrets
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import pytest
from fastapi.testclient import TestClient
from hypothesis import settings as hypothesis_settings

from grab_cli.folders import find_videos
from grab_cli.local import LocalClient
from grab_cli.progress import wait_for
from grab_cli.wiring import Wiring
from grab_embed.encoders import load_encoder
from grab_gateway.app import create_app
from grab_shared.models import SIGLIP
from grab_shared.settings import Settings
from scripts.environments import PROVIDER
from scripts.sample import sample_folder
from scripts.servers import Servers, find_program
from scripts.wheels import transnet_weights

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
hypothesis_settings.load_profile("seeded")

GRAB = str(Path(sys.executable).with_name("grab"))
KEPT = ("GRAB_CACHE", "GRAB_TEST_PROGRAMS")
KEY = "a-key-for-tests"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """When tests run in parallel, a folder's share a process, and so its servers."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group(item.path.parent.name))


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory):
    """None of the developer's own settings or data, and the real TransNetV2."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("GRAB_") and name not in KEPT]:
            patch.delenv(name)
        patch.setenv("GRAB_DATA", str(tmp_path_factory.mktemp("default") / "data"))
        patch.setenv("GRAB_TRANSNET_WEIGHTS", str(transnet_weights()))
        patch.setenv("GRAB_LAYERS", "visual")  # a test of the others turns them on
        patch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
        patch.setenv("ORT_DISABLE_TELEMETRY", "1")  # for the tests' own voice
        yield


@pytest.fixture(scope="session")
def encoder():
    return load_encoder(SIGLIP, Settings())


def needs(found, what):
    """A newcomer's run skips what needs a server. CI's must not."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed: `make servers` does that")
    return found


@pytest.fixture(scope="session")
def program():
    return lambda name: needs(find_program(name), name)


@pytest.fixture(scope="session")
def servers(program):
    for name in ("postgres", "redis-server", "minio"):
        program(name)
    with Servers() as servers:
        yield servers


@pytest.fixture(scope="session")
def issuer():
    """An OpenID provider on loopback. Add a user with PUT /users/NAME, and their claims."""
    command = PROVIDER / "bin/oidc-provider-mock"
    needs(command.exists(), "The OpenID provider")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def answers():
        with suppress(httpx.TransportError):
            return httpx.get(f"http://localhost:{port}/.well-known/openid-configuration")

    with subprocess.Popen(
        [command, "--port", str(port), "--require-nonce", "true"], stderr=subprocess.DEVNULL
    ) as server:
        try:
            eventually(answers, 60)
            yield f"http://localhost:{port}"
        finally:
            server.terminate()


@pytest.fixture(params=["sqlite and a folder", "postgres and s3"])
def stores(request):
    """The settings for each pair of stores, empty. A test that takes this is a contract that both must keep."""
    if request.param == "sqlite and a folder":
        return {}
    import psycopg

    servers, name = request.getfixturevalue("servers"), f"test{secrets.token_hex(6)}"
    with psycopg.connect(servers.database_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    settings = {
        "database_url": f"{servers.database_url.rpartition('/')[0]}/{name}",
        "s3_url": servers.s3_url,
        "s3_bucket": name,
        "s3_access_key": servers.s3_access_key,
        "s3_secret_key": servers.s3_secret_key,
    }
    wiring = Wiring(Settings(**settings))
    wiring.files.create()
    wiring.database.migrate()
    wiring.database.reader.dispose()
    return settings


def eventually(check, seconds=180):
    """The first true result. The limit is there to end a hang, and says nothing about speed."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return result


def post(api, path, /, **body):
    return api.post(f"/v1/{path}", json=body).raise_for_status().json()


def finished(api, video_id):
    def done():
        video = api.get(f"/v1/videos/{video_id}").raise_for_status().json()
        return video["status"] not in ("queued", "indexing") and video

    return eventually(done)


class CountingEncoder:
    def __init__(self, encoder):
        self.model, self.embed_texts, self._encoder = encoder.model, encoder.embed_texts, encoder
        self.embed_example = encoder.embed_example
        self.pictures = 0

    def embed_pictures(self, pictures):
        self.pictures += len(pictures)
        return self._encoder.embed_pictures(pictures)


@pytest.fixture
def new_machine(tmp_path, encoder):
    made = []

    def make(name="data", **settings):
        machine = Wiring(Settings(data=tmp_path / name, **settings))
        machine.encoder = CountingEncoder(encoder)
        machine.encoders = lambda _: machine.encoder
        made.append(machine)
        return machine

    yield make
    for machine in made:
        if "database" in vars(machine):
            machine.database.reader.dispose()


@pytest.fixture
def machine(new_machine):
    return new_machine()


@pytest.fixture
def new_site(new_machine):
    """A gateway and its workers in this process. It is quicker to start than a server, and runs on either stores."""
    with ExitStack() as stack:

        def make(**settings):
            machine = new_machine(**settings)
            app = create_app(machine.backend(KEY))
            site = stack.enter_context(TestClient(app, headers={"Authorization": f"Bearer {KEY}"}))
            stack.enter_context(machine.local_workers())
            site.machine, site.backend = machine, app.state.backend
            return site

        yield make


def holding(site, role, *library_ids, **limits):
    """A client with a new key of its own."""
    made = post(site, "keys", role=role, library_ids=library_ids, **limits)
    client = TestClient(site.app, headers={"Authorization": f"Bearer {made['key']}"})
    client.key = made
    return client


def items(client, path, **query):
    return client.get(f"/v1/{path}", params=query).raise_for_status().json()["items"]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "videos").mkdir()
    return tmp_path / "videos"


def index(machine, *paths, retry=False):
    """As `grab index` does. Returns the videos by name."""
    client = LocalClient(machine)
    with client.indexing(find_videos(paths), retry) as ids:
        wait_for(client, ids)
        return {video.name: video for video in wait_for(client, ids, words=True)}


def grab(*arguments, **environment):
    command = [GRAB, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, timeout=600)


@contextmanager
def serving(*arguments, **environment):
    """`grab serve` on a free port. Gives the process and its address."""
    command = [GRAB, "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, env=os.environ | environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            log = ""
            while not (address := re.search(r"serving at (http://[\d.:]+)", log)):
                line = server.stderr.readline()
                assert line, f"the server ended: {log}"
                log += line
            yield server, address[1]
        finally:
            server.terminate()


@pytest.fixture(scope="session")
def sample_data(tmp_path_factory):
    data = tmp_path_factory.mktemp("sample") / "data"
    done = grab("index", sample_folder(), "--data", data)
    assert done.returncode == 0, done.stderr
    return data


@contextmanager
def admin_of(data, **environment):
    with (
        serving("--data", data, GRAB_ADMIN_KEY=KEY, **environment) as (_, address),
        httpx.Client(base_url=address, headers={"Authorization": f"Bearer {KEY}"}, timeout=120) as client,
    ):
        yield client


@pytest.fixture(scope="session")
def api(sample_data):
    """A client of a real server that holds the sample."""
    with admin_of(sample_data, GRAB_MAX_UPLOAD_SIZE="2MB") as client:
        yield client


@pytest.fixture(scope="session")
def studio(tmp_path_factory):
    """A client of a real server that starts empty, and that tests may fill as they like."""
    data = tmp_path_factory.mktemp("studio") / "data"
    with admin_of(data) as client:
        client.data = data
        yield client


def upload(client, path, **options):
    files = {"file": (path.name, path.read_bytes())}
    return client.post("/v1/videos", files=files, **options).raise_for_status().json()["id"]


def added(client, path, **options):
    """The id of an upload, once it is searchable."""
    video = finished(client, upload(client, path, **options))
    assert video["status"] == "ready", video["error"]
    return video["id"]
