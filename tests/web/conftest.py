import shutil
from base64 import b64decode
from io import BytesIO

import pytest
from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from scripts.browser import launch, signed_in
from tests.conftest import needs
from tests.footage import number_in

expect.set_options(timeout=120_000)  # to end a hang, and nothing to do with speed


@pytest.fixture(scope="module")
def browser():
    needs(shutil.which("chromium"), "Chromium")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def visit(browser):
    """Gives a signed-in page on a small laptop's screen. The test fails if it logs an error or reaches another host."""
    pages, faults = [], []

    def open_page(server, scheme="light"):
        page = browser.new_page(viewport={"width": 1280, "height": 640}, color_scheme=scheme)
        page.set_default_timeout(120_000)
        page.faults = faults
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: faults.append(dialog.message))
        ours = (str(server.base_url), "blob:", "data:")
        page.on("request", lambda request: request.url.startswith(ours) or faults.append(request.url))
        pages.append(page)
        return signed_in(page, server)

    yield open_page
    for page in pages:
        page.close()
    assert faults == []


def check_usable(page):
    """In light and in dark."""
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        findings = Axe().run(page).response["violations"]
        assert [
            (each["id"], each["nodes"][0]["html"]) for each in findings if each["impact"] in ("serious", "critical")
        ] == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def shown_number(page):
    """That of the picture in the player, or None while it seeks."""
    picture = page.evaluate(
        """() => {
          const video = document.querySelector("video");
          if (!video || video.seeking || video.readyState < 2) return null;
          const canvas = Object.assign(document.createElement("canvas"), { width: 160, height: 96 });
          canvas.getContext("2d").drawImage(video, 0, 0, 160, 96);
          return canvas.toDataURL().split(",")[1];
        }"""
    )
    return picture and number_in(Image.open(BytesIO(b64decode(picture))))


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value
