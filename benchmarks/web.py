"""Times the web app in Chromium: from Enter to a drawn screen of results, and a library of 10,000 videos."""

from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

import typer
from playwright.sync_api import Page, sync_playwright
from sqlmodel import select

from benchmarks.harness import Shared, hardware, header, index, read_lines, row, serving
from grab_shared.database import Database
from grab_shared.tables import VideoRow
from scripts.browser import launch, signed_in
from scripts.sample import sample_folder

VIDEOS = 10_000
# Resolves, in milliseconds from the next key or click, once there are new items and each picture in view is drawn.
DRAWN = """selector => {
  const old = document.querySelector(selector);
  const inView = (picture) => picture.getBoundingClientRect().top < innerHeight;
  window.drawn = new Promise((resolve) => {
    const look = (began) => requestAnimationFrame(() => {
      const pictures = [...document.querySelectorAll(`${selector} img`)].filter(inView);
      const isNew = document.querySelector(selector) !== old;
      const done = isNew && pictures.length && pictures.every((picture) => picture.complete);
      done ? setTimeout(() => resolve(performance.now() - began)) : look(began);
    });
    for (const type of ["keydown", "click"]) addEventListener(type, (event) => look(event.timeStamp), { once: true });
  });
}"""


def main(shared: Shared, data: Path) -> None:
    """DATA is a data folder that holds `natural`, or is to."""
    print(hardware())
    header("Page", "Median ms", "95th percentile")
    natural = shared / "footage/natural"
    index(natural, data)
    with sync_playwright() as playwright, TemporaryDirectory() as scratch:
        browser = launch(playwright)
        with serving(data) as server:
            page = signed_in(browser.new_page(viewport={"width": 1366, "height": 768}), server)
            times: dict[str, list[float]] = {"one step": [], "a story": []}
            for label in read_lines(natural.with_suffix(".jsonl")):
                page.get_by_role("searchbox").fill(label["query"])
                page.evaluate(DRAWN, ".card:not(.ghost)")
                page.keyboard.press("Enter")
                times["a story" if label["kind"] == "sequence" else "one step"].append(_milliseconds(page))
            for kind, each in times.items():
                _report(f"Search, {kind}", each)

        _fill(Path(scratch, "data"))
        with serving(Path(scratch, "data")) as server:
            page = signed_in(browser.new_page(viewport={"width": 1366, "height": 768}), server)
            pages = []
            for name in ["Library", *["Older"] * 19]:
                page.evaluate(DRAWN, "tbody tr")
                page.get_by_role("link", name=name, exact=True).click()
                pages.append(_milliseconds(page))
            _report(f"Library of {VIDEOS:,}, each page", pages)


def _fill(data: Path) -> None:
    """The sample, under many names. Their rows are copied, since indexing them would only measure hashing."""
    index(sample_folder(), data)
    with Database.sqlite(data / "grab.db").write() as session:
        videos = session.exec(select(VideoRow)).all()
        for number in range(len(videos), VIDEOS):
            fields = videos[number % len(videos)].model_dump(exclude={"id", "origin", "name"})
            session.add(VideoRow(**fields, name=f"{number}.mp4", origin=None))


def _milliseconds(page: Page) -> float:
    taken = float(page.evaluate("window.drawn"))
    page.wait_for_timeout(500)  # for the pictures below the fold, as a reader would
    return taken


def _report(name: str, times: list[float]) -> None:
    row(name, round(median(times)), round(quantiles(times, n=20, method="inclusive")[-1]))


if __name__ == "__main__":
    typer.run(main)
