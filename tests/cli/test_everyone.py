"""The promise about strangers on children and awkward pictures, with default settings and real faces."""

import csv
import shutil

import numpy as np
import pytest
from helpers import SFACE, names, names_in, records, run

import facehull
from facehull import Gallery
from facehull.vision.population import Population


@pytest.fixture(scope="module")
def adults(models, data, tmp_path_factory):
    path = tmp_path_factory.mktemp("adults") / "g.db"
    run("add", data / "awkward/people", "--gallery", path)
    return path


def test_other_babies_do_not_get_the_names_of_four_among_adults(adults, data, tmp_path):
    with (data / "fairface/labels.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["age"] == "0-2" and row["file"].startswith("test")]
    babies = [data / "fairface" / row["file"] for row in rows]
    with Gallery(shutil.copy(adults, tmp_path)) as gallery:
        for number, photo in enumerate(babies[:4]):
            gallery.add(f"baby {number}", photo)
        assert sum(map(bool, names(gallery, babies[4:]))) <= 3
        assert sum(bool(facehull.verify(babies[0], other)) for other in babies[4:24]) == 0


def test_everyone_who_is_in_a_picture_twice_is_named_twice(adults, data):
    photos = sorted((data / "awkward/twice").glob("*/*.jpg"))
    given = names_in(run("identify", *photos, "--json", "--gallery", adults))
    for photo, found in zip(photos, given, strict=True):
        assert found.count(photo.stem) >= 2 and set(found) <= {photo.stem, None}, photo
    for file in facehull.group(data / "awkward/twice/collage").files:
        assert len({seen.group for seen in file.appearances[:3]} - {None}) == 1


def test_crowds_copies_and_what_is_no_face_make_no_group(models, data, tmp_path):
    folders = (data / "awkward" / name for name in ("crowds", "copies", "not-people"))
    (account,) = records(run("index", *folders, "--json", "--gallery", tmp_path / "g.db"))
    assert account["groups"] == {} and account["loose"] > 900


def test_calibrating_a_good_network_fits_its_kinds_too(models, data, tmp_path):
    (network := tmp_path / "network").mkdir()
    shutil.copy(models / SFACE.name, network)
    (network / "network.toml").write_text('channels = "RGB"')
    for person in sorted((data / "wild83/train").iterdir())[40:60]:
        (tmp_path / "people" / person.name).mkdir(parents=True)
        for photo in sorted(person.iterdir())[:3]:
            shutil.copy(photo, tmp_path / "people" / person.name)
    run("calibrate", tmp_path / "people", "--network", network)
    with np.load(network / "calibration.npz") as stored:
        assert len(Population.restore(dict(stored)).kinds.means) == 1
    with Gallery(tmp_path / "g.db", network=network) as gallery:
        gallery.add("Ada", sorted((data / "wild83/gallery/p01").iterdir())[:5])
        assert names(gallery, data / "wild83/probe/p01").count("Ada") >= 7
        assert set(names(gallery, data / "wild83/probe/p02")) == {None}
