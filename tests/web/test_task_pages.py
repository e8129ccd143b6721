"""Review, Search and Identify, in Chromium."""

import io
import json
import shutil

import numpy as np
import pytest
from album import recording, save
from helpers import rgb, side_by_side
from playwright.sync_api import expect


@pytest.fixture(scope="module")
def long_recording(orl, tmp_path_factory):
    return recording(tmp_path_factory.mktemp("recording") / "talk.mkv", orl[1][0], 600)


def test_review_is_answered_by_keyboard(app):
    # The stranger is just worth a question while there is a fourth name, and that list may outlast the name.
    stranger = app.get(f"files/{app.file_number('stranger.jpg')}")["faces"][0]["id"]
    app.client.post("/api/hide", json={"faces": [stranger]})
    app.follow("Review")
    expect(app.page.get_by_role("combobox")).to_be_focused()
    for key in ("M", "Home", "Delete", "Delete"):
        app.page.keyboard.press(key)
    app.page.keyboard.type("Bo")
    app.client.post("/api/index")
    app.shows("No new files")
    app.page.keyboard.type("b\n")
    expect(app.notice).to_contain_text("Named Bob")
    assert app.files_of("Bob") == [f"p2-{turn}.jpg" for turn in range(4)]
    app.shows("3 faces")
    app.page.keyboard.press("Delete")
    app.shows("Nothing to ask")
    app.page.keyboard.press("Control+z")
    app.shows("Who is this?")
    app.page.keyboard.press("ArrowRight")
    app.shows("Ask the 1 skipped question again")

    face = app.get(f"files/{app.file_number('p1-4.jpg')}")["faces"][0]["id"]
    app.client.post("/api/name", json={"name": "Zoe", "faces": [face]})
    app.shows("Are these the same person?")
    app.assert_fits()
    decision = app.get("status")["decision"]
    app.page.keyboard.type("Danny")
    app.page.wait_for_timeout(1200)
    assert app.get("status")["decision"] == decision
    app.page.keyboard.press("y")
    app.shows("Nothing to ask")
    assert app.names() == ["Bob", "Mia", "Zoë"]


def test_a_slip_is_asked_about_at_once(app):
    face = app.get(f"files/{app.file_number('p2-0.jpg')}")["faces"][0]
    app.page.goto(f"{app.page.url.split('#')[0]}#person/{face['group']}")
    app.tick(0)
    app.button("Move to…").click()
    app.pick("mia")
    expect(app.notice).to_contain_text("Are these 3 also Mia?")
    assert app.notice.bounding_box()["height"] < 200
    assert sum(name.startswith("p2") for name in app.files_of("Mia")) == 1
    app.follow("Look and answer")
    for asked in ("Are these 3 also Mia?", "Is it really Mia?"):
        expect(app.page.locator("main")).to_contain_text(asked)
        app.button("No").click()
    app.shows("Who is this?")
    assert not any(name.startswith("p2") for name in app.files_of("Mia"))


def test_search_by_people_dates_and_a_selfie(app, album, orl, tmp_path):
    app.follow("Search")
    app.shows("23 results")
    app.button("Search with a person").click()
    app.pick("zoe")
    app.shows("6 results")
    app.button("Search without a person").click()
    app.pick("Mia")
    app.shows("5 results")
    app.page.get_by_label("From").fill("2018")
    app.page.keyboard.press("Enter")
    app.shows("2 results")
    app.page.reload()
    app.shows("2 results")
    app.page.get_by_label("From").fill("last summer")
    app.page.keyboard.press("Enter")
    expect(app.page.locator("main").get_by_role("status")).to_contain_text("last summer")
    assert "--" not in app.page.locator("main").inner_text()

    app.page.get_by_label("From").fill("2022")
    app.button("Remove Mia").click()
    app.shows("1 result")
    app.button("Download all").click()
    ((_, copy),) = app.download("With every face painted over except Zoë").items()
    change = np.abs(rgb(io.BytesIO(copy)).astype(int) - rgb(album / "together.jpg"))
    assert change[60:120, 50:100].mean() > 15 > 3 > change[60:120, 180:230].mean()

    app.button("Remove Zoë").click()
    app.page.get_by_label("From").fill("")
    app.page.keyboard.press("Enter")
    app.choose_files(save(side_by_side(orl[15][0], orl[2][5]), tmp_path / "selfie.jpg"))
    app.shows("Click the one to look for")
    app.button("Look for face 2").click()
    app.shows("4 results")
    app.assert_fits()
    app.button("Download all").click()
    assert sorted(app.download()) == [f"p2-{turn}.jpg" for turn in range(4)]


