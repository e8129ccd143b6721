"""Moving a library to another network, and calibrating one that facehull has never seen."""

import shutil
import sqlite3
import zlib

import pytest
from helpers import SFACE, copy_photos, names, names_in, run, run_released

import facehull
from facehull import Gallery
from facehull.library import calibrating, rebuilding
from facehull.networks import NETWORKS
from facehull.vision.model_files import locate
from facehull.vision.population import fitted_population

pytestmark = pytest.mark.filterwarnings("ignore::facehull.LicenceWarning")


class StopError(Exception):
    pass


@pytest.fixture
def library(models, orl, tmp_path, monkeypatch):
    """Ada and Bob are named, and four others are groups."""
    monkeypatch.setattr(rebuilding, "_CROPS_AT_ONCE", 5)
    copy_photos(tmp_path / "album", {f"{person}-": orl[person][:5] for person in range(6)})
    with Gallery(tmp_path / "g.db") as gallery:
        gallery.index(tmp_path / "album")
        gallery.name("Ada", groups=faces_in(gallery)["0-0"].group)
        gallery.name("Bob", groups=faces_in(gallery)["1-0"].group)
        gallery.reject("Ada", faces=faces_in(gallery)["0-4"].id)
        yield gallery


def faces_in(gallery):
    return {file.source[-7:-4]: face for file in gallery.group().files for face in file.appearances}


def answers(gallery):
    return {photo: (face.id, face.group, face.name) for photo, face in faces_in(gallery).items()}


def interrupt(path, after, meanwhile=lambda: None):
    def progress(activity, done, total):
        if done == after:
            meanwhile()
            raise StopError

    with Gallery(path, progress=progress) as gallery, pytest.raises(StopError):
        gallery.rebuild(network="buffalo_s")


def plugged_in(models, folder):
    folder.mkdir()
    shutil.copy(locate(NETWORKS["buffalo_s"].file, models), folder)
    (folder / "network.toml").write_text("mean = 127.5\nscale = 127.5")
    return folder


def test_numbers_and_decisions_last_there_and_back(library, orl):
    before = answers(library)
    for network in ("buffalo_s", "sface"):
        said = run("rebuild", "--network", network, "--gallery", library.path).stderr
        assert ("non-commercial" in said) == (network == "buffalo_s")
        assert (library.info().descriptor, answers(library)) == (network, before)
        assert names(library, orl[0][5]) == ["Ada"] and names(library, orl[9][0]) == [None]
    assert (
        "rebuild --network buffalo_s"
        in run("index", "--network", "buffalo_s", "--gallery", library.path, code=2).stderr
    )


def test_groups_that_nobody_touched_are_worked_out_again(library):
    faces = faces_in(library)
    with sqlite3.connect(library.path) as file:  # As if the old network had taken two people for one.
        file.execute(
            "UPDATE guesses SET cluster = ?1, person = ?1 WHERE cluster = ?2", (faces["2-0"].group, faces["3-0"].group)
        )
    file.close()
    assert faces_in(library)["3-0"].group == faces["2-0"].group
    library.rebuild(network="buffalo_s")
    groups = {(photo[0], face.group) for photo, face in faces_in(library).items() if photo[0] in "23"}
    assert len(groups) == len({group for _, group in groups}) == 2


def test_an_interrupted_rebuild_leaves_the_library_usable_and_goes_on(library, orl, tmp_path):
    def use_it():
        assert names(library, orl[1][5]) == ["Bob"]
        library.remove("Bob")

    interrupt(library.path, 17, use_it)
    assert library.info().descriptor == "sface"
    library.rebuild(stranger_rate=0.002)
    library.add("Cleo", orl[7][:3])
    steps = []
    with Gallery(
        library.path, progress=lambda activity, *step: steps.append(step) if "stored" in activity else None
    ) as again:
        again.rebuild()
    assert steps[0] == (11, 28) and steps[-1] == (28, 28), "of the 15 that were saved, five were Bob's"
    assert (library.info().descriptor, library.info().stranger_rate) == ("buffalo_s", 0.002)
    assert [names(library, orl[person][5]) for person in (0, 1, 7)] == [["Ada"], [None], ["Cleo"]]


