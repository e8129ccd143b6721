"""Fit each descriptor's population: the mean and spread on a third of LFW's people, the studio shift on Yale B.

SFace's kinds are fitted on those people, on `fairface/fit` without its labels, and on spoiled copies of the latter.
"""

import sys
import zlib
from dataclasses import replace

import numpy as np

from benchmarks.data import CLASSIC, NEURAL, cached, central, key_of, loose_scans, people_in, scan_pictures, scans
from facehull.fitted import FOLDER
from facehull.matching.population_fit import fit_population, with_kinds
from facehull.options import Setup
from facehull.research.calibration import spoiled_copies
from facehull.scanning.scanner import Workers
from facehull.vision.engine import load_engine

SETUPS = {"sface": NEURAL, "mlbp": CLASSIC, "lbp": Setup("classic", "lbp"), "pixels": Setup("classic", "pixels")}
WEAKEST_SHARE = 0.02


def is_for_fitting(person):
    """The LFW people on whom constants are chosen. Reports give the rest as well."""
    return zlib.crc32(person.encode()) % 3 == 0


def is_studio_for_fitting(person):
    """The same for Yale B."""
    return int(person[-2:]) % 2 == 1


def sface_with_kinds(population, measured_on):
    varied = [central(scan) for scan in loose_scans("fairface/fit") if scan.faces]
    people = np.arange(len(varied)) + 10**6
    crops = [face.samples[0].crop for face in varied]
    spoiled = cached("spoiled-fairface-fit", lambda: spoiled_copies(crops, people, load_engine(NEURAL), Workers()))
    for number, (name, found) in enumerate(scans("lfw/images").items()):
        varied += (own := [central(scan) for scan in found[:3] if is_for_fitting(name)])
        people = np.append(people, [number] * len(own))
    descriptors = np.array([face.samples[0].descriptor for face in varied])
    least = np.quantile([face.samples[0].strength for face in varied], WEAKEST_SHARE)
    return replace(with_kinds(population, measured_on, (descriptors, people), spoiled), least_strength=least)


def labelled(name, files_by_person, setup):
    def describe():
        found = scan_pictures([(person, file) for person, files in files_by_person.items() for file in files], setup)
        found = [scan for scan in found if scan.faces]
        labels = np.unique([scan.source for scan in found], return_inverse=True)[1]
        return np.array([central(scan).descriptors[0] for scan in found]), labels

    return cached(key_of(setup, name), describe)


def main():
    public = {
        person: files[:3]
        for person, files in people_in("lfw/images").items()
        if is_for_fitting(person) and len(files) > 1
    }
    lit_from_the_front = ("A+000E+00", "A+005E+10", "A-005E-10", "A+010E+00")
    studio = {
        person: [f for f in files if f.stem.endswith(lit_from_the_front)]
        for person, files in people_in("yale-b").items()
    }
    for name in sys.argv[1:] or SETUPS:
        measured_on = labelled("lfw-fitting", public, SETUPS[name])
        population = fit_population(*measured_on)
        # Only SFace is tested on Yale B. The shift is that of a source which no kind has been fitted to.
        sitters = {
            person: files for person, files in studio.items() if name != "sface" or is_studio_for_fitting(person)
        }
        descriptors, labels = labelled("yale-front", sitters, SETUPS[name])
        rows = population.centred(descriptors)
        shift = (
            np.median((rows @ rows.T)[labels[:, None] != labels]) - population.pair_location
        ) / population.pair_spread
        population = replace(population, studio_shift=max(1.0, shift))
        if name == "sface":
            population = sface_with_kinds(population, measured_on)
        np.savez_compressed(FOLDER / f"population_{name}.npz", **population.state())
        print(name, {key: round(float(value), 3) for key, value in population.state().items() if not value.ndim})


if __name__ == "__main__":
    main()
