"""axe-core on every page, dialog and bar, light and dark."""

from album import save
from axe_playwright_python.sync_playwright import Axe
from helpers import side_by_side
from playwright.sync_api import expect


def views_of(app, pair):
    app.shows("2 people")
    yield "people"
    app.page.get_by_role("button", name="Add a name").first.click()
    expect(app.page.get_by_role("option")).to_have_count(2)
    yield "choosing-a-person"
    app.pick("Mia")
    app.shows("Mia is here already")
    yield "the-same"
    app.button("No").click()
    app.button("Cancel").click()
    app.follow("Ungrouped")
    app.tick(0)
    app.button("Hide").click()
    app.shows("Hid 1 face")
    yield "ungrouped"
    app.undo()
    app.button("Close the message").click()
    app.visit("Mia")
    app.tick(0, 1)
    yield "person"
    app.button("Download").click()
    yield "download"
    app.button("Cancel").click()
    app.button("Clear the selection").click()
    app.button("Add photos").click()
    app.choose_files(pair)
    app.shows("Which one is Mia?")
    yield "adding"
    for file_name in ("together.jpg", "portrait.mp4"):
        app.view(file_name)
        app.boxes.first.click()
        expect(app.panel).to_contain_text("Most like")
        yield f"viewer-{file_name[-3:]}"
    app.page.keyboard.press("Escape")
    app.shows("23 results")
    yield "search"
    app.follow("Review")
    app.shows("Who is this?")
    yield "review"
    app.follow("Identify")
    app.choose_files(pair, __file__)
    app.shows("2 unknown")
    yield "identify"
    app.page.evaluate("() => { location.hash = 'api'; }")
    app.page.get_by_text("POST /api/identify", exact=True).click()
    yield "api"


def test_nothing_serious_is_found_and_every_page_fits(open_app, library, orl, tmp_path):
    app = open_app("--gallery", library, bypass_csp=True)
    pair, found = save(side_by_side(orl[10][0], orl[11][0]), tmp_path / "pair.jpg"), []
    for view in views_of(app, pair):
        app.assert_fits()
        for scheme in ("light", "dark"):
            app.page.emulate_media(color_scheme=scheme)
            results = Axe().run(app.page).response
            app.page.screenshot(path=tmp_path / f"{view}-{scheme}.png")
            found += [
                (view, scheme, each["id"], each["nodes"][0]["html"])
                for each in results["violations"]
                if each["impact"] in ("serious", "critical")
            ]
    assert found == []
