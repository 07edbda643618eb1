"""The five services as separate processes, on real Postgres, Redis, MinIO and Triton."""

import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor, wait
from io import BytesIO

import httpx
import numpy as np
import pytest

from grab_shared.errors import UnavailableError
from grab_shared.models import MODELS, SIGLIP
from grab_shared.triton import TritonEncoder, triton_key
from tests.beit3.seeded import write_seeded_checkpoint
from tests.cluster.conftest import VALUES, best, logged, metric, stores_of
from tests.conftest import eventually, finished, grab, items, post, upload
from tests.faults import Users, kill_at_random
from tests.footage import from_jpeg, numbers_in, shots, write_video
from tests.words.bulletin import bulletin


@pytest.fixture
def triton(cluster):
    return TritonEncoder(cluster.address("embed", "grpc"), cluster.secret["internal-key"], SIGLIP)


@pytest.fixture
def long_video(tmp_path):
    """Twelve stretches, with a cut every five seconds."""
    return write_video(tmp_path / "long.mp4", shots(*[50] * 24), rate=10)


@pytest.fixture(autouse=True)
def leave_only_the_sample(gateway):
    yield
    for video in gateway.get("/v1/videos").json()["items"][2:]:
        gateway.delete(f"/v1/videos/{video['id']}?purge=true").raise_for_status()


def cuts(gateway, video_id):
    return [shot["start"] for shot in gateway.get(f"/v1/videos/{video_id}/shots").json()["items"]]


@pytest.mark.parametrize("options", [{}, {"rerank": "superglobal", "method": "abts"}])
@pytest.mark.parametrize("query", ["a cup of coffee", "a cartoon rabbit", "A cat. Then a rocket on its launch pad."])
def test_search_and_localize_agree_with_one_machine(gateway, api, query, options):
    def moments(client):
        found = best(client, query, **options)
        around = {"video_id": found["video_id"], "pivot": found["pivot"], "method": options.get("method")}
        return found, client.post("/v1/localize", json={"query": query, **around}).raise_for_status().json()

    for ours, alone in zip(moments(gateway), moments(api), strict=True):
        assert ours["video_name"] == alone["video_name"]
        assert (ours["start"], ours["end"]) == pytest.approx((alone["start"], alone["end"]), abs=1)


def test_pictures_come_from_the_bucket_and_refusals_cross_services(gateway):
    moment = best(gateway, "a cat")
    assert from_jpeg(gateway.get(moment["thumbnail_url"]).content).height == 224
    assert from_jpeg(gateway.get(f"/v1/videos/{moment['video_id']}/frame?time=9").content).size == (640, 360)
    assert gateway.post("/v1/search", json={"query": "a cat", "video_ids": ["absent"]}).status_code == 404
    assert (
        gateway.post("/v1/localize", json={"query": "a", "video_id": moment["video_id"], "pivot": 99}).status_code
        == 422
    )


def test_a_moment_is_played_kept_and_delivered_from_the_bucket(gateway):
    cat = best(gateway, "a cat")
    video = f"/v1/videos/{cat['video_id']}"
    curve = post(gateway, "relevance", video_id=cat["video_id"], query="a cat")
    assert 7 <= curve["times"][np.argmax(curve["curves"][0]["scores"])] < 12
    assert gateway.get(f"{video}/file", headers={"Range": "bytes=4-7"}).content == b"ftyp"
    assert len(numbers_in(BytesIO(gateway.get(f"{video}/proxy/1.ts").content))) == 100
    assert len(numbers_in(BytesIO(gateway.get(f"{video}/clip?start=7&end=9").content))) == 50
    collection = post(gateway, "collections", name="Cats")["id"]
    post(gateway, f"collections/{collection}/moments", **cat)
    assert "<in>175</in>" in gateway.post("/v1/exports", json={"format": "xml", "collection_id": collection}).text


def test_examples_marks_and_pages_cross_services(gateway):
    cat = best(gateway, "a cat")
    frame = gateway.get(f"/v1/videos/{cat['video_id']}/frame?time=5").content
    assert gateway.post("/v1/search/picture", files={"file": frame}).json()["items"][0]["start"] == 4
    assert best(gateway, "a cat", wrong=[cat])["start"] != cat["start"]
    cursor = gateway.post("/v1/search", json={"query": "a cat", "limit": 1}).json()["next_cursor"]
    assert best(gateway, "a cat", cursor=cursor)["score"] < cat["score"]


