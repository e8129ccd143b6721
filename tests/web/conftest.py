import shutil
from contextlib import ExitStack

import pytest
from album import NAMED, write_album
from app import App
from clients import client_of, wait_for_jobs
from playwright.sync_api import expect, sync_playwright

from facehull import Gallery

SCREENS = {"desktop": {"width": 1366, "height": 625}, "phone": {"width": 360, "height": 700}}
expect.set_options(timeout=12_000)


@pytest.fixture(scope="session")
def album(orl, tmp_path_factory):
    return write_album(orl, tmp_path_factory.mktemp("album"))


@pytest.fixture(scope="session")
def _library(models, album, tmp_path_factory):
    with Gallery(tmp_path_factory.mktemp("library") / "g.db") as gallery:
        gallery.index(album)
        for name, person in NAMED.items():
            for turn in range(3):
                (file,) = (each for each in gallery.group().files if each.source.endswith(f"p{person}-{turn}.jpg"))
                gallery.name(name, faces=file.appearances[0].face.id)
        gallery.groups()
    return gallery.path


@pytest.fixture
def library(_library, tmp_path):
    """The album, indexed. Mia and Zoë have three confirmed faces each, and two groups have no name."""
    return shutil.copy(_library, tmp_path / "library.db")


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(params=SCREENS)
def open_app(request, browser):
    """Serves with these arguments and opens the link. No script may fail, and nothing may be loaded from outside."""
    problems = []

    def open_(*arguments, waits=True, **options):
        client = stack.enter_context(client_of(*arguments))
        context = stack.enter_context(browser.new_context(viewport=SCREENS[request.param], **options))
        context.on("weberror", lambda event: problems.append(str(event.error)))
        context.on(
            "request", lambda sent: sent.url.startswith((str(client.base_url), "blob:")) or problems.append(sent.url)
        )
        if waits:
            wait_for_jobs(client)
            for job in client.get("/api/status").json()["jobs"]:
                client.post(f"/api/jobs/{job['id']}/dismiss")
        page = context.new_page()
        page.set_default_timeout(12_000)
        page.goto(client.link)
        return App(page, client)

    with ExitStack() as stack:
        yield open_
    assert problems == []


@pytest.fixture
def app(open_app, library):
    return open_app("--gallery", library)
