"""Libraries, roles and single sign-on, in a real browser, on a server of their own."""

import json
import socket

import httpx
import pytest
from playwright.sync_api import expect

from tests.conftest import KEY, serving
from tests.footage import shots, write_video
from tests.web.conftest import check_usable
from tests.web.test_journeys import drop, search

METADATA = {"take": 2**60 + 1, "gain": 1.0, "cleared": True, "rights": ["uk", "ie"], "code": "007"}


@pytest.fixture(scope="module")
def company(tmp_path_factory, issuer):
    root = tmp_path_factory.mktemp("company")
    (root / "share").mkdir()
    with socket.create_server(("127.0.0.1", 0)) as free:  # the provider is told where to send people back to
        port = free.getsockname()[1]
    settings = {
        "GRAB_SOURCE_ROOTS": str(root / "share"),
        "GRAB_SETTLE_SECONDS": "0",
        "GRAB_WEBHOOK_NETWORKS": "127.0.0.1/32",
        "GRAB_PUBLIC_URL": f"http://127.0.0.1:{port}",
        "GRAB_OIDC_ISSUER": issuer,
        "GRAB_OIDC_CLIENT_ID": "grab",
        "GRAB_OIDC_CLIENT_SECRET": "a-secret-for-tests",
        "GRAB_OIDC_GROUPS": json.dumps({"desk": {"role": "viewer", "library_ids": ["*"]}}),
    }
    with (
        serving("--data", root / "data", "--port", port, GRAB_ADMIN_KEY=KEY, **settings) as (_, address),
        httpx.Client(base_url=address, headers={"Authorization": f"Bearer {KEY}"}, timeout=120) as client,
    ):
        client.share = root / "share"
        yield client


def click(within, name, role="button"):
    within.get_by_role(role, name=name, exact=True).click()


def row_of(page, text):
    return page.get_by_role("row").filter(has_text=text)


