"""The Python API."""

import shutil
import sqlite3
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import cv2
import numpy as np
import pytest
from helpers import names, rgb, side_by_side
from PIL import Image

import facehull
from benchmarks.compose import paste, texture
from facehull import Gallery
from facehull.library import snapshot
from facehull.store.labels import BLURRED, STRAY


def test_known_people_are_named_and_strangers_are_not(any_gallery, orl):
    with Gallery(any_gallery) as gallery:
        known = [names(gallery, photos[5]) for photos in orl[:8]]
        assert all(given in ([f"p{number}"], [None]) for number, given in enumerate(known)) and known.count([None]) <= (
            0 if "neural" in any_gallery.name else 5
        )
        assert [names(gallery, photos[0]) for photos in orl[8:]] == [[None]] * 16


def test_every_kind_of_source_gives_the_same_answer(classic_gallery, orl):
    path = orl[1][1]
    with Gallery(classic_gallery) as gallery:
        answers = {
            (m.name, m.score, m.face.box)
            for source in (path, str(path), path.read_bytes(), Image.open(path), rgb(path))
            for m in gallery.identify(source)
        }
        assert len(answers) == 1 and answers.pop()[0] == "p1"
        with pytest.raises(facehull.UnreadableError, match="uint8"):
            gallery.identify(np.zeros((9, 9, 3)))
        with pytest.raises(facehull.UsageError, match="a source is"):
            gallery.identify(7)


@pytest.mark.parametrize("people", [1, 2])
def test_classic_works_with_one_photo_of_one_or_two_people(tmp_path, orl, people):
    with Gallery(tmp_path / "g.db", engine="classic") as gallery:
        for number in range(people):
            gallery.add(f"p{number}", orl[number][0])
        assert names(gallery, rgb(orl[0][0], 1.5)) == ["p0"]
        assert [names(gallery, photos[0]) for photos in orl[8:]] == [[None]] * 16
        gallery.stranger_rate = 1
        assert names(gallery, orl[people - 1][1]) == [f"p{people - 1}"]


@pytest.mark.parametrize("method", ["hull", "ranking", "vote"])
@pytest.mark.parametrize("descriptor", [None, "lbp", "pixels"])
def test_every_method_serves_every_descriptor(any_gallery, orl, method, descriptor):
    with Gallery(any_gallery) as gallery:
        gallery.rebuild(descriptor=descriptor, method=method)
    with Gallery(any_gallery, stranger_rate=1) as gallery:
        matches = [gallery.identify(photos[5], explain=True)[0] for photos in orl[:8]]
        assert sum(match.name == f"p{number}" for number, match in enumerate(matches)) >= 6
        assert all(match.explanation.support and match.explanation.runner_up != match.name for match in matches)
        gallery.stranger_rate = 0.01
        assert [names(gallery, photos[0]) for photos in orl[8:12]] == [[None]] * 4


def test_the_same_photo_counts_once(classic_gallery, orl):
    with Gallery(classic_gallery) as gallery:
        assert gallery.add("P0", [orl[0][0], rgb(orl[0][0])]).already_there == 2
        assert gallery.add("p0", [orl[0][4], orl[0][4]]).enrolled == {"p0": 1}
        assert len(gallery.people()) == 8 and gallery.people()[0].faces == 5


def test_names_that_differ_in_unicode_form_are_one_person(classic_gallery, orl):
    with Gallery(classic_gallery) as gallery:
        gallery.add(unicodedata.normalize("NFD", "Zoë 김"), orl[9][0])
        assert gallery.add(" Zoë  김", orl[9][1]).enrolled == {"Zoë 김": 1}
        with pytest.raises(facehull.UsageError, match="control"):
            gallery.add("a\x1bb", orl[9][2])


def test_opening_never_learns(any_gallery, orl, monkeypatch):
    monkeypatch.setattr(snapshot, "learn_thresholds", None)
    with Gallery(any_gallery) as gallery:
        assert names(gallery, orl[0][0]) == ["p0"]


