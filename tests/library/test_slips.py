"""One slip of the hand costs one face, and is asked about."""

import shutil

import pytest
from helpers import names, run
from made_up import seen, write_photo
from PIL import Image

import facehull
from benchmarks import slips, street
from facehull import Gallery


def names_of(gallery, person):
    return {token: face.name for token, face in seen(gallery).items() if token[0] == person}


@pytest.fixture
def slip(library):
    """Ada is named, and b0 has been given to her."""
    library.name("Ada", groups=1)
    return library.name("Ada", faces=seen(library)["b0"].id)


def test_a_face_that_disagrees_has_the_name_alone(library, slip, photos):
    write_photo(photos / "new.png", "b7")
    library.index()
    assert {token for token, name in names_of(library, "b").items() if name} == {"b0"}
    assert len(library.find("Ada")) == 8
    assert library.remove("Ada", dry_run=True) == 8
    assert [(face.id, reason) for face, reason in library.check().faces] == [
        (slip.faces[0], "set aside: looks unlike their other faces")
    ]
    assert slip.faces[0] not in [face.id for face in library.exemplars("Ada")]


def test_its_group_is_asked_about_at_once_and_first(library, slip):
    (question,) = slip.questions
    assert (question.kind, question.groups, question.name, question.size) == ("is", (2,), "Ada", 5)
    assert question.doubt.endswith("Are these 5 also Ada?")
    assert library.questions()[0] == library.next_question([], ()) == question
    assert [each.key for each in library.questions()].count("group 2") == 1


def test_a_yes_teaches(library, photos):
    library.name("Ada", groups=1)
    (question,) = library.name("Ada", faces=seen(library)["c0"].id).questions
    assert library.answer(question, True).questions == ()
    write_photo(photos / "new.png", "c7")
    library.index()
    assert set(names_of(library, "c").values()) == {"Ada"} and seen(library)["c0"].set_aside is None


def test_a_no_leaves_the_label_and_asks_about_that(library, slip):
    (second,) = library.answer(slip.questions[0], False).questions
    assert (second.faces, seen(library)["b0"].name) == (slip.faces, "Ada")
    library.answer(second, False)
    assert {face.group for token, face in seen(library).items() if token[0] == "b"} == {2}
    assert library.check().faces == () and not any(each.doubt for each in library.questions())


def test_keeping_it_teaches_and_undo_takes_that_back(library, slip):
    library.keep(slip.faces[0])
    assert names_of(library, "b")["b1"] == "Ada" and library.check().faces == ()
    library.undo()
    assert names_of(library, "b")["b1"] is None


def test_a_later_correction_wins_and_the_contradiction_is_pointed_out(library, slip, photos):
    (question,) = library.name("Bob", faces=seen(library)["b1"].id).questions
    assert question.faces == slip.faces and "like those of Bob" in question.doubt
    for number in range(10, 15):
        write_photo(photos / f"{number}.png", f"b{number}")
    assert library.index().found == {"Bob": 5}
    assert {token for token, name in names_of(library, "b").items() if name != "Bob"} == {"b0"}
    assert [reason for _, reason in library.check().faces] == [
        "set aside: looks unlike their other faces; more like Bob"
    ]


def test_a_slip_takes_nothing_from_the_person_in_the_same_photo(library):
    library.name("Ada", faces=seen(library)["a0"].id)
    library.name("Ada", faces=seen(library)["b9"].id)
    assert set(names_of(library, "a").values()) == {"Ada"} and names_of(library, "b")["b1"] is None


def test_a_first_label_that_was_the_slip_is_outvoted(library):
    faces = seen(library)
    for token in ("b0", "a0", "a1"):
        library.name("Ada", faces=faces[token].id)
    assert set(names_of(library, "a").values()) == {"Ada"} and names_of(library, "b")["b1"] is None
    assert [face.id for face, _ in library.check().faces] == [faces["b0"].id]


def test_many_faces_of_one_look_are_no_slip(library):
    library.name("Ada", groups=1)
    faces = seen(library)
    assert library.name("Ada", faces=[faces[f"b{number}"].id for number in range(5)]).questions == ()


