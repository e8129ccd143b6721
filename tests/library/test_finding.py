import os
import zipfile
from datetime import date
from io import BytesIO

import httpx
import numpy as np
import pytest
from helpers import records, run, serving, side_by_side
from PIL import Image

import facehull
from facehull import Gallery
from facehull.core import graph_ranking
from facehull.core.likeness import directions_of, likeness
from facehull.core.samples import unit_rows
from facehull.library.queries.dates import period
from facehull.store import schema
from facehull.store.derived import packs
from facehull.vision.population import fitted_population

PHOTOS = {
    "2018/a.jpg": ("2018:12:31 23:59:59", [(0, 4)]),
    "2019/a.jpg": ("2019:01:01 00:00:00", [(0, 5), (1, 5)]),
    "2019/b.jpg": ("2019:07:14 12:00:00", [(12, 0), (0, 2)]),
    "2020/a.jpg": ("2020:02:02 12:00:00", [(2, 4), (1, 4), (0, 3)]),
    "2020/c.jpg": ("2020:03:02 12:00:00", [(12, 1)]),
}


@pytest.fixture
def archive(tmp_path, orl):
    for name, (taken, faces) in PHOTOS.items():
        (path := tmp_path / "archive" / name).parent.mkdir(parents=True, exist_ok=True)
        (exif := Image.Exif()).get_ifd(0x8769)[0x9003] = taken
        Image.fromarray(side_by_side(*(orl[person][photo] for person, photo in faces))).save(path, exif=exif)
    return tmp_path / "archive"


def short(files):
    return [file.source.partition("archive/")[2] for file in files]


def test_company_dates_and_pages(neural_gallery, archive):
    with Gallery(neural_gallery) as gallery:

        def found(**wish):
            return short(gallery.find("p0", archive, **wish))

        assert found() == list(PHOTOS)[:4]
        assert found(with_="P1") == ["2019/a.jpg", "2020/a.jpg"]
        assert found(with_=["p1"], without="p2") == found(with_="p1", alone=True) == ["2019/a.jpg"]
        assert found(alone=True) == found(to=2018) == ["2018/a.jpg"]
        assert found(from_="2019", to="2019") == ["2019/a.jpg", "2019/b.jpg"]
        assert found(from_="2019/7", to=date(2019, 7, 14)) == ["2019/b.jpg"]
        assert found(limit=3) + found(offset=3, limit=3) == found()
        (both,) = gallery.find("p0", with_=["p1", "p2"])
        assert all(0.4 < seen.score < 1 and seen.confidence > 0.99 for seen in both.appearances)
        assert sorted(seen.name for seen in both.appearances) == ["p0", "p1", "p2"]
        gallery.hide(
            faces=[seen.id for seen in gallery.group(archive / "2019/b.jpg").files[0].appearances if not seen.name]
        )
        assert found(alone=True) == ["2018/a.jpg", "2019/b.jpg"]
        with pytest.raises(facehull.UsageError, match="both with and without"):
            found(without="p0")


@pytest.mark.parametrize("text", ["03/04/2019", "19", "July", "2019-13", "2019-02-30", "", "0000"])
def test_an_unclear_date_is_refused(text):
    with pytest.raises(facehull.UsageError, match="year"):
        period(text, None)


def test_a_second_name_among_the_paths_is_explained(neural_gallery, archive):
    done = run("find", "p0", "p1", archive, "--gallery", neural_gallery, code=2)
    assert f"did you mean `facehull find p0 --with p1 {archive} ...`" in done.stderr


@pytest.mark.parametrize("option", ["--copy", "--link"])
def test_originals_are_delivered_once_and_overwrite_nothing(neural_gallery, archive, tmp_path, option):
    (out := tmp_path / "out").mkdir()
    (out / "a.jpg").write_text("mine")
    arguments = "find", "p0", archive, option, out, "--paths", "--gallery", neural_gallery
    paths = run(*arguments).stdout.splitlines()
    assert "0 files into" in run(*arguments).stderr
    assert sorted(each.name for each in out.iterdir()) == ["a-2.jpg", "a-3.jpg", "a-4.jpg", "a.jpg", "b.jpg"]
    assert {each.read_bytes() for each in out.iterdir()} == {
        b"mine",
        *((archive / each).read_bytes() for each in paths),
    }
    assert (out / "b.jpg").is_symlink() == (option == "--link")


def test_a_file_that_has_changed_since_the_index_is_not_delivered(neural_gallery, archive, tmp_path):
    with Gallery(neural_gallery) as gallery:
        gallery.index(archive)
        (archive / "2020/c.jpg").replace(archive / "2020/a.jpg")
        done = facehull.deliver(gallery.find("p0", with_="p2"), tmp_path / "out")
    assert not done.new and "changed or gone" in done.problems[0].cause