def test_triton_gives_the_vectors_of_the_encoder_in_process(triton, encoder, monkeypatch):
    monkeypatch.setattr("grab_shared.triton.MAX_BATCH", 4)
    pictures = np.stack([picture.resize((224, 224)) for picture in shots(3, 3)])
    texts = ["a cat", "一只猫", "word " * 200, "nul\0"]
    assert np.vecdot(triton.embed_pictures(pictures), encoder.embed_pictures(pictures)).min() > 0.999
    assert np.vecdot(triton.embed_texts(texts), encoder.embed_texts(texts)).min() > 0.999


def test_triton_batches_pictures_and_queries_do_not_wait_for_them(cluster, triton):
    def count(series):
        return metric(cluster, "embed", f'{series}{{model="pictures"', port="triton-metrics")

    before = count("nv_inference_exec_count")
    inputs = [np.full((8, 224, 224, 3), 30 * shade, np.uint8) for shade in range(8)]
    with ThreadPoolExecutor(8) as pool:
        batches = [pool.submit(triton.embed_pictures, pictures) for pictures in inputs]
        eventually(lambda: count("nv_inference_pending_request_count") > 0)
        triton.embed_texts(["a query"])
        triton.embed_example(inputs[0][0])
        assert not all(batch.done() for batch in batches)
    assert count("nv_inference_exec_count") - before < 8
    for pictures, batch in zip(inputs, batches, strict=True):
        assert batch.result()[-1] @ triton.embed_pictures(pictures[:1])[0] > 0.9999


def test_only_the_gateway_takes_the_admin_key_and_its_port_has_no_metrics(cluster, gateway):
    for service, path in (("search", "search"), ("temporal", "locate")):
        url = f"http://{cluster.address(service, 'http')}/v1/{path}"
        assert httpx.post(url).status_code == httpx.post(url, headers=gateway.headers).status_code == 401
    with pytest.raises(UnavailableError) as refusal:
        TritonEncoder(cluster.address("embed", "grpc"), "wrong", SIGLIP).embed_texts(["a cat"])
    assert "restricted" in refusal.value.for_operators
    assert (
        gateway.get("/v1/videos", headers={"Authorization": f"Bearer {cluster.secret['internal-key']}"}).status_code
        == 401
    )
    assert gateway.get("/metrics").status_code == 404


def test_a_request_id_follows_a_request_into_its_jobs_and_calls(cluster, gateway, tmp_path):
    finished(gateway, upload(gateway, write_video(tmp_path / "a.mp4", shots(25)), headers={"X-Request-Id": "up-1"}))
    searched = gateway.post("/v1/search", json={"query": "a cat"}).headers["x-request-id"]

    def said(service, request_id):
        return [line["message"] for line in logged(cluster, service) if line["request_id"] == request_id]

    eventually(lambda: sorted(said("ingest", "up-1")) == ["inspect done", "publish done", "scan done"])
    for service in ("gateway", "search", "temporal"):
        eventually(lambda service=service: said(service, searched))
    assert logged(cluster, "embed")
    logs = "".join(process.log.read_text() for process in cluster.processes.values())
    keys = [cluster.secret[name] for name in ("admin-key", "internal-key", "s3-secret-key")]
    assert not [key for key in (*keys, triton_key(keys[1])) if key in logs]


@pytest.mark.parametrize("service", ["search", "temporal", "embed"])
def test_a_service_ends_cleanly_and_is_named_while_it_is_down(cluster, gateway, service):
    assert cluster.processes[service].stop() == 0
    reply = gateway.post("/v1/search", json={"query": "a cat"})
    cluster.start(service).wait_until_ready()
    assert (reply.status_code, reply.json()["detail"].split()[:3]) == (503, ["The", service, "service"])
    eventually(lambda: gateway.post("/v1/search", json={"query": "a cat"}).is_success)