def test_an_admin_sets_a_library_up_and_a_viewer_sees_only_that(visit, company, tmp_path):
    write_video(company.share / "harbour.mp4", shots(25))
    page = visit(company)
    dialog = page.get_by_role("dialog")
    click(page, "Admin", "link")
    click(page, "New library")
    dialog.get_by_label("Name").fill("News")
    page.get_by_label("Id (optional)").fill("news")
    click(dialog, "Create")
    expect(row_of(page, "News")).to_be_visible()

    click(page, "Sources", "link")
    click(page, "New source")
    page.get_by_label("Location").fill(str(company.share))
    dialog.get_by_label("Library").select_option("news")
    click(dialog, "Dry run")
    expect(dialog).to_contain_text("1 new video")
    assert company.get("/v1/sources").json()["items"] == []
    check_usable(page)
    click(dialog, "Add")
    click(page, "Scan now")

    click(page, "Keys", "link")
    click(page, "New key")
    dialog.get_by_label("Name").fill("News desk")
    dialog.get_by_label("News", exact=True).check()
    page.get_by_label("Largest upload").fill("2")
    check_usable(page)
    click(dialog, "Create")
    key = page.get_by_label("Secret").input_value()
    click(dialog, "Close")
    expect(row_of(page, "News desk")).to_contain_text("2.0 GB")

    click(page, "Sources", "link")
    expect(row_of(page, "share")).to_contain_text("1 video")
    click(page, "Pause")
    expect(row_of(page, "share")).to_contain_text("Paused")
    click(page, "Webhooks", "link")
    click(page, "New webhook")
    dialog.get_by_label("Address").fill(f"{company.base_url}/hook")
    dialog.get_by_label("Default").check()
    click(dialog, "Add")
    assert page.get_by_role("textbox", name="Secret").input_value().startswith("whsec_")
    click(dialog, "Close")
    click(page, "Remove")
    click(dialog, "Remove")
    expect(page.get_by_text("No webhooks yet")).to_be_visible()
    click(page, "Audit log", "link")
    expect(row_of(page, "Source added")).to_contain_text("News")
    click(page, "Library", "link")

    # An upload asks for its library, and outlives a broken connection.
    page.route("**/v1/uploads/*", lambda route: route.abort() if route.request.method == "PATCH" else route.fallback())
    (tmp_path / "embargoed é.mp4").write_text("not a video")
    drop(page, tmp_path / "embargoed é.mp4")
    dialog.get_by_label("Library").select_option("default")
    with page.expect_event("requestfailed", lambda request: request.method == "PATCH"):
        click(dialog, "Upload")
    page.unroute("**/v1/uploads/*")
    click(row_of(page, "embargoed é.mp4"), "Delete")
    page.faults[:] = [fault for fault in page.faults if "ERR_FAILED" not in fault]
    click(dialog, "Delete")
    expect(row_of(page, "embargoed")).to_have_count(0)
    click(page, "Deleted", "link")
    expect(row_of(page, "embargoed")).to_contain_text("can be restored until")
    click(page, "Restore")
    click(page, "Show them all", "link")
    (tmp_path / "empty.mp4").touch()
    page.get_by_label("Library").select_option("news")
    drop(page, tmp_path / "empty.mp4")
    expect(page.get_by_role("alert")).to_have_text("The file is empty.")
    click(page, "Cancel the upload")

    expect(row_of(page, "harbour")).to_contain_text("Ready")
    (video,) = company.get("/v1/videos?library_id=news").json()["items"]
    company.patch(f"/v1/videos/{video['id']}", json={"metadata": METADATA}).raise_for_status()
    click(page, "Edit details")
    page.get_by_label("Your own id").fill("MAM-1")
    click(dialog, "Add a field")
    page.get_by_label("Name 6").fill("series")
    page.get_by_label("Value 6").fill("Ports")
    check_usable(page)
    click(dialog, "Save")
    expect(row_of(page, "harbour")).to_contain_text("MAM-1")
    edited = company.get(f"/v1/videos/{video['id']}").json()
    assert (repr(edited["metadata"]), edited["date"]) == (repr(METADATA | {"series": "Ports"}), video["date"])

    click(page, "Search", "link")
    results = search(page, "a person")
    click(page, "Filters")
    page.get_by_label("Metadata").fill("series=Ports")
    page.keyboard.press("Enter")
    page.get_by_label("Dated until").fill("2001-01-01")
    expect(page.get_by_text("Remove a filter")).to_be_visible()
    page.go_back()
    expect(page.get_by_label("Dated until")).to_have_value("")
    click(results.first, "Save to a collection")
    click(page, "Open", "link")
    click(page, "Share")
    page.get_by_label("Share with").select_option("news")
    click(dialog, "Save")
    expect(page.get_by_text("Shared with News")).to_be_visible()

    click(page, "Sign out")
    page.get_by_label("Key").fill(key)
    click(page, "Sign in")
    expect(page.get_by_text("read only")).to_be_visible()
    expect(page.get_by_role("textbox", name="Note")).not_to_be_editable()
    expect(page.get_by_role("banner")).to_contain_text("News desk")
    click(page, "Library", "link")
    expect(page.locator("tbody tr")).to_contain_text(["harbour"])
    expect(page.locator("tbody tr")).to_have_count(1)
    expect(page.get_by_role("main").get_by_role("button")).to_have_count(0)
    expect(page.get_by_role("link", name="Admin")).to_have_count(0)

    page = visit(company)
    dialog = page.get_by_role("dialog")
    click(page, "Library", "link")
    click(row_of(page, "embargoed"), "Delete")
    click(dialog, "Delete")
    expect(row_of(page, "embargoed")).to_have_count(0)
    click(page, "Deleted", "link")
    click(page, "Delete for good")
    click(dialog, "Delete for good")
    expect(page.get_by_text("No videos here")).to_be_visible()
    page.goto(f"{company.base_url}/#/admin?section=keys")
    click(page, "Revoke")
    click(dialog, "Revoke")
    expect(row_of(page, "News desk")).to_contain_text("Revoked")


def test_single_sign_on_keeps_a_shared_address_and_says_when_it_fails(browser, company, issuer):
    def sign_on(user, **claims):
        httpx.put(f"{issuer}/users/{user}", json=claims).raise_for_status()
        click(page, "Use single sign-on", "link")
        page.get_by_placeholder("sub").fill(user)
        click(page, "Authorize")

    with browser.new_page(viewport={"width": 1280, "height": 640}) as page:
        ours = (str(company.base_url), issuer)
        page.route(lambda url: not url.startswith(ours), lambda route: route.abort())  # the provider's stylesheet
        page.goto(shared := f"{company.base_url}/#/library?name=harbour")
        click(page, "Use single sign-on", "link")
        click(page, "Deny")
        expect(page.get_by_role("alert")).to_contain_text("Single sign-on didn't work")
        check_usable(page)
        sign_on("ada", name="Ada", groups=["desk"])
        expect(page.get_by_label("Filter by name")).to_have_value("harbour")
        expect(page.get_by_role("banner")).to_contain_text("Ada")
        assert page.url == shared

        click(page, "Sign out")
        sign_on("bob", name="Bob")
        expect(page.get_by_text("Ask an admin")).to_be_visible()
