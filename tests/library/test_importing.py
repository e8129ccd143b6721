"""Names without boxes and dates, from other programs' files."""

import contextlib
import json
import os
import sqlite3

import made_up
import pytest
from made_up import seen, write_photo

import facehull
from facehull import Gallery
from facehull.files import stamp_of
from facehull.library.intake import importing

NAMES = dict(zip("abcdefgh", ("Ada", "Bob", "Cleo", "Dev", "Elke", "Femi", "Gus", "Hana"), strict=True))
SIDECAR = (
    "<x:xmpmeta xmlns:x='adobe:ns:meta/'><rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'>"
    "<rdf:Description xmlns:dc='http://purl.org/dc/elements/1.1/' xmlns:lr='http://ns.adobe.com/lightroom/1.0/'"
    " xmlns:i='http://iptc.org/std/Iptc4xmpExt/2008-02-29/' xmlns:k='http://www.digikam.org/ns/1.0/'"
    " xmlns:exif='http://ns.adobe.com/exif/1.0/'>{}</rdf:Description></rdf:RDF></x:xmpmeta>"
)


def takeout(path, names, seconds=1563099300):
    fields = {"photoTakenTime": {"timestamp": str(seconds)}, "people": [{"name": name} for name in names]}
    path.with_name(f"{path.name}.supplemental-metadata.json").write_text(json.dumps(fields))


def in_xmp(property_, prefix=""):
    def write(path, names):
        items = "".join(f"<rdf:li>{prefix}{name}</rdf:li>" for name in names)
        sidecar(path, f"<{property_}><rdf:Bag>{items}</rdf:Bag></{property_}>")

    return write


def sidecar(path, properties):
    path.with_name(f"{path.name}.xmp").write_text(SIDECAR.format(properties))


def album(folder, scenes, note=takeout, first=0):
    """Each scene is the letters of who is there. After a colon come those who are listed, if they are others."""
    for number, scene in enumerate(scenes.split(), first):
        there, _, listed = scene.partition(":") if ":" in scene else (scene, "", scene)
        path = write_photo(folder / f"{number}.png", *(f"{letter}{number}" for letter in there))
        note(path, [NAMES[letter] for letter in listed])
    return folder


def names(gallery):
    found = {}
    for token, face in seen(gallery).items():
        found.setdefault(token[0], set()).add(face.name)
    return found


def offers(gallery):
    return sorted(sorted(question.offered) for question in gallery.questions() if question.offered)


@pytest.fixture
def gallery(searched, tmp_path):
    with Gallery(tmp_path / "g.db") as gallery:
        yield gallery


@pytest.mark.parametrize(
    "note",
    [
        takeout,
        in_xmp("i:PersonInImage"),
        in_xmp("lr:hierarchicalSubject", "People|Kin|"),
        in_xmp("k:TagsList", "Personen/"),
    ],
)
def test_names_are_placed_from_all_the_photos_together(gallery, tmp_path, note):
    account = gallery.index(album(tmp_path / "p", "ab ab ab:a ac ac ac:c bc bc a:b a abc cz:c az:a z:", note))
    assert names(gallery) == {"a": {"Ada"}, "b": {"Bob"}, "c": {"Cleo"}, "z": {None}}
    assert (account.placed.keys(), account.unclear, [*account.imported.values()]) == ({"Ada", "Bob", "Cleo"}, (), [13])
    assert gallery.index() == facehull.Indexed(unchanged=14, passed_over=14)


def test_one_undo_takes_an_import_back_for_good(gallery, tmp_path):
    gallery.index(folder := album(tmp_path / "p", "a a ab ab b b b"))
    groups = {token: face.group for token, face in seen(gallery).items()}
    assert gallery.undo().action == "take face tags" and gallery.people() == [] == offers(gallery)
    assert {token: face.group for token, face in seen(gallery).items()} == groups
    gallery.index(album(folder.rename(tmp_path / "moved"), "c c c", first=10))
    assert names(gallery) == {"a": {None}, "b": {None}, "c": {"Cleo"}}
    assert gallery.index(again=True).placed.keys() == {"Ada", "Bob"}