def test_queries_go_to_the_other_embed_replica_while_one_drains(cluster):
    leaving = cluster.start("embed", "embed-2").wait_until_ready()
    key, addresses = cluster.secret["internal-key"], [cluster.address(name, "grpc") for name in ("embed-2", "embed")]
    both = TritonEncoder(f"ipv4:{','.join(addresses)}", key, SIGLIP)
    both.embed_texts(["a cat"])
    with ThreadPoolExecutor() as pool:
        pictures = np.zeros((16, 224, 224, 3), np.uint8)
        batch = pool.submit(TritonEncoder(addresses[0], key, SIGLIP).embed_pictures, pictures)
        eventually(lambda: batch.running() and both.embed_texts(["a cat"] * 8).any())
        stopped = pool.submit(leaving.stop)
        while not wait([stopped], 0.2).done:
            both.embed_texts(["a cat"])
    assert (stopped.result(), len(batch.result())) == (0, 16)


def test_a_service_that_hangs_is_named_at_its_deadline(cluster, gateway):
    cluster.processes["temporal"].running.send_signal(signal.SIGSTOP)
    reply = gateway.post("/v1/search", json={"query": "a cat"})
    cluster.processes["temporal"].running.send_signal(signal.SIGCONT)
    assert reply.status_code == 503
    assert "temporal" in reply.json()["detail"]


@pytest.mark.parametrize(("server", "named"), [("postgres", "database"), ("minio", "object store")])
def test_a_store_is_named_while_it_is_down(servers, gateway, server, named):
    thumbnail = best(gateway, "a cat")["thumbnail_url"]
    getattr(servers, server).stop(signal.SIGINT)
    replies = [gateway.get(thumbnail), gateway.post("/v1/videos", files={"file": ("a.mp4", b"bytes")})]
    getattr(servers, server).start().wait_until_ready()
    assert [(reply.status_code, named in reply.json()["detail"]) for reply in replies] == [(503, True)] * 2
    eventually(lambda: gateway.get(thumbnail).is_success)
    assert best(gateway, "a cat")["start"] == 7


def test_work_waits_out_outages_of_redis_and_triton_and_spends_no_attempt(cluster, servers, gateway, tmp_path):
    servers.redis.stop(signal.SIGKILL)
    cluster.processes["embed"].stop()
    video_id = upload(gateway, write_video(tmp_path / "a.mp4", shots(25)))
    eventually(lambda: metric(cluster, "ingest", "grab_broker_up") == 0)
    assert metric(cluster, "gateway", "grab_queue_depth") == 1
    servers.redis.start().wait_until_ready()
    eventually(lambda: "embed service" in gateway.get(f"/v1/videos/{video_id}/jobs").text)
    cluster.start("embed").wait_until_ready()
    video = finished(gateway, video_id)
    assert (video["status"], video["attempts"]) == ("ready", 1)


def test_workers_share_a_long_video_and_one_that_is_killed_costs_a_stretch(cluster, gateway, long_video):
    second = cluster.start("ingest", "ingest-2").wait_until_ready()
    video_id = upload(gateway, long_video)

    def running():
        return sum(job["running"] for job in gateway.get(f"/v1/videos/{video_id}/jobs").json()["items"])

    eventually(lambda: metric(cluster, "ingest-2", "grab_video_seconds_indexed_total") and running() == 4)
    assert 0 < gateway.get(f"/v1/videos/{video_id}").json()["progress"] < 1
    second.stop(signal.SIGKILL)
    video = finished(gateway, video_id)
    assert (video["status"], video["attempts"]) == ("ready", 2)
    assert cuts(gateway, video_id) == list(range(0, 120, 5))


def test_a_short_upload_passes_a_backlog_and_sigterm_finishes_the_jobs_in_hand(cluster, gateway, long_video, tmp_path):
    short = write_video(tmp_path / "short.mp4", shots(25))
    long_id = upload(gateway, long_video)
    eventually(lambda: gateway.get(f"/v1/videos/{long_id}").json()["status"] == "indexing")
    assert finished(gateway, upload(gateway, short))["status"] == "ready"

    assert cluster.processes["ingest"].stop() == 0
    left = gateway.get(f"/v1/videos/{long_id}/jobs").json()["items"]
    cluster.start("ingest").wait_until_ready()
    assert left
    assert {(job["running"], job["attempts"]) for job in left} == {(False, 0)}
    eventually(lambda: len(items(gateway, f"videos/{long_id}/jobs")) < len(left))
    assert gateway.get(f"/v1/videos/{long_id}").json()["attempts"] == 1