def test_a_group_photo_gives_the_face_that_agrees(neural_gallery, orl):
    with Gallery(neural_gallery) as gallery:
        gallery.add("Ada", [orl[9][0], side_by_side(orl[10][0], orl[11][0], orl[9][1])])
        gallery.add("Bob", [side_by_side(orl[12][0], orl[13][0]), side_by_side(orl[14][0], orl[12][1])])
        assert [names(gallery, orl[person][3]) for person in range(9, 15)] == [
            ["Ada"],
            [None],
            [None],
            ["Bob"],
            [None],
            [None],
        ]
        assert [len(gallery.faces(name)) for name in ("Ada", "Bob")] == [2, 2]
        with pytest.raises(facehull.NoFaceError, match=r"shows 2 people .* --face"):
            gallery.add("Cy", side_by_side(orl[15][0], orl[16][0]))
        assert gallery.add("Cy", side_by_side(orl[15][0], orl[16][0]), face=2).enrolled == {"Cy": 1}


def test_enrolment_asks_among_equals_and_passes_over_who_is_known(neural_gallery, orl):
    beside_a_larger_p0 = paste(paste(texture(420, 260), rgb(orl[0][5], 2), 20, 20), rgb(orl[9][0]), 290, 70)
    with Gallery(neural_gallery) as gallery:
        with pytest.raises(facehull.NoFaceError, match="shows 3 people"):
            gallery.add("Cy", side_by_side(orl[15][0], orl[16][0], orl[17][0]))
        gallery.add("Gus", beside_a_larger_p0)
        assert [names(gallery, photo) for photo in (orl[0][5], orl[9][0])] == [["p0"], ["Gus"]]


@pytest.mark.parametrize("own_photos", [1, 3])
def test_someone_elses_photos_neither_join_nor_displace_a_person(neural_gallery, orl, own_photos):
    with Gallery(neural_gallery) as gallery:
        gallery.add("Ada", orl[9][:own_photos])
        with pytest.raises(facehull.NoFaceError, match="stored, but set aside") as refusal:
            gallery.add("Ada", orl[10][:6])
        assert len(refusal.value.added.set_aside) == 6
        assert [names(gallery, photo) for photo in (orl[9][0], orl[10][0])] == [["Ada"], [None]]
        gallery.keep(refusal.value.added.files[0].faces[0])
        assert [face.set_aside for face in gallery.faces("Ada")] == [None] * (own_photos + 6)


def test_one_photo_at_three_sizes_has_one_vote(neural_gallery, orl):
    stranger = Image.open(orl[10][0]).resize((368, 448))
    with Gallery(neural_gallery) as gallery:
        gallery.add("Ada", [stranger, stranger.reduce(2), stranger.reduce(4), *orl[9][:2]])
        assert [names(gallery, photo) for photo in (orl[9][0], orl[10][0])] == [["Ada"], [None]]


def test_a_stray_and_a_blur_are_set_aside_until_confirmed(neural_gallery, orl):
    with Gallery(neural_gallery) as gallery:
        added = gallery.add("Ada", [*orl[9][:3], orl[10][0], cv2.GaussianBlur(rgb(orl[9][3]), (0, 0), 5.5)])
        assert added.enrolled == {"Ada": 3} and len(added.set_aside) == 2
        assert names(gallery, orl[10][1]) == [None]
        suspects = {face.set_aside: face.id for face, _ in gallery.check().faces}
        assert set(suspects) == {STRAY, BLURRED}
        gallery.keep(suspects[BLURRED])
        assert [face.set_aside for face, _ in gallery.check().faces] == [STRAY]


@pytest.mark.parametrize("whole_up_to", [150, 2])
def test_check_finds_a_face_under_the_wrong_name_in_small_and_large_galleries(
    neural_gallery, orl, monkeypatch, whole_up_to
):
    monkeypatch.setattr("facehull.matching.roster.WHOLE_HULL_UP_TO", whole_up_to)
    monkeypatch.setattr("facehull.matching.roster.SHORTLIST", 4)
    with Gallery(neural_gallery) as gallery:
        gallery.add("Ada", [photos[0] for photos in orl[9:14]])
        gallery.add("Bea", orl[10][1:4])
        found = {face.source: reason for face, reason in gallery.check().faces}
    assert found.pop(str(orl[10][0])) == "looks more like Bea"
    assert found.keys() <= {str(photos[0]) for photos in orl[9:14]}
    assert set(found.values()) == {"looks unlike this person's other photos"}


