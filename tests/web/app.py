"""Using the pages as a person would, and checking the outcome through the API."""

import itertools
import zipfile
from dataclasses import dataclass
from pathlib import Path

import httpx
from playwright.sync_api import Page, expect


@dataclass
class App:
    page: Page
    client: httpx.Client

    def __post_init__(self):
        self.tiles, self.boxes = self.page.locator("main .tile"), self.page.locator(".viewer .box")
        self.dialog, self.notice = self.page.locator("dialog"), self.page.locator(".notice")
        self.panel = self.page.get_by_role("region", name="Chosen face")

    def button(self, name):
        """The one that is on top."""
        return self.page.get_by_role("button", name=name, exact=True).last

    def follow(self, name):
        self.page.get_by_role("link", name=name, exact=True).first.click()

    def shows(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()

    def visit(self, name):
        self.follow("People")
        self.follow(name)
        expect(self.page.get_by_role("heading", level=1)).to_have_text(name)

    def pick(self, name):
        self.page.get_by_role("combobox").last.fill(name)
        self.page.keyboard.press("Enter")

    def tick(self, *places):
        for place in places:
            self.tiles.nth(place).get_by_role("checkbox").check()

    def undo(self):
        self.notice.get_by_role("button", name="Undo").click()
        expect(self.notice).to_contain_text("Undid")

    def choose_files(self, *paths):
        self.page.locator("input[type=file]:not([webkitdirectory])").last.set_input_files(paths)

    def drop(self, *paths):
        """As a file manager does it, which can also hand over folders."""
        zone = self.page.locator(".drop").bounding_box()
        session = self.page.context.new_cdp_session(self.page)
        data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
        for step in ("dragEnter", "dragOver", "drop"):
            session.send(
                "Input.dispatchDragEvent", {"type": step, "x": zone["x"] + 9, "y": zone["y"] + 9, "data": data}
            )

    def download(self, way="As they are"):
        self.dialog.get_by_label(way).check()
        with self.page.expect_download(timeout=90_000) as started:
            self.button("Download").click()
        with zipfile.ZipFile(started.value.path()) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    def view(self, file_name):
        self.page.evaluate("(file) => { location.hash = `search?view=${file}`; }", self.file_number(file_name))
        expect(self.page.locator(".viewer h2")).to_have_text(file_name)

    def get(self, path, **query):
        return self.client.get(f"/api/{path}", params=query).raise_for_status().json()

    def file_number(self, file_name):
        return next(file for file, *_ in self.get("search") if self.get(f"files/{file}")["source"] == file_name)

    def files_of(self, name):
        return sorted(Path(record["source"]).name for record in self.get("find", name=name))

    def names(self):
        return sorted(name for _, name, *_ in self.get("everyone") if name)

    def assert_fits(self):
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def assert_apart(locator):
    boxes = [each.bounding_box() for each in locator.all()]
    assert len(boxes) > 1
    for a, b in itertools.combinations(boxes, 2):
        gaps = (max(a[at] - b[at] - b[size], b[at] - a[at] - a[size]) for at, size in (("x", "width"), ("y", "height")))
        assert max(gaps) > -1, (a, b)
