"""Galleries of format 2, written by the release that wrote them."""

import json
import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from helpers import copy_photos, names, open_and_kill, run_released, side_by_side
from PIL import ExifTags, Image, ImageFilter

import facehull
from benchmarks.compose import write_clip
from benchmarks.kills import check_integrity
from facehull import Gallery

DESCRIBE = """
def describe(gallery):
    people = [person.name for person in gallery.people()]
    faces = [seen for file in gallery.group().files for seen in file.appearances]
    return {
        "method": gallery.info().method,
        "people": [(each.number, each.name, each.faces, each.files) for each in gallery.people()],
        "groups": [(each.number, each.name, each.faces) for each in gallery.groups().groups],
        "faces": [(each.id, each.source, each.face.box, each.face.start, each.name, each.label) for each in faces],
        "pictures": [gallery.picture(each.id).hex() for each in faces],
        "labelled": [[(each.id, each.set_aside) for each in gallery.faces(name)] for name in people],
        "merged": [gallery.merged_into(name) for name in people],
        "found": [[(file.source, file.taken) for file in gallery.find(name, each_copy=True)] for name in people],
        "like": sorted(file.source for file in gallery.find_like("probes/0.pgm")),
        "matches": [match.name for match in gallery.identify(["probes", "rejected.pgm"])],
    }
"""
EVERYTHING = f"""
import json, os, sqlite3
import numpy as np
from PIL import Image
from facehull import Gallery
from facehull.store import files
{DESCRIBE}
with Gallery("g.db", method="vote") as gallery:
    gallery.add_people("people")
    gallery.add("Bob", np.asarray(Image.open("in memory.pgm").convert("RGB")))
    with sqlite3.connect("g.db") as connection:  # A full block of numbers gets a pack.
        connection.execute("UPDATE sqlite_sequence SET seq = 4090 WHERE name = 'faces'")
    gallery.index("album")
    face = {{os.path.basename(seen.source): seen for file in gallery.group("album").files for seen in file.appearances}}
    gallery.keep(next(each.id for each in gallery.faces("Ada") if each.set_aside == "too blurred to recognise"))
    gallery.reject("Robert", "rejected.pgm")
    gallery.merge("Rob", "Ada")
    gallery.unmerge("Rob", "Ada")
    gallery.merge("Rob", "Robert")
    gallery.merge("Robert", "Bob")
    gallery.rename("Bob", "Bobby")
    gallery.name("Yan", groups=face["y0.pgm"].group)
    gallery.name("Old", groups=face["u0.pgm"].group)
    gallery.unname("Old")
    gallery.hide(groups=face["h0.pgm"].group)
    gallery.hide(faces=face["x4.pgm"].id)
    gallery.split([face["x0.pgm"].id, face["x1.pgm"].id])
    gallery.name("Yan", faces=face["ada0.pgm"].id)
    gallery.name("Ada", faces=face["ada0.pgm"].id)
    gallery.name_box("Ada", "album/dark.png", (10, 20, 80, 100))
    gallery.remove_group(face["gone0.pgm"].group)
    gallery.name("Ada", faces=face["ada1.pgm"].id)
    os.remove("album/ada1.pgm")
    gallery.index("album")
    said = describe(gallery)
    gallery.backup("settled.db")
    gallery.name("Ada", faces=face["s0.pgm"].id)
    gallery.backup("slip.db")
    gallery.undo()
with sqlite3.connect("g.db") as connection:  # As an index leaves it that is killed while a file is on the move.
    files.drop_locations(connection, [os.fsencode(os.path.abspath("album/leaving.pgm"))])
connection.close()
print(json.dumps(said))
"""
TAGGED = (
    "<x:xmpmeta xmlns:x='adobe:ns:meta/'><rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'>"
    "<rdf:Description xmlns:mwg-rs='http://www.metadataworkinggroup.com/schemas/regions/'"
    " xmlns:stArea='http://ns.adobe.com/xmp/sType/Area#'><mwg-rs:Regions rdf:parseType='Resource'>"
    "<mwg-rs:RegionList><rdf:Bag><rdf:li><rdf:Description mwg-rs:Name='Tag' mwg-rs:Type='Face'>"
    "<mwg-rs:Area stArea:x='.5' stArea:y='.5' stArea:w='.9' stArea:h='.9' stArea:unit='normalized'/>"
    "</rdf:Description></rdf:li></rdf:Bag></mwg-rs:RegionList></mwg-rs:Regions></rdf:Description></rdf:RDF></x:xmpmeta>"
)