def test_twins_are_found_merged_and_parted_again(neural_gallery, orl):
    with Gallery(neural_gallery) as gallery:
        assert gallery.check().twins == ()
        gallery.add("again", orl[0][4:6])
        assert [twin[:2] for twin in gallery.check().twins] == [("p0", "again")]
        assert names(gallery, orl[1][5]) == ["p1"]
        before = gallery.people()
        gallery.merge("again", "p0")
        assert names(gallery, orl[0][4]) == ["p0"] and len(gallery.faces("p0")) == 6
        gallery.unmerge("again", "p0")
        assert gallery.people() == before


def test_someone_can_be_in_a_photo_twice(neural_gallery, orl):
    with Gallery(neural_gallery) as gallery:
        assert sorted(map(str, names(gallery, side_by_side(orl[0][4], orl[0][5], orl[1][5])))) == ["p0", "p0", "p1"]


def test_a_refusal_holds_through_a_rebuild(classic_gallery, models, orl):
    with Gallery(classic_gallery) as gallery:
        assert names(gallery, orl[2][5]) == ["p2"]
        gallery.reject("p2", orl[2][5])
        assert names(gallery, orl[2][5]) == [None]
        gallery.rebuild(engine="neural")
    with Gallery(classic_gallery, engine="neural") as gallery:
        (match,) = gallery.identify(orl[2][5], explain=True)
        assert (match.name, match.explanation.remark) == (None, "recorded as not this person")
        assert [names(gallery, photos[0]) for photos in orl[:8]] == [[f"p{number}"] for number in range(8)]


def test_a_set_is_decided_together(neural_gallery, orl):
    with Gallery(neural_gallery) as gallery:
        assert names(gallery, [orl[2][4], side_by_side(orl[3][5], orl[2][5])], as_set=True) == ["p2"]
        assert names(gallery, orl[12], as_set=True) == [None]
        with_strays = gallery.identify_each([*orl[2][:4], orl[3][5], orl[20][0]], as_set=True)
        assert [result.matches[0].name for result in with_strays] == ["p2"] * 4 + ["p3", None]


def test_a_refusal_can_be_taken_back(neural_gallery, orl):
    with Gallery(neural_gallery) as gallery:
        for take_back in (lambda: gallery.undo_rejections("p0"), lambda: gallery.add("p0", orl[0][5])):
            gallery.reject("p0", orl[0][5])
            assert names(gallery, orl[0][5]) == [None]
            take_back()
            assert names(gallery, orl[0][5]) == ["p0"]


def test_many_people_under_one_name_are_pointed_out(neural_gallery, orl):
    with Gallery(neural_gallery) as gallery:
        assert gallery.add("Zed", [photo for photos in orl[10:16] for photo in photos[:2]]).mixed == ("Zed",)
        assert gallery.add("Ada", orl[9]).mixed == ()


def test_an_export_is_read_back_under_the_same_names(classic_gallery, tmp_path, orl):
    hostile = ["../up", "a/b\\c", ".hidden", "CON", "100%25", "@eaDir", "trailing."]
    with Gallery(classic_gallery) as gallery:
        for number, name in enumerate(hostile):
            gallery.rename(f"p{number}", name)
        assert gallery.export(tmp_path / "out") == gallery.add_people(tmp_path / "out").already_there == 32
    assert len(list((tmp_path / "out").glob("*/*.jpg"))) == 32
    with Gallery(tmp_path / "new.db", engine="classic") as gallery:
        assert gallery.add_people(tmp_path / "out").enrolled == dict.fromkeys([*hostile, "p7"], 4)
        assert names(gallery, orl[0][0]) == ["../up"]


def test_one_photo_is_removed_by_content_and_a_backup_keeps_it(classic_gallery, tmp_path, orl):
    with Gallery(classic_gallery) as gallery:
        gallery.backup(tmp_path / "copy.db")
        gallery.remove_faces(face.id for face in gallery.faces("p0", source=shutil.copy(orl[0][0], tmp_path / "moved")))
        assert len(gallery.faces("p0")) == 3
        with pytest.raises(facehull.GalleryError, match="already exists"):
            gallery.backup(tmp_path / "copy.db")
    with Gallery(tmp_path / "copy.db") as gallery:
        assert len(gallery.faces("p0")) == 4


