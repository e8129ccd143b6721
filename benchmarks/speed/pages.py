"""The pages in Chromium, on a made-up library of 100,000 photos and 2,000 people: at rest, and while indexing."""

import os
import shutil
from contextlib import contextmanager

import numpy as np
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from benchmarks.compose import texture
from benchmarks.data import files_in
from benchmarks.speed.made_up import insert_faces, made_up_people, made_up_photos
from benchmarks.speed.measure import WORK, Run, folder_of, made_once, served, versus
from facehull import Gallery
from facehull.face import Crop
from facehull.files import stamp_of
from facehull.media.photo import encode_jpeg
from facehull.store.database import Database
from facehull.store.encoding import pack_geometry

PHOTOS, FACES, PEOPLE, STRANGERS = 100_000, 160_000, 2000, 25_000
TRIES = 5
# From just before an action until a frame has been drawn in which `done` holds.
_TIMED = """async ([action, done]) => {
  const $ = (selector) => document.querySelector(selector), start = performance.now();
  const named = (text) => [...document.querySelectorAll("button, a")].findLast((e) => e.textContent.startsWith(text));
  $(".canvas img, .strip")?.classList.add("seen");
  eval(action);
  do await new Promise(requestAnimationFrame); while (!eval(done) && performance.now() - start < 20000);
  return (performance.now() - start) / 1000;
}"""
_SCROLL = """async () => {
  let [nodes, bytes] = [0, 0];
  for (let step = 1; step <= 300; step++) {
    scrollTo(0, (document.body.scrollHeight * step) / 300);
    await new Promise(requestAnimationFrame);
    nodes = Math.max(nodes, document.querySelectorAll("*").length);
    bytes = Math.max(bytes, performance.memory.usedJSHeapSize);
  }
  return [nodes, bytes / 1e6];
}"""
PAGES = {"people": ".tile", "person/1": ".tile", "faces/ungrouped": ".tile", "search": ".tile", "review": ".strip"}
_TOLD = "$('.notice').textContent.includes('{}')"
CLICKS = (
    ("go to People", "named('People').click()", "$('.member')"),
    ("open the largest person", "$('.member a').click()", "$('.identity h1') && $('.tile:not(.member)')"),
    ("open a photo", "$('.tile a').click()", "$('.viewer .box')"),
    (
        "see the next, of 12 megapixels",
        "$('[title=Next]').click()",
        "$('.canvas img')?.complete && !$('.canvas .seen')",
    ),
    ("reject a face there", "named('Not ').click()", _TOLD.format("That is not")),
    ("undo", "$('.undo').click()", _TOLD.format("Undid")),
    ("close the viewer", "$('.viewer button').click()", "!$('.viewer')"),
    ("tick a face", "$('.tick input').click()", "$('.selection b')"),
    ("hide it", "named('Hide').click()", _TOLD.format("Hid")),
    ("go to Search", "named('Search').click()", "$('.wishes') && $('.tile')"),
    ("go to Review", "named('Review').click()", "$('.strip')"),
    ("answer there", "$('[aria-keyshortcuts]').click()", "!$('.strip.seen')"),
)


def build(folder):
    """A few people are in thousands of photos. Each path is a link to one photo of 12 megapixels."""
    random, photo = np.random.default_rng(0), folder / "photo.jpg"
    (folder / "photos").mkdir(parents=True)
    Image.fromarray(texture(4000, 3000)).save(photo, quality=90)
    shares = 1 / np.arange(1, PEOPLE + 1) ** 0.95
    owners = np.r_[np.arange(PEOPLE).repeat(5), np.arange(PEOPLE, PEOPLE + STRANGERS)]
    owners = random.permutation(np.r_[owners, random.choice(PEOPLE, FACES - len(owners), p=shares / shares.sum())])
    descriptors = made_up_photos(made_up_people(PEOPLE + STRANGERS, random)[owners], random)
    paths = [folder / "photos" / f"IMG_{number}.jpg" for number in range(PHOTOS)]
    crop = Crop(encode_jpeg(texture(48, 48)), 1.0, (0.9, 0, 0, 40, 40))
    with Gallery(folder / "g.db") as gallery:
        gallery.create()
        with Database(gallery.path).writing() as connection:
            insert_faces(connection, np.arange(FACES) * PHOTOS // FACES + 1, descriptors)
            connection.execute("INSERT INTO crops SELECT id, ?, ? FROM samples", (pack_geometry(crop), crop.jpeg))
            connection.execute("UPDATE faces SET (x2, y2, landmarks) = (900, 900, ?)", (str([[1234.5, 1234.5]] * 5),))
            connection.execute(
                "UPDATE files SET width = 4000, height = 3000, miniature = randomblob(256),"
                " taken = strftime('%Y-%m-%dT%H:%M:%S', 1.1e9 + id * 40503 % 100000 * 6000, 'unixepoch')"
            )
            for number, path in enumerate(paths, 1):
                path.symlink_to(photo)
                connection.execute(
                    "INSERT INTO locations VALUES (?, ?, ?, '', 0, 0)", (os.fsencode(path), stamp_of(path), number)
                )
        gallery.index(folder / "photos")
        for group in gallery.groups(limit=PEOPLE, faces=0).groups:
            gallery.name(f"Person {group.number}", groups=[group.number])
        gallery.groups(limit=1)


@contextmanager
def opened(gallery, folder):
    with served(gallery, folder) as (address, token, _), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768}, bypass_csp=True)
        page.goto(f"http://{address}/?token={token}")
        expect(page.locator("#questions")).to_be_visible(timeout=120_000)
        yield page


def timings(page, when):
    for address, ready in PAGES.items():
        page.evaluate(f"location.hash = '{address}'")
        page.wait_for_timeout(1000)
        page.reload(wait_until="commit")
        shown = page.wait_for_function(f"document.querySelector('{ready}') && performance.now()")
        seconds = shown.json_value() / 1000
        page.wait_for_timeout(2000)
        nodes, megabytes = page.evaluate(_SCROLL)
        notes = f"scrolled to its end: at most {nodes} elements and {megabytes:.0f} MB of script memory"
        yield versus(f"load `#{address}`, {when}", Run(seconds), notes=notes)
    times = np.zeros((TRIES, len(CLICKS)))
    for turn, column in np.ndindex(times.shape):
        times[turn, column] = page.evaluate(_TIMED, CLICKS[column][1:])
        page.wait_for_timeout(1000)
    for (title, *_), each in zip(CLICKS, times.T, strict=True):
        yield versus(f"{title}, {when}", Run(np.median(each)), notes=f"the slowest of {TRIES}: {Run(each.max())}")


def rows():
    library = made_once("pages", build)
    plenty = {name.replace("/", "-"): files_in(name) for name in ("fairface", "lfw/images", "wild83/train")}
    for when, folder in (("at rest", WORK / "empty"), ("while indexing", folder_of("plenty", plenty))):
        folder.mkdir(exist_ok=True)
        for left in WORK.glob("pages.db*"):
            left.unlink()
        with opened(shutil.copy(library / "g.db", WORK / "pages.db"), folder) as page:
            yield from timings(page, when)
            expect(page.get_by_role("progressbar")).to_have_count(int(when != "at rest"))