def test_a_new_replica_follows_additions_and_deletions(cluster, gateway, tmp_path):
    replica = cluster.start("search", "search-2").wait_until_ready()
    held = metric(cluster, "search-2", "grab_index_keyframes")
    assert held > 0
    video_id = upload(gateway, write_video(tmp_path / "a.mp4", shots(25)))
    eventually(lambda: metric(cluster, "search-2", "grab_index_keyframes") == held + 1)
    gateway.delete(f"/v1/videos/{video_id}?purge=true")
    eventually(lambda: metric(cluster, "search-2", "grab_index_keyframes") == held)
    replica.stop()


def test_a_media_volume_is_indexed_in_place_from_the_gateways_pod(cluster, gateway):
    write_video(cluster.claims["media"] / "rocket.mp4", shots(25, first=3))
    pod = cluster.processes["gateway"]
    subprocess.run([pod.command[0], "index", cluster.claims["media"]], check=True, timeout=300, **pod.options)
    settings = {"GRAB_URL": str(gateway.base_url), "GRAB_KEY": cluster.secret["admin-key"]}
    assert "rocket.mp4" in grab("search", "a rocket", "-n", 2, **settings).stdout


def test_a_short_run_of_faults_loses_nothing(cluster, servers, gateway, tmp_path):
    processes = cluster.processes | {name: getattr(servers, name) for name in ("postgres", "redis", "minio")}
    victims = {name: processes[name] for name in ("ingest", "gateway", "postgres", "redis", "minio")}
    users = Users(gateway, stores_of(servers), tmp_path, seed=1)
    users.during(lambda: kill_at_random(victims, dict.fromkeys(victims, 1), faults=5, seed=1))
    users.check()


def test_speech_and_text_are_filled_in_when_the_chart_turns_them_on(cluster, gateway, tmp_path):
    video_id = finished(gateway, upload(gateway, bulletin(tmp_path / "bulletin.mkv")))["id"]
    cluster.install(VALUES | {"layers": ["visual", "speech", "text"]})
    eventually(lambda: post(gateway, "search", query='"bridge will close" "storm warning"')["items"], 400)
    assert [line["text"] for line in items(gateway, f"videos/{video_id}/transcript", layer="text")] == ["Storm warning"]
    assert best(gateway, "storm warning")["why"][0]["layer"] == "text"
    cluster.install(VALUES)


def test_one_value_changes_the_encoder_to_beit3_and_back(cluster, gateway, tmp_path):
    beit3 = MODELS["beit3_base_itc_patch16_224"]
    write_seeded_checkpoint(cluster.claims["models"], beit3)
    before = best(gateway, "a cat")
    cluster.processes["ingest"].stop()  # to look at the cluster half way
    with pytest.raises(subprocess.CalledProcessError):  # embed would no longer serve the encoder in use
        cluster.install(VALUES | {"encoder": beit3.name})
    cluster.install(VALUES | {"encoder": beit3.name, "previousEncoder": SIGLIP.name})
    assert gateway.get("/v1/encoder").json() == {
        "serving": SIGLIP.name,
        "wanted": beit3.name,
        "remaining": 2,
        "blocked_by": [],
    }
    eventually(lambda: gateway.post("/v1/search", json={"query": "a cat"}).is_success)
    assert best(gateway, "a cat") == before

    cluster.start("ingest")
    eventually(lambda: gateway.get("/v1/encoder").json()["serving"] == beit3.name)
    assert best(gateway, "a cat")["score"] != before["score"]
    video_id = finished(gateway, upload(gateway, write_video(tmp_path / "a.mp4", shots(25, 25))))["id"]
    assert best(gateway, "a cat", video_ids=[video_id])["video_name"] == "a.mp4"

    cluster.install(VALUES | {"previousEncoder": beit3.name})
    eventually(lambda: gateway.get("/v1/encoder").json()["serving"] == SIGLIP.name)
    assert best(gateway, "a cat", video_ids=[before["video_id"]])["start"] == before["start"]