@pytest.fixture(scope="module")
def released(models, orl, tmp_path_factory):
    """A folder with such galleries, and what that release said of the settled one."""
    folder = tmp_path_factory.mktemp("released")
    layout = {
        "people/Ada/": [*orl[0][:3], orl[20][0]],
        "people/Bob/": orl[1][:2],
        "people/Robert/": orl[2][:2],
        "people/Rob/": orl[3][:1],
        "probes/": [photos[5] for photos in (*orl[:4], orl[10], orl[21])],
        "album/ada": orl[0][3:5],
        "album/x": orl[9][:5],
        "album/y": orl[10][:3],
        "album/u": orl[12][:3],
        "album/h": orl[13][:3],
        "album/s": orl[17][:4],
        "album/gone": orl[22][:2],
        "album/tagged": orl[23][:1],
        "album/copy of y": orl[10][:1],
    }
    copy_photos(folder, layout)
    for name, photo in {"rejected": orl[2][4], "in memory": orl[1][2], "album/leaving": orl[19][0]}.items():
        shutil.copy(photo, folder / f"{name}.pgm")
    (folder / "album/tagged0.pgm.xmp").write_text(TAGGED)
    (exif := Image.Exif()).get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = "2019:07:14 12:00:00"
    Image.open(orl[10][1]).resize((138, 168)).save(folder / "album/y1 larger.jpg", exif=exif, quality=95)
    Image.open(orl[0][3]).filter(ImageFilter.GaussianBlur(5.5)).save(folder / "people/Ada/blur.png")
    Image.open(orl[0][2]).point(lambda grey: grey // 120).save(folder / "album/dark.png")
    (folder / "album/notes.txt").write_text("no picture")
    (folder / "album/broken.jpg").write_bytes((folder / "album/y1 larger.jpg").read_bytes()[:200])
    write_clip(folder / "album/clip.mp4", [side_by_side(orl[11][0], orl[1][4])] * 20, 10)
    cut = write_clip(folder / "album/cut.mkv", [side_by_side(orl[14][turn % 6]) for turn in range(60)], 10)
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size // 2])
    return folder, run_released("0.2.0", EVERYTHING, folder)


@pytest.fixture
def copy_of(released, tmp_path, monkeypatch):
    monkeypatch.chdir(released[0])
    return lambda name: Path(shutil.copy(released[0] / name, tmp_path))


def rows(path, query):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(query).fetchall()


def columns(path):
    return rows(path, "SELECT t.name, c.* FROM sqlite_master t, pragma_table_info(t.name) c ORDER BY t.name, c.cid")


def describe(gallery):
    exec(DESCRIBE, given := {})
    return json.loads(json.dumps(given["describe"](gallery)))


def test_the_galleries_use_every_column_of_the_format(released):
    paths = [released[0] / name for name in ("settled.db", "g.db")]
    assert [rows(path, "PRAGMA user_version") for path in paths] == [[(2,)], [(2,)]]
    assert not [
        (table, column)
        for table, _, column, _, _, default, _ in columns(paths[0])
        if not any(rows(path, f"SELECT 1 FROM {table} WHERE {column} IS NOT {default or 'NULL'}") for path in paths)
    ]


@pytest.mark.parametrize("name", ["settled.db", "g.db"])
def test_everything_is_kept(copy_of, released, name):
    with Gallery(old := copy_of(name)) as gallery:
        assert rows(old, "PRAGMA user_version") == [(3,)]
        assert gallery.index().searched == 0
        assert describe(gallery) == released[1]
    check_integrity(old)


def test_it_is_laid_out_as_a_new_gallery(copy_of, tmp_path):
    with Gallery(old := copy_of("g.db")), Gallery(new := tmp_path / "new.db") as gallery:
        gallery.create()
    others = "SELECT name, sql FROM sqlite_master WHERE type != 'table' ORDER BY name"
    assert (columns(old), rows(old, others)) == (columns(new), rows(new, others))


def test_every_decision_can_still_be_taken_back(copy_of):
    with Gallery(copy_of("settled.db")) as gallery:
        undone = [gallery.undo().action for _ in range(15)]
        assert {"name", "split", "hide", "unname", "rename", "merge"} <= set(undone)
        assert [person.name for person in gallery.people()] == ["Ada", "Bob", "Rob", "Robert", "Tag"]
        assert names(gallery, "rejected.pgm") == [None]
        gallery.undo()
        assert names(gallery, "rejected.pgm") == ["Robert"]


def test_a_stored_slip_stops_teaching(copy_of):
    with Gallery(copy_of("slip.db")) as gallery:
        found = [Path(file.source).name for file in gallery.find("Ada")]
        assert [name for name in found if name.startswith("s")] == ["s0.pgm"]
        assert gallery.questions()[0].doubt.endswith("Are these 3 also Ada?")


def test_a_read_only_file_is_used_and_left_as_it_is(copy_of, released):
    before = (old := copy_of("settled.db")).read_bytes()
    old.chmod(0o400)
    with Gallery(old) as gallery:
        assert describe(gallery) == released[1]
        with pytest.raises(facehull.GalleryError, match="read-only"):
            gallery.rename("Ada", "Eva")
    assert [path.read_bytes() for path in old.parent.iterdir()] == [before]


def test_a_kill_leaves_the_old_gallery_or_the_new(copy_of, released):
    moments, formats = random.Random(0), set()
    for attempt in range(8):
        old = copy_of("settled.db")
        open_and_kill(old, None if attempt == 7 else moments.uniform(0, 0.003 * attempt))
        formats |= set(rows(old, "PRAGMA user_version"))
        with Gallery(old) as gallery:
            assert describe(gallery) == released[1]
        check_integrity(old)
    assert formats == {(2,), (3,)}


DATED_AND_NESTED = """
import json
from facehull import Gallery
with Gallery("g.db") as gallery:
    print(json.dumps([file.taken for file in gallery.group("album").files]))
"""


def test_dates_and_names_come_without_a_search_and_no_unplugged_folder_is_dropped(models, orl, tmp_path):
    copy_photos(tmp_path, {"album/IMG-20190714-": orl[0][:3], "album/usb/": orl[1][:2]})
    for photo in (tmp_path / "album").glob("IMG*"):
        Path(f"{photo}.json").write_text(json.dumps({"photoTakenTime": {}, "people": [{"name": "Ada"}]}))
    assert not any(taken.startswith("2019") for taken in run_released("0.2.0", DATED_AND_NESTED, tmp_path))
    (tmp_path / "album/usb").rename(tmp_path / "unplugged")
    with Gallery(tmp_path / "g.db") as gallery:
        for account in (gallery.index(), gallery.index()):
            assert (account.searched, account.gone, [each.files for each in account.offline]) == (0, 0, [2])
        assert [file.taken[:10] for file in gallery.find("Ada")] == ["2019-07-14"] * 3
