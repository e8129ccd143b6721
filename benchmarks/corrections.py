"""What each correction earns for NETWORK: the known people who are named right when it is left out.

Each time, the headroom is set afresh, to the least at which every case keeps the stranger rate.
"""

from contextlib import nullcontext
from dataclasses import replace
from unittest.mock import patch

import numpy as np

from benchmarks import open_set_cases as cases
from benchmarks.data import NETWORK, central
from benchmarks.report import table
from benchmarks.strangers import CASES
from facehull.core import kinds
from facehull.matching import own_thresholds, roster, strangers
from facehull.matching.fitting.margins import try_gallery
from facehull.options import STRANGER_RATE
from facehull.research.metrics import threshold_for
from facehull.vision.population import fitted_population

PASSED_OVER = ("mislabelled", "pose-open", "Pointing'04 frames", "profiles in the wild", "lfw-open")
"""These need enrolment or tracking, have too few strangers to show a rate, or have people of the fit."""
CONSTANTS = {
    "short local means left in": (kinds, "SLIGHT_MEAN", 1e-6),
    "the nearest exemplar": (roster, "NEAREST_SHARE", 0),
    "a close match with one exemplar": (roster, "RARE_LOOK", np.inf),
    "more for close neighbours": (own_thresholds, "NEIGHBOUR_SHARE", 0),
    "more for one setting": (own_thresholds, "ONE_SETTING", 0),
    "the gallery's own spread": (strangers, "TRUST_IN_SPREAD", 0),
    "the least location": (strangers, "LOWEST", -9),
    "more for many faces": (strangers, "FOR_MANY_FACES", 0),
}
FITTED = {
    "local axes": "axes",
    "caution for a kind": "kind_excess",
    "caution for a flaw": "flaw_excess",
}


def as_arrays(enrolled, probes):
    def descriptors(found):
        return np.array([central(scan).descriptors[0] for scan in found if scan.faces])

    known = {name: descriptors(found) for name, found in enrolled.items() if any(scan.faces for scan in found)}
    places = {name: place for place, name in enumerate(known)}
    truth = np.array([places.get(person, -1) for person, scan in probes if scan.faces])
    return list(known.values()), descriptors(scan for _, scan in probes), truth


def outcome(trials, population):
    """How far over the threshold the strangers are, and the known people's own names."""
    over_strangers, over_known = [], []
    for enrolled, probes, truth in trials:
        best, over = try_gallery(list(map(population.directions, enrolled)), population.directions(probes), population)
        over_strangers.append(over[truth < 0])
        over_known.append(np.where(best == truth, over, -np.inf)[truth >= 0])
    return np.concatenate(over_strangers), np.concatenate(over_known)


def row(name, population, trials, change=None):
    with patch.object(*change) if change else nullcontext():
        outcomes = {case: outcome(each, population) for case, each in trials.items()}
    needed = {case: threshold_for(each[0], STRANGER_RATE) for case, each in outcomes.items()}
    worst = max(needed, key=needed.get)
    right = np.mean([np.mean(known > needed[worst]) for _, known in outcomes.values() if len(known)])
    return name, f"{100 * right:.1f}", f"{population.headroom + needed[worst]:.2f}", worst


def rows():
    wanted = {name: case() for name, case in CASES.items() if name not in PASSED_OVER}
    wanted |= {group: cases.everyday(group) for group in ("aged 0-2", "East Asian, female")}
    wanted["40 alike"] = cases.everyday("Indian, female", 40, 0)
    trials = {name: [as_arrays(*trial) for trial in each] for name, each in wanted.items()}
    whole = fitted_population(NETWORK)
    yield row("nothing", whole, trials)
    with patch.object(kinds, "SLIGHT_MEAN", 1e6):
        yield row("local means", whole, trials)
    for name, field in FITTED.items():
        yield row(name, replace(whole, kinds=replace(whole.kinds, **{field: 0 * getattr(whole.kinds, field)})), trials)
    yield row("the allowance", replace(whole, allowance=0), trials)
    for name, change in CONSTANTS.items():
        yield row(name, whole, trials, change)


if __name__ == "__main__":
    table(["Left out", "Known, named right", "Headroom needed", "By"], rows())