def test_a_tag_from_another_program_is_weighed_too(library, photos):
    library.name("Ada", groups=1)
    region = "stArea:x='.045' stArea:y='.45' stArea:w='.09' stArea:h='.9' stArea:unit='normalized'"
    (photos / "b/0.png.xmp").write_text(
        "<x:xmpmeta xmlns:x='adobe:ns:meta/'><rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'>"
        "<rdf:Description xmlns:mwg-rs='http://www.metadataworkinggroup.com/schemas/regions/'"
        " xmlns:stArea='http://ns.adobe.com/xmp/sType/Area#'><mwg-rs:Regions rdf:parseType='Resource'>"
        "<mwg-rs:RegionList><rdf:Bag><rdf:li><rdf:Description mwg-rs:Name='Ada' mwg-rs:Type='Face'>"
        f"<mwg-rs:Area {region}/></rdf:Description></rdf:li></rdf:Bag></mwg-rs:RegionList></mwg-rs:Regions>"
        "</rdf:Description></rdf:RDF></x:xmpmeta>"
    )
    assert library.index().tagged == 1
    assert {token for token, name in names_of(library, "b").items() if name} == {"b0"}


@pytest.mark.parametrize("how", ["name", "join", "merge"])
@pytest.mark.parametrize("yes", [True, False])
def test_one_name_for_two_groups_that_share_a_photo_is_a_question(library, how, yes):
    library.name("Ada", groups=1)
    assert library.name("Ada", groups=3).questions == ()
    if how == "merge":
        library.name("Bob", groups=2)
    done = {
        "name": lambda: library.name("Ada", groups=2),
        "join": lambda: library.join(2, 1),
        "merge": lambda: library.merge("Bob", "Ada"),
    }[how]()
    (question,) = done.questions
    assert (question.groups, question.faces) == ((2,), (seen(library)["b9"].id,))
    assert library.questions() == [question] and [face.id for face, _ in library.check().faces] == [*question.faces]
    assert library.answer(question, yes).questions == ()
    assert set(names_of(library, "b").values()) == {"Ada" if yes else "Bob" if how == "merge" else None}
    assert set(names_of(library, "a").values()) == {"Ada"} and not any(each.doubt for each in library.questions())


@pytest.mark.parametrize(("shared", "named"), [(0, 8), (2, 0)])
def test_a_look_alike_who_is_photographed_beside_someone_is_not_them(searched, tmp_path, shared, named):
    photos = tmp_path / "photos"
    with Gallery(tmp_path / "g.db") as gallery:
        for person in "abcde":
            gallery.add(person, [write_photo(tmp_path / f"{person}{n}.png", f"{person}{n}") for n in range(90, 94)])
        for number in range(8):
            tokens = f"a{number}", f"A{number}"
            for faces in [tokens] if number < shared else zip(tokens, strict=True):
                write_photo(photos / f"{number}{faces[0].isupper()}.png", *faces)
        gallery.index(photos)
        assert list(names_of(gallery, "A").values()).count("a") == named
        assert set(names_of(gallery, "a").values()) == {"a"}
        assert gallery.remove("a", dry_run=True) == 12 + named


def test_real_children_who_look_alike(models, data, tmp_path):
    own, theirs = (sorted((data / "fgnet" / person).iterdir()) for person in ("p01", "p65"))
    shutil.copytree(data / "fgnet/p65", album := tmp_path / "album")
    with Gallery(tmp_path / "g.db") as gallery:
        for number, adult in enumerate(sorted((data / "wild83/gallery").iterdir())[:4]):
            gallery.add(f"adult {number}", sorted(adult.iterdir())[:5])
        gallery.add("Ada", own[::2])
        assert len(gallery.find("Ada", album)) >= 5
        for number in (3, 7):
            both = Image.new("RGB", (800, 450))
            for place, photo in enumerate((own[number], theirs[number])):
                both.paste(Image.open(photo).resize((380, 450)), (420 * place, 0))
            both.save(album / f"both-{number}.jpg")
            (album / theirs[number].name).unlink()
        found = gallery.find("Ada", album)
        assert [[seen.face.box[0] < 400 for seen in file.appearances] for file in found] == [[True], [True]]
        assert set(names(gallery, theirs)) == {None} and set(names(gallery, own)) == {"Ada"}


