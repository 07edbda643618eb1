"""The long fault runs. `FAULTS` and `SEED` in the environment change them."""

import os

from tests.cluster.conftest import client_of, cluster, stores_of  # noqa: F401
from tests.faults import Users, kill_at_random

FAULTS, SEED = int(os.environ.get("FAULTS", 200)), int(os.environ.get("SEED", 1))


def test_a_cluster_loses_nothing(cluster, servers, tmp_path):  # noqa: F811
    processes = cluster.processes | {name: getattr(servers, name) for name in ("postgres", "redis", "minio")}
    weights = {"ingest": 5, "gateway": 3, "search": 2, "temporal": 1, "embed": 1, "postgres": 3, "redis": 3, "minio": 3}
    with client_of(cluster) as client:
        users = Users(client, stores_of(servers), tmp_path, SEED)
        users.during(lambda: kill_at_random(processes, weights, FAULTS, SEED))
        users.check()