def test_a_face_is_found_with_nobody_enrolled_and_nothing_stored(models, archive, tmp_path, orl):
    options = "--gallery", tmp_path / "g.db", "--json"
    found = records(run("find", "--like", orl[12][2], archive, *options))
    assert sorted(os.path.relpath(each["source"], archive) for each in found) == ["2019/b.jpg", "2020/c.jpg"]
    assert found[0]["faces"][0]["score"] > found[1]["faces"][0]["score"] and found[1]["faces"][0]["sure"]
    assert "--face NUMBER" in run("find", "--like", archive / "2019/a.jpg", *options, code=2).stderr
    with Gallery(tmp_path / "g.db") as gallery:
        before = gallery.info()
        assert gallery.find_like(orl[15][0]) == []
        assert [file.appearances[0].sure for file in gallery.find_like(orl[12][2], top=3)] == [True, True, False]
        assert short(gallery.find_like(orl[12][2], from_=2020)) == ["2020/c.jpg"]
        assert {len(gallery.find_like(archive / "2019/a.jpg", face=face)) for face in (1, 2)} == {2, 4}
        assert gallery.info() == before


def test_packed_faces_follow_the_library(models, archive, tmp_path, orl, monkeypatch):
    for module in (schema, packs):
        monkeypatch.setattr(module, "FACES_A_PACK", 2)
    with Gallery(tmp_path / "g.db") as gallery, Gallery(tmp_path / "g.db") as other:
        gallery.index(archive)
        first, second = gallery.find_like(orl[12][2])
        Image.fromarray(side_by_side(orl[12][3])).save(archive / "new.jpg")
        with gallery._database.reading() as connection:
            stored = [
                packs._read(connection, block, fitted_population("sface")) for block in packs.stored_tokens(connection)
            ]
        erased = first.appearances[0].id if first.appearances[0].id < 8 else second.appearances[0].id
        code = next(pack.codes[pack.faces == erased].tobytes() for pack in stored if erased in pack.faces)
        assert code in gallery.path.read_bytes()
        other.remove_faces(erased)
        assert code not in gallery.path.read_bytes()
        other.index()
        found = [file.appearances[0].id for file in gallery.find_like(orl[12][2])]
        assert len(found) == 2 and erased not in found


def test_ranking_on_the_graph_is_the_closed_form():
    directions = directions_of(unit_rows(np.random.default_rng(0).normal(size=(60, 5))), 0.1)
    alike = likeness(directions, directions) - 9 * np.eye(60)
    near = alike >= np.sort(alike)[:, [-10]]
    weights = alike.clip(0) ** 3 * (near & near.T)
    scale = np.diag(weights.sum(1) ** -0.5)
    expected = np.linalg.solve(np.eye(60) - 0.95 * scale @ weights @ scale, np.arange(60) < 3)
    np.testing.assert_allclose(graph_ranking.rank_on_graph(directions, np.arange(3)), expected, atol=2e-3)


def test_near_misses_are_suggested_until_they_are_answered(models, tmp_path, orl):
    with Gallery(tmp_path / "g.db", stranger_rate=1e-30) as gallery:
        gallery.add("Ada", orl[0][0])
        gallery.index([photo for person in orl[:5] for photo in person[1:6]])
        (suggestion,) = gallery.suggestions("Ada")
        assert suggestion.faces == 5 and os.path.dirname(suggestion.appearance.source) == str(orl[0][0].parent)  # noqa: PTH120
        gallery.reject("Ada", groups=[suggestion.appearance.group])
    assert "No other face looks like" in run("check", "Ada", "--gallery", tmp_path / "g.db").stderr


def test_searching_over_http(neural_gallery, archive, orl):
    run("index", archive, "--gallery", neural_gallery)
    with (
        serving(archive, "--gallery", neural_gallery) as (_, address, headers),
        httpx.Client(base_url=address, headers=headers, timeout=60) as client,
    ):
        (found,) = client.get("/api/find", params={"name": "p0", "with": "p1", "to": "2019"}).json()
        assert found["source"].endswith("2019/a.jpg") and len(found["faces"]) == 2
        assert client.get("/api/find", params={"name": "p0", "from": "1/2/2019"}).status_code == 422
        answer = client.post("/api/find/like", params={"zip": True}, files={"file": orl[0][1].read_bytes()})
        archived = sorted(zipfile.ZipFile(BytesIO(answer.content)).namelist())
        assert archived == [*(photo.name for photo in orl[0][:4]), "a-2.jpg", "a-3.jpg", "a.jpg", "b.jpg"]
        assert client.get("/api/suggestions", params={"name": "p0"}).json() == []