def test_a_dropped_folder_is_read_and_every_bad_file_is_named(app, album, tmp_path):
    (tmp_path / "trip/day 2").mkdir(parents=True)
    shutil.copy(album / "together.jpg", tmp_path / "trip")
    shutil.copy(album / "stranger.jpg", tmp_path / "trip/day 2")
    (tmp_path / "trip/notes.txt").write_text("Tuesday")
    app.follow("Identify")
    app.drop(tmp_path / "trip")
    expect(app.tiles.locator("b")).to_have_text(["1 unknown", "Mia, Zoë"])
    app.shows("Passed over 1 file")

    half = (album / "together.jpg").read_bytes()[:3000]
    bad = {"empty.jpg": b"", "half.jpg": half, "text.png": b"hello", "broken.mp4": bytes(99), "letter.txt": b"Dear"}
    for name, content in bad.items():
        (tmp_path / name).write_bytes(content)
    app.drop(*(tmp_path / name for name in bad))
    expect(app.page.locator(".problems li b")).to_have_text(sorted(bad))
    app.assert_fits()
    app.button("Clear").click()
    expect(app.tiles).to_have_count(0)
    assert len(app.get("search")) == 23


def test_a_job_outlives_its_page_shows_progress_and_can_be_cancelled(app, album, long_recording):
    app.follow("Identify")
    app.choose_files(long_recording)
    job = app.page.get_by_role("region", name="talk.mkv")
    expect(job).to_contain_text("%")
    app.follow("People")
    app.shows("Identifying talk.mkv")
    app.page.context.set_offline(True)
    app.shows("facehull does not answer")
    app.page.context.set_offline(False)
    app.page.reload()
    app.follow("Identify")
    app.choose_files(album / "together.jpg")
    expect(app.boxes).to_have_count(2)
    app.page.keyboard.press("Escape")
    job.get_by_role("button", name="Cancel").click()
    expect(job).to_contain_text("Cancelled. Nothing was kept.")
    app.page.reload()
    expect(app.tiles.locator("b")).to_have_text(["Mia, Zoë"])


def test_imported_names_are_told_and_unclear_ones_offered(open_app, models, orl, tmp_path):
    (folder := tmp_path / "takeout").mkdir()
    app = open_app(folder, "--gallery", tmp_path / "g.db")
    for turn in range(3):
        for name, listed, people in (("ada", ["Ada"], [0]), ("both", ["Gus", "<b>Hana"], [1, 2])):
            fields = {"photoTakenTime": {}, "people": [{"name": each} for each in listed]}
            (folder / f"{name}{turn}.jpg.json").write_text(json.dumps(fields))
            save(side_by_side(*(orl[person][turn] for person in people)), folder / f"{name}{turn}.jpg")
    expect(app.page.get_by_text("Took names from Google Takeout")).to_be_visible(timeout=40_000)
    app.shows("The names of 2 groups are unclear")
    app.page.goto(f"{app.page.url.split('#')[0]}#review")
    app.shows("Other programs have these names")
    app.assert_fits()
    for name in ("Gus", "<b>Hana"):
        app.button(name).press("Enter")
        expect(app.notice).to_contain_text(f"Named {name}")
        expect(app.button(name)).to_have_count(0)
    assert app.names() == ["<b>Hana", "Ada", "Gus"]
