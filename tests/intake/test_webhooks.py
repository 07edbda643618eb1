from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address, ip_network
from threading import Thread

import pytest
from standardwebhooks import Webhook

from grab_gateway.webhooks import sender
from grab_gateway.webhooks.destinations import is_allowed
from grab_shared.exchange_contract import WebhookRequest
from grab_shared.tables import now
from tests.conftest import KEY, added, eventually, finished, index, items, post, upload
from tests.footage import coloured

LOOPBACK = ["127.0.0.0/8", "::1/128"]


@pytest.fixture
def receiver():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.heard.append((self.rfile.read(int(self.headers["content-length"])), dict(self.headers)))
            self.send_response(server.status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.heard, server.status, server.url = [], 204, f"http://localhost:{server.server_port}/hook"
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    "address",
    "127.0.0.1 10.1.2.3 172.16.0.1 192.168.0.1 169.254.169.254 100.64.0.1 0.0.0.0 224.0.0.1 :: ::1 fe80::1 fd00::1 "  # noqa: SIM905
    "fec0::1 ::ffff:10.0.0.1 ::ffff:169.254.169.254 64:ff9b::a00:1 2002:a00:1:: ff02::1".split(),
)
def test_private_addresses_are_refused_unless_the_operator_allows_them(address):
    assert not is_allowed(ip_address(address), [ip_network("10.9.0.0/16")])
    assert is_allowed(ip_address(address), [ip_network(address)])


def test_public_addresses_are_allowed():
    assert all(is_allowed(ip_address(each), []) for each in ("93.184.216.34", "2606:2800::1", "::ffff:93.184.216.34"))


def test_by_default_loopback_is_refused(new_site, receiver):
    refusal = new_site().post("/v1/webhooks", json={"url": receiver.url, "library_ids": ["default"]})
    assert "GRAB_WEBHOOK_NETWORKS" in refusal.json()["detail"]


def test_each_ending_in_its_libraries_is_told_once_and_signed(new_site, stores, folder, receiver):
    site, own = new_site(**stores, webhook_networks=LOOPBACK), {"data": {"library_id": "default"}}
    hook = post(site, "webhooks", url=receiver.url, library_ids=["default"])
    post(site, "libraries", name="Other", id="other")
    red, junk = coloured(folder / "a.mp4", "red"), folder / "junk.mp4"
    junk.write_text("junk")
    finished(site, upload(site, junk, data={"library_id": "other"}))
    ids = [added(site, red, **own), added(site, red, **own), finished(site, upload(site, junk, **own))["id"]]
    site.patch(f"/v1/videos/{ids[0]}", json={"external_id": "a"})
    eventually(lambda: not items(site, f"webhooks/{hook['id']}/deliveries"))
    events = [Webhook(hook["secret"]).verify(*heard) for heard in receiver.heard]
    assert sorted((event["data"]["id"], event["type"]) for event in events) == list(
        zip(ids, ["video.ready", "video.ready", "video.failed"], strict=True)
    )


def test_an_event_outlasts_no_server_a_crash_and_refusals(new_machine, folder, receiver, monkeypatch):
    machine = new_machine(webhook_networks=LOOPBACK)
    backend = machine.backend(KEY)
    admin, clock = backend.holder_of(KEY), [timedelta()]
    hook = backend.webhooks.create(WebhookRequest(url=receiver.url, library_ids=["default"]), admin)
    (folder / "junk.mp4").write_text("junk")
    index(machine, folder)
    monkeypatch.setattr(sender, "now", lambda: now() + clock[0])
    post_office = sender.Sender(machine.database, machine.settings.webhook_networks)

    def heard_after(seconds):
        clock[0] += timedelta(seconds=seconds)
        post_office.send_due()
        return len(receiver.heard)

    assert len(post_office._take()) == 1  # and then the process dies
    receiver.status = 307
    assert [heard_after(seconds) for seconds in (0, 31, 0, 6, 6, 30)] == [0, 1, 1, 2, 2, 3]
    assert [heard_after(86400 + 1) for _ in range(8)] == [4, 5, 6, 7, 8, 9, 9, 9]
    (waiting,) = backend.webhooks.deliveries(hook.id, admin, 9, None).items
    assert (waiting.error, waiting.due_at) == ("It answered 307.", None)

    backend.webhooks.retry(hook.id, admin)
    post_office.allowed = []  # the address is checked at each attempt
    assert heard_after(0) == 9
    post_office.allowed, receiver.status = machine.settings.webhook_networks, 200
    assert (heard_after(6), backend.webhooks.deliveries(hook.id, admin, 9, None).items) == (10, [])
    assert {headers["webhook-id"] for _, headers in receiver.heard} == {waiting.id}
