import json

import httpx
import pytest

from grab_cli.wiring import Wiring
from grab_shared.settings import Settings
from scripts.cluster import Cluster, bundled_models
from scripts.environments import TRITON
from scripts.sample import sample_folder
from tests.conftest import finished, needs, upload


@pytest.fixture(scope="session")
def cluster(servers, program, tmp_path_factory):
    """The five services as the chart describes them, with no internet."""
    program("helm")
    needs((TRITON / "bin/grab").exists(), "Triton")
    models, media = tmp_path_factory.mktemp("models"), tmp_path_factory.mktemp("media")
    for file in bundled_models().iterdir():
        (models / file.name).symlink_to(file)
    with Cluster(servers, tmp_path_factory.mktemp("cluster"), {"models": models, "media": media}) as cluster:
        cluster.install(VALUES)
        yield cluster


VALUES = {
    "layers": ["visual"],
    "embed": {"terminationGracePeriodSeconds": 90},  # a batch is slow on cores that other tests share
    "extraEnv": {"GRAB_STRETCH_SECONDS": "10"},
    "media": [{"existingClaim": "media", "mountPath": "/media"}],
    "sources": {"roots": ["s3://rushes", "/media", "s3://grab"], "settleSeconds": 0.2},
    "webhooks": {"networks": ["127.0.0.1/32"]},
}


@pytest.fixture(scope="session")
def gateway(cluster):
    """A client of the cluster, which holds the sample."""
    with client_of(cluster) as client:
        for video in [upload(client, path) for path in sorted(sample_folder().iterdir())]:
            assert finished(client, video)["status"] == "ready"
        yield client


def client_of(cluster):
    headers = {"Authorization": f"Bearer {cluster.secret['admin-key']}"}
    return httpx.Client(base_url=f"http://{cluster.address('gateway', 'http')}", headers=headers, timeout=120)


def stores_of(servers):
    keys = {"s3_access_key": servers.s3_access_key, "s3_secret_key": servers.s3_secret_key}
    return Wiring(Settings(database_url=servers.database_url, s3_url=servers.s3_url, **keys))


def best(client, query, **options):
    return client.post("/v1/search", json={"query": query, **options}).raise_for_status().json()["items"][0]


def logged(cluster, name):
    """Every line is JSON, or this fails."""
    return [json.loads(line) for line in cluster.processes[name].log.read_text().splitlines()]


def metric(cluster, name, series, port="ops"):
    lines = httpx.get(f"http://{cluster.address(name, port)}/metrics").text.splitlines()
    return sum(float(line.rpartition(" ")[2]) for line in lines if line.startswith(series))