def test_a_slip_on_real_faces_is_not_shown_or_handed_over(models, orl, tmp_path):
    (album := tmp_path / "album").mkdir()
    for person in (0, 1):
        for number, photo in enumerate(orl[person][:6]):
            shutil.copy(photo, album / f"{person}-{number}.pgm")
    env = {"FACEHULL_GALLERY": tmp_path / "g.db"}
    with Gallery(tmp_path / "g.db") as gallery:
        ada, bob = (gallery.group(album).files[row].appearances[0] for row in (0, 6))
        gallery.name("Ada", groups=ada.group)
        said = run("name", "Ada", "--face", bob.id, env=env).stderr
        assert "Are these 5 also Ada?" in said and f"`facehull name Ada --group {bob.group}`" in said
        run("find", "Ada", "--copy", tmp_path / "out", env=env)
        assert sorted(path.name for path in tmp_path.glob("out/1*")) == ["1-0.pgm"]
        assert [names(gallery, album / f"1-{number}.pgm") for number in (0, 1)] == [["Ada"], [None]]
        redacted = facehull.redact(gallery, album, tmp_path / "public", keep="Ada")
        assert [bool(each.visible) for each in redacted] == [True] * 6 + [False] * 6


@pytest.mark.parametrize(("folders", "draws"), [(["wild83/gallery"], 2), (["fgnet"], 10)])
def test_one_wrong_label_in_fifty_names_few_others_and_is_found(models, data, tmp_path, folders, draws):
    with Gallery(tmp_path / "g.db") as gallery:
        gallery.index([data / folder for folder in folders])
    total = slips.measure(gallery, draws)
    assert total["slips"] > 25 and total["found"] >= 0.9 * total["slips"]
    assert total["wrong"] <= 0.005 * total["others"] and total["right"] > 0.7 * total["known"]


def test_thousands_of_small_strangers_make_no_group_and_no_questions(models, data, tmp_path):
    for number, photo in enumerate(street.street_photos(sorted((data / "fairface/test").iterdir()), (20, 52))):
        (tmp_path / f"{number}.jpg").write_bytes(photo)
    with Gallery(tmp_path / "g.db") as gallery:
        assert max(gallery.index(tmp_path).groups.values(), default=0) <= 3
        widths = {
            seen.id: seen.face.box[2] - seen.face.box[0] for file in gallery.group().files for seen in file.matches
        }
        assert sum(width < 24 for width in widths.values()) > 300
        for face in sorted(widths, key=widths.get)[-30:]:
            gallery.name(f"person {face}", faces=face)
        assert min((widths[face] for each in gallery.questions() for face in each.faces), default=24) >= 24


def test_the_command_that_a_doubt_names_works_on_a_face_that_is_only_guessed(library):
    library.name("Ada", faces=seen(library)["a0"].id)
    assert (guessed := seen(library)["a1"]).label is None
    assert library.keep(guessed.id).faces == (guessed.id,) and seen(library)["a1"].label == "is"
    with pytest.raises(facehull.UnknownPersonError, match="has no name"):
        library.keep(seen(library)["c0"].id)


def test_the_commands_give_advice_that_works(library):
    def said(*words, code=0):
        return run(*words, "--gallery", library.path, code=code).stderr

    library.name("Ada", groups=1)
    slip = seen(library)["c0"].id
    assert "`facehull undo`" in said("name", "Ada", "--face", slip)
    assert "1 of these faces is set aside" in said("find", "Ada")
    follow_up = said("reject", "Ada", "--group", 3)
    assert f"`facehull reject Ada --face {slip}`" in follow_up and "undo" not in follow_up
    later = said("name", "Cy", "--group", 3)
    assert "Is it really Ada?" in later and "undo" not in later
    assert f"Confirmed face {slip} as Ada" in said("check", "--keep", slip)

    library.name("Ada", groups=2)
    assert "`facehull reject Ada --group 2`" in said("name", "Bob", "--group", 2, code=2)
    said("reject", "Ada", "--group", 2)
    said("name", "Bob", "--group", 2)
    assert set(names_of(library, "b").values()) == {"Bob"}
    assert "same person" in said("merge", "Ada", "ada", "--dry-run", code=2)
    assert "not been merged" in said("merge", "Bob", "Ada", "--undo", "--dry-run", code=2)
