"""People, a person's page and the piles, in Chromium."""

import re

import numpy as np
from album import save, walking
from helpers import side_by_side
from playwright.sync_api import expect

from benchmarks.compose import write_clip
from benchmarks.speed.made_up import insert_faces
from facehull import Gallery
from facehull.store.database import Database

HOSTILE = '<img src=x onerror="document.title=1">Åda'


def set_aside(app, name):
    return {face["id"] for face in app.get("person", name=name)["faces"] if face["set_aside"]}


def test_a_newcomer_gets_from_a_folder_to_one_persons_photos_on_disk(open_app, models, album, tmp_path):
    app = open_app(album, "--gallery", tmp_path / "new.db", waits=False)
    assert "token" not in app.page.url
    app.shows("Files: 23 new.")
    app.shows("Found: 4 groups without a name, 1 ungrouped face.")
    app.button("Close").click()
    app.shows("0 people, 4 groups without a name")
    app.tiles.first.get_by_role("button", name="Add a name").click()
    app.pick(HOSTILE)
    app.shows("1 person, 3 groups without a name")
    app.page.get_by_role("searchbox").fill("ada")
    expect(app.tiles).to_have_count(1)

    app.follow(HOSTILE)
    app.shows("8 photos, 1 clip")
    app.page.get_by_role("checkbox", name="14 July 2020").check()
    app.button(f"Not {HOSTILE}").click()
    app.shows("7 photos, 1 clip")
    app.button("Download").click()
    wanted = [*(f"p0-{turn}.jpg" for turn in range(5)), "together.jpg", "twins.jpg", "portrait.mp4"]
    assert app.download() == {name: (album / name).read_bytes() for name in wanted}
    app.assert_fits()

    app.page.go_back()
    expect(app.page.get_by_role("searchbox")).to_have_value("ada")
    assert app.page.title() == "facehull"
    other_tab = app.page.context.new_page()
    other_tab.goto(app.page.url)
    expect(other_tab.get_by_text("1 of 4 match")).to_be_visible()
    stranger = app.page.context.browser.new_page()
    stranger.goto(app.page.url)
    expect(stranger.get_by_role("main")).to_contain_text("Open the link")
    stranger.close()


def test_many_faces_are_moved_rejected_hidden_split_off_and_brought_back(app):
    app.visit("Zoë")
    expect(app.tiles).to_have_count(6)
    expect(app.tiles.locator(".guess")).to_have_count(3)
    expect(app.page.locator("tile-grid h2").first).to_have_text("Jul 2022")
    app.button("Guesses").click()
    expect(app.tiles).to_have_count(3)
    app.tick(0, 1)
    app.button("Move to…").click()
    app.pick("mia")
    expect(app.notice).to_contain_text("2 faces are now Mia")
    assert "p1-4.jpg" in app.files_of("Mia")
    app.undo()
    expect(app.tiles).to_have_count(3)
    app.tick(0, 1)
    app.button("Split off").click()
    expect(app.tiles).to_have_count(1)
    assert len(app.get("everyone")) == 5
    app.undo()

    for action, pile in (("Hide", "Hidden"), ("Not Zoë", "Rejected")):
        app.visit("Zoë")
        expect(app.tiles).to_have_count(6)
        app.tick(0, 1)
        app.button(action).dblclick()
        # The third guess goes too once the guesses are worked out again, if it is more like the rejected two.
        expect(app.tiles.locator(".guess").nth(1)).to_have_count(0)
        expect(app.tiles.filter(has_not=app.page.locator(".guess"))).to_have_count(3)
        if action == "Hide":
            expect(app.tiles).to_have_count(4)
        app.follow("People")
        app.follow(pile)
        expect(app.tiles).to_have_count(2)
        app.tick(0)
        app.button("Select all").click()
        app.button("Bring back").click()
        expect(app.tiles).to_have_count(0)
    assert len(app.files_of("Zoë")) == 6

    app.follow("Ungrouped")
    expect(app.tiles).to_have_count(1)
    app.tick(0)
    app.button("Name…").click()
    app.pick("Eve")
    expect(app.tiles).to_have_count(0)
    assert app.files_of("Eve") == ["stranger.jpg"]


