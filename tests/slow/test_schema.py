"""The OpenAPI document against a real server: fuzzed by Schemathesis, and as a generated client."""

import json
import os
import subprocess
import sys
import threading
from base64 import b64encode
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import product
from pathlib import Path
from urllib.parse import urlencode

import httpx
import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.conftest import KEY, added, admin_of, eventually, post, serving
from tests.footage import shots, write_video

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
AUTHORIZED = {"Authorization": f"Bearer {KEY}"}
TUS = {"Tus-Resumable": "1.0.0"}
RANGES = [{}, {}, {"Range": "bytes=0-9"}, {"Range": "bytes=99999999-"}]
CASES = {GenerationMode.POSITIVE: 15, GenerationMode.NEGATIVE: 8}  # for each operation
AWKWARD = ["a\0b", "a\ud800b", "x" * 5000, "", 2**63, 1e308, float("nan")]  # what a generator seldom or never sends

schemathesis.serializer.alias("application/offset+octet-stream", "application/octet-stream")


class Accept(BaseHTTPRequestHandler):
    def do_POST(self):
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def receiver():
    with ThreadingHTTPServer(("127.0.0.1", 0), Accept) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture
def video(folder):
    return write_video(folder / "two shots.mp4", shots(25, 25))


class Holdings:
    """One of everything on a server, and requests that are aimed at them."""

    def __init__(self, api, video, hook):
        self.api, self.video, self.hook, self.real = api, video, hook, {}

    def renew(self):
        api, real = self.api, self.real
        library = post(api, "libraries", name="Fuzzed")["id"]
        if not real or not api.get(f"/v1/videos/{real['video_id']}").is_success:
            real["video_id"] = added(api, self.video, data={"library_id": library})
        collection = post(api, "collections", name="Fuzzed")["id"]
        span = {"video_id": real["video_id"], "start": 0, "end": 1}
        described = f"filename YS5tcDQ=,library_id {b64(library)}"
        upload = api.post("/v1/uploads", headers=TUS | {"Upload-Length": "99999", "Upload-Metadata": described})
        real |= {
            "library_id": library,
            "library_ids": [library],
            "shared_with": library,
            "video_ids": [real["video_id"]],
            "collection_id": collection,
            "moment_id": post(api, f"collections/{collection}/moments", **span)["id"],
            "key_id": post(api, "keys", role="viewer", library_ids=[library])["id"],
            "upload_id": upload.raise_for_status().headers["Location"].rpartition("/")[2],
            "source_id": post(api, "sources", location=str(self.video.parent), library_id=library, paused=True)["id"],
            "webhook_id": post(api, "webhooks", url=self.hook, library_ids=[library])["id"],
            "location": str(self.video.parent),
            "path": self.video.name,
            "number": 0,
            "key": KEY,
            "Upload-Metadata": described,
            "Upload-Offset": "0",
        }

    def aimed(self, value, **more):
        """With real ids in place of made-up ones."""
        if isinstance(value, list):
            return [self.aimed(each, **more) for each in value]
        if not isinstance(value, dict):
            return value
        real = {name.lower(): each for name, each in (self.real | more).items()}
        return {name: real.get(name.lower(), self.aimed(each, **more)) for name, each in value.items()}

    def made_safe(self, path, body):
        """So that the server never looks up or calls a host that was made up."""
        return body | {"url": self.hook} if path == "/v1/webhooks" and isinstance(body, dict) else body


def b64(text):
    return b64encode(text.encode(errors="surrogatepass")).decode()


@pytest.fixture
def holdings(stores, tmp_path, video):
    environment = {f"GRAB_{name.upper()}": value for name, value in stores.items()} | {
        "GRAB_ADMIN_KEY": KEY,
        "GRAB_LAYERS": "visual,speech",
        "GRAB_SOURCE_ROOTS": str(video.parent),
        "GRAB_WEBHOOK_NETWORKS": "127.0.0.0/8",
        "GRAB_REQUESTS_PER_MINUTE": "1000000",
    }
    with (
        receiver() as hook,
        serving("--data", tmp_path / "data", **environment) as (server, address),
        httpx.Client(base_url=address, headers=AUTHORIZED, timeout=120) as api,
    ):
        # A full pipe would stop the server, and a failure's cause is in its log.
        threading.Thread(target=lambda: sys.stderr.writelines(server.stderr), daemon=True).start()
        yield Holdings(api, video, hook)