def test_a_change_of_mind_keeps_nothing_of_the_other_network(library, orl):
    interrupt(library.path, 17)
    library.rebuild(network="sface")
    library.rebuild()
    assert library.info().descriptor == "sface" and names(library, orl[0][5]) == ["Ada"]


def test_too_small_a_library_is_refused_with_what_it_needs(library, models, tmp_path, orl):
    network = plugged_in(models, tmp_path / "network")
    for command in ("rebuild", "calibrate"):
        said = run(command, "--network", network, "--gallery", library.path, code=2).stderr
        assert "500 or more faces" in said and "has 30 faces" in said
    assert names(library, orl[0][5]) == ["Ada"]
    assert "buffalo_s, buffalo_l" in run("rebuild", "--network", "bufalo", "--gallery", library.path, code=2).stderr


def test_rebuild_calibrates_an_unknown_network_on_the_library(models, data, tmp_path, monkeypatch):
    monkeypatch.setattr(calibrating, "MOST_SPOILED", 40)
    network, people = plugged_in(models, tmp_path / "network"), sorted((data / "wild83/probe").iterdir())
    with Gallery(tmp_path / "g.db") as gallery:
        gallery.index([*people[:30], *sorted((data / "fairface/fit").iterdir())[:200]])
        for person in people[:10]:
            gallery.add(person.name, sorted((data / "wild83/gallery" / person.name).iterdir())[:5])
        gallery.rebuild(network=network)
        known = [face.name == person.name for person in people[:10] for face in gallery.identify(person)]
        strangers = [face.name for person in people[50:] for face in gallery.identify(person)]
    assert sum(known) >= 112 and len(strangers) > 390 and sum(map(bool, strangers)) <= 3
    assert facehull.verify(*sorted(people[60].iterdir())[:2], network=network).same


def test_calibrate_names_what_is_wrong_with_its_folder(models, people_folder):
    for folder, cause in (("nowhere", "not a folder"), ("p0", "one sub-folder"), (".", "10 or more people")):
        with pytest.raises(facehull.UsageError, match=cause):
            facehull.calibrate(people_folder / folder, "buffalo_s")


def test_a_folder_that_describes_a_network_goes_before_the_name(models, tmp_path, monkeypatch, orl):
    monkeypatch.chdir(plugged_in(models, tmp_path / "buffalo_s").parent)
    assert facehull.detect(orl[0][0], descriptors=True, network="buffalo_s")[0].space.startswith("custom-")


@pytest.mark.parametrize("version", ["0.1.0", "0.2.0"])
def test_a_released_calibration_and_its_gallery_still_work(models, orl, tmp_path, version):
    (tmp_path / "network").mkdir()
    shutil.copy(models / SFACE.name, tmp_path / "network")
    (tmp_path / "network/network.toml").touch()
    copy_photos(tmp_path / "people", {f"p{person}/": orl[person][:3] for person in range(12)})
    program = (
        "import facehull; facehull.calibrate('people', 'network')\n"
        "with facehull.Gallery('g.db', network='network') as gallery: gallery.add_people('people'); print(0)"
    )
    run_released(version, program, tmp_path)
    done = run("identify", orl[3][5], orl[20][0], "--json", "--gallery", tmp_path / "g.db")
    assert names_in(done) == [["p3"], [None]]


@pytest.mark.parametrize(("network", "checksum"), [("sface", 3845599916), ("buffalo_s", 203219498)])
def test_stored_templates_rest_on_the_shipped_calibrations(network, checksum):
    """If one changes, a migration has to drop all that galleries have worked out with it."""
    population = fitted_population(network)
    assert (
        zlib.crc32(b"".join(each.tobytes() for each in (population.mean, *population.kinds.state().values())))
        == checksum
    )
