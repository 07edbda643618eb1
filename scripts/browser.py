"""Drives the web app in Chromium, for tests and benchmarks. Run as a script, it takes the README's screenshot."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
from playwright.sync_api import Browser, Page, Playwright, sync_playwright

from benchmarks.harness import index, serving
from scripts.sample import sample_folder


def launch(playwright: Playwright) -> Browser:
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-quic"])


def signed_in(page: Page, server: httpx.Client) -> Page:
    page.goto(f"{server.base_url}{server.post('/v1/sign-in-links').json()['path']}")
    page.get_by_role("searchbox").wait_for()
    return page


def main() -> None:
    with TemporaryDirectory() as data, sync_playwright() as playwright:
        index(sample_folder(), Path(data))
        with serving(Path(data)) as server:
            page = launch(playwright).new_page(viewport={"width": 1280, "height": 720}, color_scheme="dark")
            signed_in(page, server).get_by_role("link", name="Keyframes").click()
            page.get_by_role("searchbox").fill("a cup of coffee")
            page.keyboard.press("Enter")
            page.locator(".card > a").first.click()
            page.get_by_label("The rest").fill("then a cat")
            page.keyboard.press("Enter")
            page.wait_for_timeout(6000)
            page.screenshot(path=Path(__file__).parents[1] / "docs/web-app.png")


if __name__ == "__main__":
    main()