def test_a_long_run_stops_giving_the_name_of_someone_erased(classic_gallery, orl):
    with Gallery(classic_gallery) as gallery, Gallery(classic_gallery) as other:
        results = gallery.identify_each(orl[0][:2])
        assert next(results).matches[0].name == "p0"
        other.remove("p0")
        assert next(results).matches[0].name is None


def test_threads_share_one_handle_and_see_another_handles_changes(classic_gallery, orl):
    with Gallery(classic_gallery) as gallery, Gallery(classic_gallery) as other, ThreadPoolExecutor(4) as pool:
        adding = [
            pool.submit(handle.add, f"p{number}", orl[number][:3])
            for number, handle in ((8, gallery), (9, other), (10, gallery))
        ]
        assert list(pool.map(lambda number: names(gallery, orl[number][0]), range(8))) == [
            [f"p{number}"] for number in range(8)
        ]
        assert all(future.result().enrolled for future in adding)
        assert names(gallery, orl[9][0]) == ["p9"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("PRAGMA user_version = 4", "upgrade facehull"),
        (
            """UPDATE settings SET value = replace(value, '"sface fb', '"sface 00') WHERE key = 'choices'""",
            "another network",
        ),
    ],
)
def test_a_newer_format_or_another_network_is_refused(neural_gallery, orl, change, cause):
    with closing(sqlite3.connect(neural_gallery)) as connection, connection:
        connection.execute(change)
    with pytest.raises(facehull.GalleryError, match=cause), Gallery(neural_gallery) as gallery:
        gallery.identify(orl[0][0])


def test_another_engine_is_never_mixed_in(classic_gallery, orl):
    with (
        pytest.raises(facehull.GalleryError, match="rebuild --engine neural"),
        Gallery(classic_gallery, engine="neural") as gallery,
    ):
        gallery.add("Ada", orl[9][0])


@pytest.mark.parametrize("method", ["hull", "vote"])
def test_verify_compares_photos_and_sets(models, orl, method):
    assert facehull.verify(orl[0][0], orl[0][1:4], method=method)
    assert not facehull.verify(orl[0][:3], orl[1][:3], method=method)
    with pytest.raises(facehull.NoFaceError, match="no clear main one"):
        facehull.verify(side_by_side(orl[0][0], orl[1][0]), orl[0][1], method=method)
    with pytest.raises(facehull.NoFaceError, match="several people"):
        facehull.verify([photos[0] for photos in orl[:8]], orl[0][1], method=method)


def test_a_stranger_who_was_set_aside_never_becomes_the_person(models, tmp_path, orl):
    with Gallery(tmp_path / "g.db") as gallery:
        pair = side_by_side(orl[0][0], orl[1][0])
        gallery.add("Dee", pair, face=1)
        with pytest.raises(facehull.NoFaceError):
            gallery.add("Dee", orl[12][0])
        before = names(gallery, [orl[0][1], orl[1][1]])
        (chosen,) = gallery.add("Dee", pair, face=2).files[0].faces
        assert names(gallery, [orl[1][1], orl[0][1], orl[12][1]]) == [*before, None] and "Dee" in before
        gallery.reject("Dee", faces=[chosen])
        assert not gallery.has_people()


@pytest.mark.parametrize("shift", [0.4, 0.5, 0.7])
def test_a_box_round_someone_half_hidden_is_a_second_face(neural_gallery, orl, tmp_path, shift):
    canvas, offset = texture(300, 200), round(shift * 76)
    paste(canvas, rgb(orl[9][0]), 80 + offset, 40)
    paste(canvas, rgb(orl[1][5]), 80, 40)
    Image.fromarray(canvas).save(photo := tmp_path / "two.png")
    with Gallery(neural_gallery) as gallery:
        front = min(gallery.group(photo).files[0].appearances, key=lambda seen: seen.face.box)
        gallery.name("p1", faces=front.id)
        x1, y1, x2, y2 = front.face.box
        (behind,) = gallery.name_box("Zoë", photo, (x1 + offset, y1, x2 + offset, y2)).faces
        assert behind != front.id and [gallery.face(face).name for face in (front.id, behind)] == ["p1", "Zoë"]
        assert gallery.name_box("Eve", photo, (x1 - 3, y1 - 3, x2 + 3, y2 + 3)).faces == (front.id,)