@pytest.mark.parametrize("scenes", ["gh gh gh gh", "gh:g gh:g gh:g gh:h gh:h gh", "gh " * 30 + "g:gh " * 5])
def test_two_who_are_only_seen_together_are_a_question(gallery, tmp_path, scenes):
    account = gallery.index(album(tmp_path / "p", f"a a a {scenes}"))
    assert names(gallery) == {"a": {"Ada"}, "g": {None}, "h": {None}}
    assert offers(gallery) == [sorted(question.offered) for question in account.unclear] == [["Gus", "Hana"]] * 2
    assert len([reason for _, reason in gallery.check().faces if "may be" in reason]) == 2
    gallery.name("Gus", groups=[seen(gallery)["g3"].group])
    assert offers(gallery) == [["Hana"]]


@pytest.mark.parametrize(
    ("scenes", "unnamed"),
    [
        ("az:a az:a az:a az:a", "az"),  # Either may be Ada.
        ("az:a " * 40 + "z:a " * 3, "az"),  # And one is only found a little more often.
        ("a:ab a:ab a:ab a:ab", "a"),  # Bob may be the dog.
        ("a", "a"),
        ("a a a a a a z:a z:", "z"),  # She has her back turned.
        ("a a a a a a z:b z:b z:b z:b z:b z:c z:c z:c", "z"),  # The group holds two people.
    ],
)
def test_what_is_unclear_is_never_a_guess(gallery, tmp_path, scenes, unnamed):
    gallery.index(album(tmp_path / "p", scenes))
    assert {letter for letter, found in names(gallery).items() if found == {None}} == {*unnamed}


def test_a_single_photo_is_a_question_and_so_is_one_with_its_edited_copy(gallery, tmp_path):
    write_photo(album(tmp_path / "p", "a") / "0-edited.png", "a0", edit=1)
    gallery.index(tmp_path / "p")
    assert (gallery.people(), offers(gallery)) == ([], [["Ada"]])


def test_a_person_may_be_several_groups(gallery, tmp_path):
    gallery.index(album(tmp_path / "p", "a a a a a a a a a ab b b y:a y:a yb:ab"))
    assert names(gallery) == {"a": {"Ada"}, "y": {"Ada"}, "b": {"Bob"}}


@pytest.mark.parametrize(("scene", "name"), [("x:a", "Ada"), ("x:b", None), ("x:", None)])
def test_a_slight_likeness_will_do_where_the_name_is_listed(gallery, tmp_path, monkeypatch, scene, name):
    look_of = made_up._look_of
    faintly = {"x": 0.35 * look_of("a") + 0.9 * look_of("x")}
    monkeypatch.setattr(made_up, "_look_of", lambda letter: faintly.get(letter, look_of(letter)))
    gallery.index(album(tmp_path / "p", " ".join([scene, *"abcdefgh" * 4])))
    assert seen(gallery)["x0"].name == name


def test_what_the_user_has_said_stands(gallery, tmp_path):
    scenes = "a a az:a az:a az:a b b b c c c d d d"
    gallery.index(folder := album(tmp_path / "p", scenes, lambda *_: None))
    faces = seen(gallery)
    gallery.name("Mum", groups=[faces["a0"].group])
    gallery.hide(groups=[faces["b5"].group])
    gallery.add("Cleo", write_photo(tmp_path / "cleo.png", "e0").read_bytes())
    gallery.reject("Cleo", groups=[faces["c8"].group])
    gallery.index(album(folder, scenes))
    assert names(gallery) == {"a": {"Mum"}, "z": {None}, "b": {None}, "c": {None}, "d": {"Dev"}} and not offers(gallery)
    gallery.rename("Dev", "Devi")
    gallery.index(album(folder, "y:d y:d y:d", first=20))
    assert names(gallery)["y"] == {None} and offers(gallery) == [["Dev", "Devi"]]


