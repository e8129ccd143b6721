"""The viewer, in Chromium."""

import numpy as np
import pytest
from album import crowd, save, walking
from app import assert_apart
from helpers import side_by_side
from playwright.sync_api import expect

from benchmarks.compose import texture, write_clip


def boxes_from_the_left(app, number):
    expect(app.boxes).to_have_count(number)
    return sorted(app.boxes.all(), key=lambda box: box.bounding_box()["x"])


def in_pixels(app, element, picture_width):
    """Where an element lies on the picture."""
    picture, box = app.page.locator(".canvas > :is(img, video)").bounding_box(), element.bounding_box()
    corner = np.array([box["x"] - picture["x"], box["y"] - picture["y"]])
    return np.r_[corner, corner + np.array([box["width"], box["height"]])] * picture_width / picture["width"]


def draw_box(app, name):
    app.button("Mark a missed face").click()
    picture = app.page.locator(".canvas").bounding_box()
    for share, press in ((0.25, app.page.mouse.down), (0.5, app.page.mouse.up)):
        app.page.mouse.move(picture["x"] + share * picture["width"], picture["y"] + share * picture["height"])
        press()
    app.pick(name)
    expect(app.boxes).to_have_accessible_name(name)


def test_a_correction_hits_the_face_that_was_clicked(app, orl, tmp_path):
    app.view("twins.jpg")
    left, right = boxes_from_the_left(app, 2)
    right.click()
    expect(app.panel).to_contain_text("Most like Mia")
    decision = app.get("status")["decision"]
    app.button("Someone else…").click()
    app.button("Cancel").click()
    assert app.get("status")["decision"] == decision
    app.button("Not Mia").dblclick()
    expect(right).to_have_accessible_name("Unknown")
    expect(left).to_have_accessible_name("Mia")
    assert len(app.get("piles/rejected")) == 1
    app.page.reload()
    expect(app.panel).to_contain_text("You said that this is not Mia")
    app.page.keyboard.press("Control+z")
    expect(right).to_have_accessible_name("Mia")
    assert app.get("piles/rejected") == []
    app.page.keyboard.press("Escape")

    app.follow("Identify")
    app.choose_files(save(side_by_side(orl[0][0], orl[0][5]), tmp_path / "alike.png"))
    expect(app.page.locator(".viewer h2")).to_have_text("alike.png")
    for clicked in boxes_from_the_left(app, 2):
        clicked.click()
        app.button("Not Mia").click()
        expect(clicked).to_have_accessible_name("Unknown")
        app.undo()
        expect(app.page.locator(".box[aria-label=Mia]")).to_have_count(2)


def test_a_photo_is_zoomed_stepped_from_and_marked(app, tmp_path):
    app.visit("Zoë")
    app.tiles.first.get_by_role("link").click()
    expect(app.page.locator(".viewer h2")).to_have_text("together.jpg")
    expect(app.panel.get_by_role("heading", level=3)).to_have_text("Zoë")
    app.page.keyboard.press("ArrowRight")
    expect(app.page.locator(".viewer h2")).to_have_text("p1-4.jpg")
    (face,) = app.get(f"files/{app.file_number('p1-4.jpg')}")["faces"]
    before = app.boxes.bounding_box()["width"]
    app.button("Zoom in").click()
    assert app.boxes.bounding_box()["width"] == pytest.approx(1.5 * before, abs=2)
    assert in_pixels(app, app.boxes, 400) == pytest.approx(face["box"], abs=2)
    app.page.go_back()
    expect(app.tiles.first.get_by_role("link")).to_be_focused()

    app.view("landscape.jpg")
    draw_box(app, "Zoë")
    assert in_pixels(app, app.boxes, 400) == pytest.approx([100, 75, 200, 150], abs=3)
    assert "landscape.jpg" in app.files_of("Zoë")
    expect(app.panel).to_contain_text("Confirmed by you")
    app.button("Someone else…").click()
    app.page.go_back()
    expect(app.dialog).to_have_count(0)

    app.follow("Identify")
    app.choose_files(save(texture(300, 300, 99), tmp_path / "wall.png"))
    draw_box(app, "Mia")
    app.button("Not Mia").click()
    expect(app.boxes).to_have_accessible_name("Unknown")


def test_boxes_lie_on_a_portrait_clip_and_follow_a_seek(app):
    app.view("portrait.mp4")
    video = app.page.locator("video")
    expect(video).to_have_js_property("videoWidth", 360)
    expect(video).to_be_in_viewport(ratio=0.99)
    shown = video.bounding_box()
    assert shown["width"] / shown["height"] == pytest.approx(360 / 640, abs=0.01)
    for second, moved in ((3, 30), (0.5, 5)):
        app.page.get_by_role("slider").fill(str(second))
        app.page.wait_for_function(f"() => Math.abs(document.querySelector('video').currentTime - {second}) < 0.1")
        expect(video).to_have_js_property("seeking", False)
        x1, y1, x2, y2 = in_pixels(app, app.boxes, 360)
        assert ((x1 + x2) / 2, (y1 + y2) / 2) == pytest.approx((30 + moved + 46, 320 + 60), abs=12)


def test_crowds_stay_legible(app, orl, tmp_path):
    app.follow("Identify")
    app.choose_files(save(crowd(orl), tmp_path / "crowd.jpg"))
    expect(app.boxes).to_have_count(30)
    app.assert_fits()
    app.page.locator(".faces button").first.click()
    for _ in range(3):
        app.button("Zoom in").click()
    assert_apart(app.page.locator(".label:visible"))
    app.page.keyboard.press("Escape")

    four = walking([each[0] for each in orl[10:14]], (640, 360))
    app.choose_files(write_clip(tmp_path / "four.avi", four, 10, codec="mpeg4"))
    expect(app.page.locator("video")).to_have_js_property("videoWidth", 640)
    bars = app.page.get_by_role("group", name="Timeline").get_by_role("button")
    expect(bars).to_have_count(4)
    assert_apart(bars)
    bars.last.click()
    expect(app.panel).to_contain_text("Not recognised")
    expect(app.boxes).to_have_count(4)
    app.assert_fits()
