"""Fit the calibration that is shipped for each descriptor and network that is named, by default for all.

The mean and the spreads come from a third of LFW's people, and the studio shift from Yale B. A network's kinds, margins
and levels are fitted as `facehull calibrate` fits them, on those people and on `fairface/fit` without its labels.
"""

import sys
import zlib

import numpy as np

from benchmarks.data import CLASSIC, cached, central, key_of, loose_scans, people_in, scan_pictures, scans
from facehull.fitted import FOLDER
from facehull.library.calibrating import with_spoiled_copies
from facehull.matching.fitting.cohort import Cohort, fair_sample
from facehull.matching.fitting.population import fit_network, fit_plain
from facehull.networks import NETWORKS
from facehull.options import Setup
from facehull.scanning.scanner import Workers
from facehull.vision.engine import load_engine

SETUPS = {name: Setup("neural", name) for name, network in NETWORKS.items() if network.is_fitted}
SETUPS |= {"mlbp": CLASSIC, "lbp": Setup("classic", "lbp"), "pixels": Setup("classic", "pixels")}
LIT_FROM_THE_FRONT = ("A+000E+00", "A+005E+10", "A-005E-10", "A+010E+00")


def is_for_fitting(person):
    """The LFW people on whom constants are chosen. Reports give the rest as well."""
    return zlib.crc32(person.encode()) % 3 == 0


def is_studio_for_fitting(person):
    """The same for Yale B."""
    return int(person[-2:]) % 2 == 1


def network_cohort(setup):
    def describe():
        found = [[scan] for scan in loose_scans("fairface/fit", setup)]
        found += [own for name, own in scans("lfw/images", setup).items() if is_for_fitting(name)]
        faces = [(person, central(scan)) for person, own in enumerate(found) for scan in own if scan.faces]
        faces = [faces[row] for row in fair_sample(np.array([person for person, _ in faces]))]
        samples = [face.samples[0] for _, face in faces]
        cohort = Cohort.of_samples(samples, np.array([person for person, _ in faces]))
        return with_spoiled_copies(cohort, lambda row: samples[row].crop, load_engine(setup), Workers())

    return cached(key_of(setup, "cohort"), describe)


def labelled(name, files_by_person, setup):
    def describe():
        found = scan_pictures([(person, file) for person, files in files_by_person.items() for file in files], setup)
        found = [scan for scan in found if scan.faces]
        labels = np.unique([scan.source for scan in found], return_inverse=True)[1]
        return Cohort.of(np.array([central(scan).descriptors[0] for scan in found]), labels)

    return cached(key_of(setup, name), describe)


def plain_population(name):
    public = {person: own[:3] for person, own in people_in("lfw/images").items() if is_for_fitting(person) and own[1:]}
    # Only the networks are tested on Yale B. The shift is that of a source which no kind has been fitted to.
    studio = {
        person: [file for file in files if file.stem.endswith(LIT_FROM_THE_FRONT)]
        for person, files in people_in("yale-b").items()
        if name not in NETWORKS or is_studio_for_fitting(person)
    }
    return fit_plain(labelled("lfw-fitting", public, SETUPS[name]), labelled("yale-front", studio, SETUPS[name]))


def main():
    for name in sys.argv[1:] or SETUPS:
        population = plain_population(name)
        if name in NETWORKS:
            population = fit_network(population, network_cohort(SETUPS[name]))
        halved = {key: array.astype(np.float16) for key, array in population.state().items() if key == "kinds.axes"}
        np.savez_compressed(FOLDER / f"population_{name}.npz", **population.state() | halved)
        print(name, {key: round(float(value), 3) for key, value in population.state().items() if not value.ndim})


if __name__ == "__main__":
    main()