@pytest.mark.parametrize(
    ("correct", "offered"), [(lambda g: g.rename("Ada", "Bob"), ["Ada", "Bob"]), (lambda g: g.unname("Ada"), ["Ada"])]
)
def test_a_name_that_was_placed_wrongly_draws_nobody_else_to_that_person(gallery, tmp_path, correct, offered):
    gallery.index(folder := album(tmp_path / "p", "b:a b:a"))
    correct(gallery)
    gallery.index(album(folder, "a a a a a a", first=10))
    faces = seen(gallery)
    assert faces["a10"].group != faces["b0"].group and offers(gallery) == [offered]


def test_a_baby_who_is_not_found_does_not_give_her_name_to_her_mother(gallery, tmp_path):
    gallery.index(folder := album(tmp_path / "p", "a " * 20 + "a:c a:c"))
    gallery.index(album(folder, "c c c c", first=100))
    assert names(gallery) == {"a": {"Ada"}, "c": {"Cleo"}}


def test_an_undone_import_stays_so_when_its_files_return_or_are_edited(gallery, tmp_path):
    folder = album(tmp_path / "p/s", "a a a b b b")
    gallery.index([write_photo(tmp_path / "p/z.png", "z0").parent])
    gallery.undo()
    for old, new in ((folder, tmp_path / "out"), (tmp_path / "out", folder)):
        old.rename(new)
        gallery.index()
    for number in range(3):
        write_photo(folder / f"{number}.png", f"a{number}", edit=1)
    assert gallery.index().changed == 3 and gallery.people() == []


@pytest.mark.parametrize("scenes", ["gh:g gh:g gh:g gh:g", "gh gh gh gh"])
def test_the_unplaced_name_of_someone_erased_goes_to_nobody(gallery, tmp_path, scenes):
    gallery.index(folder := album(tmp_path / "p", scenes))
    gallery.name("Dad", groups=[seen(gallery)["g0"].group])
    gallery.remove("Dad")
    gallery.index(album(folder, "c c c g g g", first=10))
    assert names(gallery) == {"c": {"Cleo"}, "g": {None}, "h": {None}} and b"Gus" not in gallery.path.read_bytes()


def test_a_name_may_be_given_during_an_import(gallery, tmp_path, monkeypatch):
    gallery.index(folder := album(tmp_path / "p", "z: z: z:"))
    group, name = seen(gallery)["z0"].group, importing.Importing._name

    def after_the_user(*arguments):
        gallery.name("Ada", groups=[group])
        name(*arguments)

    monkeypatch.setattr(importing.Importing, "_name", after_the_user)
    gallery.index(album(folder, "a a a", first=10))
    assert [person.name for person in gallery.people()] == ["Ada"] and names(gallery)["a"] == {"Ada"}


def test_a_circle_of_people_is_no_name(gallery, tmp_path):
    for number in range(3):
        in_xmp("lr:hierarchicalSubject", "People|")(write_photo(tmp_path / f"p/{number}.png", f"a{number}"), ["Family"])
    assert gallery.index(tmp_path / "p").imported == {}


def test_photos_whose_long_names_begin_alike_do_not_share_their_json(gallery, tmp_path):
    start = "Familienfeier bei Oma und Opa in Hamburg 2019 - Foto "
    for number in (1, 2):
        write_photo(tmp_path / f"p/{start}{number}.png", f"a{number}")
    fields = {"title": f"{start}1.png", "photoTakenTime": {"timestamp": "1000000000"}}
    (tmp_path / f"p/{start[:46]}.json").write_text(json.dumps(fields))
    assert [file.taken[:4] == "2001" for file in gallery.group(tmp_path / "p").files] == [True, False]


