"""Fit each descriptor's population: the mean and spread on a third of LFW's people, the studio shift on Yale B."""

import sys
import zlib
from dataclasses import replace

import numpy as np

from benchmarks.data import CLASSIC, NEURAL, cached, central, key_of, people_in, scan_pictures
from facehull.fitted import FOLDER
from facehull.matching.population_fit import fit_population
from facehull.options import Setup

SETUPS = {"sface": NEURAL, "mlbp": CLASSIC, "lbp": Setup("classic", "lbp"), "pixels": Setup("classic", "pixels")}


def is_for_fitting(person):
    """The LFW people on whom constants are chosen. Reports give the rest as well."""
    return zlib.crc32(person.encode()) % 3 == 0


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
        population = fit_population(*labelled("lfw-fitting", public, SETUPS[name]))
        descriptors, labels = labelled("yale-front", studio, SETUPS[name])
        directions = population.directions(descriptors)
        alike = np.median((directions @ directions.T)[labels[:, None] != labels])
        population = replace(
            population, studio_shift=max(1.0, (alike - population.pair_location) / population.pair_spread)
        )
        np.savez_compressed(FOLDER / f"population_{name}.npz", **population.state())
        print(name, {key: round(float(value), 3) for key, value in population.state().items() if not value.ndim})


if __name__ == "__main__":
    main()
