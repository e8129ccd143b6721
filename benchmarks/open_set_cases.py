"""The open-set protocols (see docs/accuracy.md), as lists of scans to enrol and to probe with.

A case is a list of trials, and a trial is (person -> scans to enrol, [(true person, scan)]).
"""

import numpy as np

from benchmarks.data import NEURAL, pointing_clips, pointing_frames, pointing_poses, scans, shrunk_scans
from benchmarks.fit.population import is_for_fitting

CHOICES_OF_EIGHT = 20


def flat(by_person):
    return [(person, scan) for person, found in by_person.items() for scan in found]


def wild_probes(setup=NEURAL):
    return flat(scans("wild83/probe", setup)) + flat(scans("wild83/train", setup))


def wild_open(people=40, photos=5, setup=NEURAL):
    """Galleries of fewer than 40 people are drawn eight times, from p01 to p40; the strangers are always p41 to p83."""
    gallery, probes = scans("wild83/gallery", setup), wild_probes(setup)
    names = list(gallery)
    draws = [names[start : start + people] for start in range(0, 40, max(people, 5))]
    return [
        (
            {name: gallery[name][:photos] for name in known},
            [probe for probe in probes if probe[0] in known or probe[0] > "p40"],
        )
        for known in draws
    ]


def shrunk(width):
    ((enrolled, _),) = wild_open()
    small = shrunk_scans("wild83/gallery", width, most=1)
    probes = flat(shrunk_scans("wild83/probe", width)) + flat(shrunk_scans("wild83/train", width))
    return [({name: small[name] + found[1:] for name, found in enrolled.items()}, probes)]


def mislabelled():
    ((enrolled, probes),) = wild_open()
    strangers = list(scans("wild83/gallery").values())[40:]
    return [
        (
            {name: [*found[:4], other[0]] for (name, found), other in zip(enrolled.items(), strangers, strict=False)},
            probes,
        )
    ]


def lfw_open(held_out=False):
    people = {name: found for name, found in scans("lfw/images").items() if not (held_out and is_for_fitting(name))}
    enrolled = {name: found[:3] for name, found in people.items() if len(found) >= 4}
    return [(enrolled, flat({name: found[3:] if name in enrolled else found for name, found in people.items()}))]


def orl(setup=NEURAL):
    """Half the people are enrolled from five photos each, in four draws."""
    people, random = scans("orl", setup), np.random.default_rng(0)
    draws = [set(random.permutation(list(people))[:20].tolist()) for _ in range(4)]
    return [
        (
            {name: people[name][:5] for name in sorted(known)},
            flat({name: found[5 * (name in known) :] for name, found in people.items()}),
        )
        for known in draws
    ]


def choices_of_eight(names):
    random = np.random.default_rng(0)
    return [names[:8], *(sorted(random.permutation(names)[:8].tolist()) for _ in range(CHOICES_OF_EIGHT - 1))]


def pointing(by_frame):
    """Eight people enrolled from one sitting's clips, and probed with the other sitting's frames or clips."""
    trials = []
    for number, known in enumerate(choices_of_eight(list(pointing_clips(1, enrolling=True)))):
        first, second = (2, 1) if number % 2 else (1, 2)
        probes = pointing_frames(second) if by_frame else pointing_clips(second)
        trials.append(({name: pointing_clips(first, enrolling=True)[name] for name in known}, flat(probes)))
    return trials


def profiles():
    """Three frontal photos and one profile are enrolled. The probes are the other sitting's profiles, on both sides."""
    poses, trials = pointing_poses(), []
    for number, known in enumerate(choices_of_eight(list(pointing_frames(1)))):
        enrolled_poses = ((0, 0), (0, 15), (0, -15), (0, 90 if number % 2 else -90))
        enrolled = {
            name: [pointing_frames(1)[name][poses[name, 1].index(pose)] for pose in enrolled_poses] for name in known
        }
        probes = [
            (name, scan)
            for name, found in pointing_frames(2).items()
            for (tilt, pan), scan in zip(poses[name, 2], found, strict=True)
            if abs(pan) >= 75 and abs(tilt) <= 30
        ]
        trials.append((enrolled, probes))
    return trials