def operations_of(holdings):
    """Each with things to act on, which those before it may have used up."""
    schema = schemathesis.openapi.from_url(str(holdings.api.base_url.join("/openapi.json")))
    operations = [each.ok() for each in schema.get_all_operations()]
    api, real = holdings.api, holdings.real
    holdings.renew()
    for operation in sorted(operations, key=lambda each: each.method.upper() == "DELETE"):
        if operation.method.upper() == "DELETE":
            holdings.renew()
        match operation.definition.raw["operationId"]:
            case "add_source" | "delete_library":
                real["library_id"] = post(api, "libraries", name="Empty")["id"]
            case "scan_source":
                api.patch(f"/v1/sources/{real['source_id']}", json={"paused": False})
            case "list_transcript" | "download_transcript":
                eventually(lambda: api.get(f"/v1/videos/{real['video_id']}/transcript").is_success)
            case "restore_video":
                api.delete(f"/v1/videos/{real['video_id']}")
        yield operation
        api.post(f"/v1/videos/{real['video_id']}/restore")


def faults_in(case, response):
    try:
        case.validate_response(response, checks=CHECKS)
    except FailureGroup as group:
        return {f"{case.operation.label} gave {response.status_code}: {each.title}" for each in group.exceptions}
    return set()


def fuzz(operation, holdings):
    """Each fault, with a request that showed it, and the statuses that were seen."""
    faults, statuses = {}, set()

    def send(case, real, wanted):
        if real != "nothing":
            times = {"start": 0.2, "end": 1.2, "time": 0.5, "pivot": 0.5} if "times" in real else {}
            case.path_parameters = holdings.aimed(dict(case.path_parameters))
            case.query = holdings.aimed(dict(case.query), **times)
            case.body = holdings.aimed(case.body, **times)
            if operation.path == "/v1/videos" and isinstance(case.body, dict):
                case.body["library_id"] = holdings.real["library_id"]
            if operation.path.endswith("/subtitles") and isinstance(case.body, dict):
                case.body["file"] = b"1\n00:00:00,000 --> 00:00:01,000\nHello\n"
            case.headers = type(case.headers)(holdings.aimed(dict(case.headers)) | TUS)
        case.body = holdings.made_safe(operation.path, case.body)
        response = case.call(headers=AUTHORIZED | wanted, timeout=120)
        statuses.add(response.status_code)
        for fault in faults_in(case, response):
            faults.setdefault(fault, f"{response.request.url} {response.request.body!r:.300} {response.content!r:.300}")

    runs = [(each, 1) for each in operation.get_strategies_from_examples()]
    runs += [(operation.as_strategy(generation_mode=mode), count) for mode, count in CASES.items()]
    for cases, count in runs:

        @settings(max_examples=count, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
        @given(cases, st.sampled_from(["ids and times", "ids", "nothing"]), st.sampled_from(RANGES))
        def run(case, real, wanted):
            send(case, real, wanted)

        with suppress(Unsatisfiable):  # an operation that takes no input can't be sent a wrong one
            run()
    return faults, statuses


@pytest.mark.parametrize("stores", ["sqlite and a folder"], indirect=True)  # the next test has both
def test_schemathesis_finds_no_server_error_and_no_reply_that_breaks_the_schema(holdings):
    faults, succeeded = {}, {}
    for operation in operations_of(holdings):
        found, statuses = fuzz(operation, holdings)
        faults |= found
        succeeded[operation.label] = min(statuses) < 300
    assert not faults, json.dumps(faults, indent=2)
    assert not [label for label, did in succeeded.items() if not did], "No request got past their checks on input."


def spoilt(value, awkward):
    """Copies, each with one value or name replaced."""
    yield awkward
    if isinstance(value, list):
        yield from ([each, *value[1:]] for each in spoilt(value[0], awkward)) if value else ()
    if isinstance(value, dict):
        yield value | {str(awkward): 1}
        yield from (value | {name: each} for name in value for each in spoilt(value[name], awkward))


def awkward_requests(operation, holdings, schemas):
    """A request that is right but for one thing, for each parameter and field."""
    definition = operation.definition.raw
    parameters = [each for each in definition.get("parameters", ()) if each["in"] == "query"]
    needed = {each["name"]: int(each["name"] == "end") for each in parameters if each["required"]}
    for parameter, awkward in product(parameters, AWKWARD):
        for text in (f"{awkward}", f"name={awkward}")[: 1 + (parameter["name"] == "metadata")]:
            yield urlencode(needed | {parameter["name"]: text.encode(errors="surrogatepass")}), None

    content = definition.get("requestBody", {}).get("content", {})
    if "application/json" in content:
        shape = schemas[content["application/json"]["schema"]["$ref"].rpartition("/")[2]]
        body = holdings.aimed(shape["examples"][0], start=0.2, end=1.2, pivot=0.5)
        if "filter" in shape["properties"]:
            body["filter"] = {"folder": "/", "external_id": "a", "metadata": {"a": "b"}, "min_duration": 0}
        for awkward in AWKWARD:
            others = (body | {name: awkward} for name in shape["properties"] if name not in body)
            yield from (("", each) for each in (*spoilt(body, awkward), *others))


def awkward_forms(holdings):
    """The same in forms and in tus's metadata, where JSON is inside text. Gives what was sent, and the reply."""
    api, library = holdings.api, {"library_id": holdings.real["library_id"]}
    picture = api.get(f"/v1/videos/{holdings.real['video_id']}/thumbnail?time=0").raise_for_status().content
    for awkward in AWKWARD:
        texts = [(name, str(awkward)) for name in ("filename", "origin", "version", "external_id", "date")]
        for name, text in [*texts, *(("metadata", json.dumps(each)) for each in spoilt({"a": ["b"]}, awkward))]:
            fields = library | {"filename": "a.mp4", name: text}
            described = ",".join(f"{field} {b64(value)}".strip() for field, value in fields.items())
            yield fields, api.post("/v1/uploads", headers=TUS | {"Upload-Length": "1", "Upload-Metadata": described})
            if awkward in AWKWARD[:2]:  # since each that is taken is a file to inspect
                parts = {field: (None, value.encode(errors="surrogatepass")) for field, value in fields.items()}
                yield fields, api.post("/v1/videos", files=parts | {"file": ("a.mp4", b"no video")})
        for options in spoilt({"query": "a", "filter": {"metadata": {"a": "b"}}}, awkward):
            yield (
                options,
                api.post("/v1/search/picture", files={"file": picture}, data={"options": json.dumps(options)}),
            )


def test_nul_half_a_character_and_huge_numbers_are_no_server_error(holdings):
    api, faults = holdings.api, []
    api.headers["Connection"] = "close"  # as the server does after a 500, which would fail the next request too
    schemas = api.get("/openapi.json").json()["components"]["schemas"]
    for operation in operations_of(holdings):
        for query, body in awkward_requests(operation, holdings, schemas):
            url = f"{operation.path.format(**holdings.real)}?{query}"
            text = None if body is None else json.dumps(holdings.made_safe(operation.path, body))
            reply = api.request(operation.method, url, content=text, headers={"Content-Type": "application/json"})
            if reply.is_server_error or str(reply.status_code) not in operation.definition.raw["responses"]:
                faults.append(f"{reply.status_code} {operation.method} {url:.200} {text!s:.300}")
    holdings.renew()
    for sent, reply in awkward_forms(holdings):
        if reply.is_server_error:
            faults.append(f"{reply.status_code} {reply.url} {sent!r:.300}")
    assert not faults, "\n".join(faults)


CLIENT = """
import sys, time
from grab_client import AuthenticatedClient, models
from grab_client.api.exports import export_moments
from grab_client.api.search import search_moments
from grab_client.api.videos import get_video, upload_video
from grab_client.types import File

address, key, path = sys.argv[1:]
client = AuthenticatedClient(address, key, raise_on_unexpected_status=True)
with open(path, "rb") as file:
    body = models.BodyUploadVideo(file=File(file, "two shots.mp4"), external_id="MAM-1")
    video = upload_video.sync(client=client, body=body)
while video.status in ("queued", "indexing"):
    time.sleep(0.1)
    video = get_video.sync(video.id, client=client)

best = search_moments.sync(client=client, body=models.SearchRequest(query="a cup of coffee")).items[0]
assert (best.external_id, best.start, best.end) == ("MAM-1", 1, 2), best

mark = models.NotedMark(video_id=best.video_id, start=best.start, end=best.end)
request = models.ExportRequest(format_=models.ExportFormat.EDL, moments=[mark])
print(export_moments.sync(client=client, body=request).payload.read().decode())
"""


def test_a_generated_client_uploads_searches_and_exports(tmp_path, video):
    def run(*command):
        path = {"PATH": f"{tmp_path / 'venv/bin'}{os.pathsep}{os.environ['PATH']}"}
        done = subprocess.run(command, cwd=tmp_path, env=os.environ | path, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run(sys.executable, "-m", "venv", "venv")  # of its own, because the generator pins an older typer than GRAB needs
    run("venv/bin/pip", "install", "openapi-python-client")
    guide = (Path(__file__).parents[2] / "docs/api-guide.md").read_text()
    (tmp_path / "client.yaml").write_text(guide.partition("```yaml")[2].partition("```")[0])
    with admin_of(tmp_path / "data") as api:
        (tmp_path / "openapi.json").write_bytes(api.get("/openapi.json").content)
        options = "--path openapi.json --config client.yaml --meta none --output-path grab_client --fail-on-warning"
        run("venv/bin/openapi-python-client", "generate", *options.split())
        edl = run("venv/bin/python", "-c", CLIENT, str(api.base_url), KEY, video)
    assert "00:00:01:00 00:00:02:00" in edl
    assert "two shots.mp4" in edl
