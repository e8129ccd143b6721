"""The pages, in Chromium."""

import shutil

import pytest
from helpers import rgb, serving, side_by_side
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from benchmarks.compose import paste, texture, write_clip

HOSTILE = '<img src=x onerror="document.title=1">Ada'
expect.set_options(timeout=60_000)


@pytest.fixture
def page():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        page, problems = playwright.chromium.launch(executable_path=chromium).new_page(), []
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on(
            "request",
            lambda request: (
                request.url.startswith(("http://127.0.0.1:", "blob:", "data:")) or problems.append(request.url)
            ),
        )
        yield page
        assert problems == []


def test_from_an_empty_gallery_to_removing_a_person(page, models, orl, people_folder, tmp_path):
    Image.fromarray(side_by_side(orl[9][5], orl[20][0])).save(tmp_path / "party.tif")
    write_clip(
        tmp_path / "clip.mkv",
        (paste(texture(320, 200), rgb(orl[9][4]), 60 + x, 40) for x in range(40)),
        20,
        codec="mpeg4",
    )
    with serving(people_folder, "--gallery", tmp_path / "g.db") as (link, address, _):
        page.goto(address)
        expect(page.get_by_role("alert")).to_contain_text("Open the link")
        page.goto(link)
        expect(page.get_by_text("Nobody is enrolled yet")).to_be_visible()
        assert "token" not in page.url

        page.get_by_label("Name", exact=True).fill(HOSTILE)
        page.locator("input[type=file]").set_input_files(orl[9][:3])
        card = page.get_by_role("article", name=HOSTILE)
        expect(card).to_contain_text("3 faces")
        expect(card.locator("img[src^=blob]")).to_have_count(3)

        page.get_by_role("link", name="Identify").click()
        expect(page.get_by_role("heading", name="Identify")).to_be_visible()
        page.locator("input[type=file]").set_input_files(tmp_path / "party.tif")
        expect(page.locator(".box")).to_have_count(2)
        assert sorted(page.locator(".box").all_inner_texts()) == [HOSTILE, "unknown"]
        expect(page.locator("figcaption").first).to_contain_text("weight")

        page.locator("input[type=file]").set_input_files(tmp_path / "clip.mkv")
        expect(page.locator("video")).to_have_js_property("videoWidth", 320)
        page.get_by_role("group", name="Timeline").get_by_role("button", name="0:00.0 to 0:02.0").click()
        expect(page.locator(".box")).to_have_text(HOSTILE)

        page.set_viewport_size({"width": 360, "height": 700})
        page.get_by_role("link", name="Sort").click()
        page.get_by_role("button", name="Sort the folder").click()
        expect(page.get_by_text("8 groups")).to_be_visible()
        page.get_by_role("article", name="Group 2", exact=True).get_by_role("button", name="Throw out").last.click()
        expect(page.get_by_text("1 face in none")).to_be_visible()
        page.get_by_label("Name for group 2", exact=True).fill("Bob")
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name="Bob")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360

        page.get_by_role("link", name="People").press("Enter")
        card.get_by_role("button", name="Remove").press("Enter")
        page.get_by_role("dialog").get_by_role("button", name="Erase").press("Enter")
        expect(card).to_have_count(0)
        expect(page.get_by_role("article", name="Bob")).to_be_visible()

        page.get_by_role("link", name="API").click()
        expect(page.get_by_text("POST /api/identify")).to_be_visible()
        assert page.title() == "facehull"