def test_a_name_that_is_taken_joins_nobody_without_a_question(app):
    before = app.get("everyone")
    app.page.get_by_role("button", name="Add a name").first.click()
    app.pick("MIA")
    expect(app.dialog).to_contain_text("Mia is here already")
    app.button("No").click()
    app.button("Cancel").click()
    app.button("Add a person").click()
    app.pick("Mia")
    expect(app.dialog).to_contain_text("Mia is here already")
    app.page.keyboard.press("Escape")
    app.button("Cancel").click()
    app.visit("Zoë")
    app.button("Rename").click()
    app.dialog.get_by_label("Name", exact=True).fill("mia")
    app.page.keyboard.press("Enter")
    expect(app.dialog).to_contain_text("Mia is here already")
    assert app.get("everyone") == before

    app.button("Yes, the same").click()
    expect(app.page.get_by_role("heading", level=1)).to_have_text("Mia")
    assert app.names() == ["Mia"]
    app.button("Part from Zoë").click()
    expect(app.notice).to_contain_text("Zoë is a person of their own again")
    assert app.names() == ["Mia", "Zoë"]

    app.visit("Zoë")
    app.button("Erase…").click()
    app.button("Erase for good").click()
    app.shows("1 person, 2 groups without a name")
    assert app.names() == ["Mia"]


def test_adding_asks_by_picture_and_someone_elses_clip_is_one_question(app, library, orl, tmp_path):
    pairs = [save(side_by_side(orl[10 + turn][0], orl[9][turn]), tmp_path / f"pair{turn}.jpg") for turn in range(2)]
    app.button("Add a person").click()
    app.pick("Kim")
    app.choose_files(pairs[0], save(side_by_side(*(each[0] for each in orl[12:20])), tmp_path / "eight.jpg"))
    expect(app.page.get_by_role("heading", name="Which one is Kim?")).to_have_count(2)
    expect(app.page.get_by_role("region", name="eight.jpg").get_by_role("button", name="is Kim")).to_have_count(8)
    app.page.get_by_role("region", name="pair0.jpg").get_by_role("button", name="Face 2 is Kim").click()
    app.shows("Added from 1 of 2 files.")
    app.assert_fits()
    (answer,) = app.client.post("/api/identify", files={"files": pairs[1].read_bytes()}).json()
    assert [face["name"] for face in sorted(answer["faces"], key=lambda face: face["box"])] == [None, "Kim"]
    app.button("Done").click()

    app.visit("Mia")
    app.button("Add photos").click()
    app.choose_files(write_clip(tmp_path / "other.mp4", walking([orl[20][0]], (320, 300), 100), 10))
    app.shows("other.mp4 looks like someone else, so it is not used")
    questions = Gallery(library).questions()
    (place,) = (place for place, each in enumerate(questions) if set(each.faces) & set_aside(app, "Mia"))
    for question in questions[:place]:
        app.client.post("/api/review/skip", json={"key": question.key})
    app.follow("Review")
    app.shows("Is this Mia?")
    app.page.keyboard.press("n")
    expect(app.notice).to_contain_text("That is not Mia")
    assert set_aside(app, "Mia") == set()


def test_adding_someone_who_is_there_under_another_name_says_so(app, orl):
    app.button("Add a person").click()
    app.pick("Gus")
    app.choose_files(*orl[0][:3])
    app.button("Join with Mia…").click()
    app.button("Yes, the same").click()
    expect(app.notice).to_contain_text("Joined Gus with Mia")
    assert app.names() == ["Mia", "Zoë"]


def test_six_hundred_people_are_one_list_that_keeps_its_place(open_app, models, tmp_path):
    descriptors = np.random.default_rng(0).normal(0, 0.09, (600, 128))
    with Gallery(tmp_path / "many.db") as gallery:
        gallery.create()
        with Database(gallery.path).writing() as connection:
            insert_faces(connection, np.arange(600) + 1, descriptors)
        for number in range(1, 601):
            gallery.name(f"Person {number}", faces=number)
    app = open_app("--gallery", gallery.path)
    app.shows("600 people")
    app.page.keyboard.press("End")
    last = app.page.get_by_role("link", name="Person 600")
    expect(last).to_be_in_viewport()
    assert app.tiles.count() < 100
    app.page.wait_for_timeout(500)
    place = last.bounding_box()
    app.client.post("/api/person/rename", json={"name": "Person 599", "new_name": "Renamed"})
    app.shows("Renamed")
    assert last.bounding_box() == place

    last.click()
    app.button("Merge with…").click()
    app.pick("person 598")
    app.button("Yes, the same").click()
    expect(app.page.get_by_role("heading", level=1)).to_have_text("Person 598")
    app.page.go_back()
    expect(app.page.get_by_role("link", name=re.compile("^Renamed"))).to_be_in_viewport()
    assert len(app.names()) == 599
