"""NETWORK as a network that facehull has never seen, calibrated by `rebuild` on nothing but a library's own faces.

Each library is indexed with the default network. The strangers are other people of the kinds that it holds.
"""

import shutil
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from benchmarks import open_set_cases as cases
from benchmarks.data import NETWORK, loose_scans, scans
from benchmarks.fit.population import is_for_fitting
from benchmarks.galleries import gallery_of, scanned_as
from benchmarks.report import percent, table
from benchmarks.search import main_face, path_of
from benchmarks.strangers import facehull_names, shares
from facehull.networks import DEFAULT_NETWORK, DESCRIPTION_FILE, NETWORKS
from facehull.options import Setup
from facehull.vision import calibration_file
from facehull.vision.model_files import locate

DEFAULT = Setup("neural", DEFAULT_NETWORK)


def photos_of(folder, wanted=lambda _: True):
    return [scan for person, found in scans(folder, DEFAULT).items() if wanted(person) for scan in found]


def is_in_library(child):
    return int(child[1:]) % 4 == 1


def other_children(count, with_adults):
    return cases.children(count, with_adults, lambda child: not is_in_library(child))


def libraries():
    everyday = loose_scans("fairface/fit", DEFAULT)
    yield (
        "everyday faces, and LFW's",
        [*everyday[:: len(everyday) // 2300][:2400], *photos_of("lfw/images", is_for_fitting)],
        {
            "lfw-open": cases.lfw_open(held_out=True),
            **{group: cases.everyday(group) for group in ("aged 0-2", "aged 3-9", "East Asian, female")},
        },
    )
    adults = [photos_of(f"wild83/{part}", lambda name: name <= "p40") for part in ("gallery", "probe", "train")]
    others = {name: found for name, found in scans("wild83/gallery").items() if name > "p40"}
    known = {name: found[:5] for name, found in list(others.items())[:20]}
    probes = [probe for probe in cases.wild_probes() if probe[0] in others]
    yield (
        "a few people, often",
        [*(scan for part in adults for scan in part), *photos_of("fgnet", is_in_library), *everyday[::7]],
        {"20 adults": [(known, probes)], "family": other_children(4, 12), "playgroup": other_children(10, 0)},
    )


def calibrated_by_rebuild(photos, folder):
    network = NETWORKS[NETWORK]
    shutil.copy(locate(network.file, None), folder)
    (folder / DESCRIPTION_FILE).write_text(f"mean = {network.mean}\nscale = {network.scale}")
    found = {path_of(scan): main_face(scan) for scan in photos}
    with gallery_of({}, descriptor=DEFAULT_NETWORK) as gallery:
        with scanned_as(found):
            gallery.index(list(found))
        start = time.perf_counter()
        gallery.rebuild(network=folder)
    return calibration_file.load_calibration(Setup(network=folder)).population, time.perf_counter() - start


def rows():
    for library, photos, trials_by_case in libraries():
        with tempfile.TemporaryDirectory() as folder:
            population, seconds = calibrated_by_rebuild(photos, Path(folder))
        with patch.object(calibration_file, "fitted_population", return_value=population):
            for case, trials in trials_by_case.items():
                answers = [facehull_names(*trial, Setup("neural", NETWORK), "hull")[0.01] for trial in trials]
                right, _, named = shares(trials, answers)
                about = f"{library}: {len(photos):,} photos, {seconds:.0f} s"
                yield about, case, percent(right) if right else "", percent(named, 2)


if __name__ == "__main__":
    table(["Library, and the time to rebuild it", "Case", "Known, named right", "Strangers named"], rows())