def test_a_read_only_gallery_is_used_as_it_is_when_notes_have_changed(gallery, tmp_path):
    gallery.index(folder := album(tmp_path / "p", "a a a"))
    takeout(folder / "0.png", ["Ada", "Bob"], seconds=1)
    with contextlib.closing(sqlite3.connect(gallery.path)) as connection, connection:
        query = "UPDATE locations SET stamp = ? WHERE path = ?"
        connection.execute(query, (stamp_of(noted := next(folder.glob("0.png.*"))), bytes(noted)))
    gallery.path.chmod(0o400)
    assert len(gallery.group(folder).files) == 3


def test_a_plain_keyword_counts_only_if_it_is_someones_name(gallery, tmp_path):
    gallery.add("Ada", write_photo(tmp_path / "ada.png", "a99"))
    gallery.index(album(tmp_path / "p", "y:a y:a y:a b b b b", in_xmp("dc:subject")))
    assert names(gallery) == {"a": {"Ada"}, "y": {"Ada"}, "b": {None}} and b"Bob" not in gallery.path.read_bytes()


def test_facehulls_own_names_are_not_read_back(library, photos):
    library.name("Ada", groups=[1])
    facehull.write_sidecars(library)
    assert library.index().imported == {}


def test_another_gallery_takes_those_names_over_and_does_not_wipe_them(library, photos, tmp_path):
    library.name("Ada", groups=[1])
    written = facehull.write_sidecars(library).written
    with Gallery(tmp_path / "second.db") as second:
        assert facehull.write_sidecars(second, photos).written == () and names(second)["a"] == {"Ada"}
        second.rename("Ada", "Eva")
        assert facehull.write_sidecars(second).written == written and second.index().imported == {}


def test_an_erased_name_does_not_come_back_until_the_user_gives_it(gallery, tmp_path):
    gallery.index(folder := album(tmp_path / "p", "a a a ab b b b:ab"))
    gallery.rename("Ada", "Eva")
    gallery.remove("Eva")
    gallery.index(album(folder, "a a a a", first=10))
    os.utime(folder / "3.png.supplemental-metadata.json")
    gallery.index()
    assert names(gallery) == {"a": {None}, "b": {"Bob"}} and not offers(gallery)
    assert b"Ada" not in gallery.path.read_bytes()
    gallery.name("Ada", faces=[seen(gallery)["a10"].id])
    gallery.index(album(folder, "y:a y:a y:a", first=20))
    assert names(gallery)["y"] == {"Ada"}


def test_an_import_that_was_interrupted_is_finished(gallery, tmp_path):
    def interrupt(activity, *_):
        if activity.startswith("Working out"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        gallery.index(album(tmp_path / "p", "a a a"), progress=interrupt)
    assert gallery.index().placed.keys() == {"Ada"}


@pytest.mark.parametrize("content", ["{", "[]", '{"photoTakenTime": 3}', '{"photoTakenTime": {}, "people": [7]}'])
def test_damaged_json_keeps_nothing_else_out(gallery, tmp_path, content):
    (album(tmp_path / "p", "a a a a") / "0.png.supplemental-metadata.json").write_text(content)
    account = gallery.index(tmp_path / "p")
    assert names(gallery) == {"a": {"Ada"}} and len(account.unread_tags) == (content != "[]")


def test_the_time_comes_from_the_most_trusted_place_without_a_new_search(gallery, tmp_path):
    def taken():
        assert gallery.index().searched == 0
        return gallery.group().files[0].taken[:7]

    os.utime(path := write_photo(tmp_path / "p/0.png", "a0"), (1e9, 1e9))
    gallery.index(path.parent)
    assert taken() == "2001-09"
    path = path.rename(path.with_name("IMG-20180314-WA0003.png"))
    assert taken() == "2018-03"
    takeout(path, [])
    assert taken() == "2019-07"
    for year in ("1965", "1966"):
        sidecar(path, f"<exif:DateTimeOriginal>{year}</exif:DateTimeOriginal>")
        os.utime(f"{path}.xmp", (1, int(year)))
        assert taken() == f"{year}-01"
    path.with_name(f"{path.name}.xmp").unlink()
    assert taken() == "2019-07"
