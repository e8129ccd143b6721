"""The open-set protocols (see docs/accuracy.md), as lists of scans to enrol and to probe with.

A case is a list of trials, and a trial is (person -> scans to enrol, [(true person, scan)]).
"""

import re

import numpy as np

from benchmarks.data import (
    NEURAL,
    fairface_groups,
    is_in_profile,
    pointing_clips,
    pointing_frames,
    pointing_poses,
    scans,
    shrunk_scans,
    spoiled,
)
from benchmarks.fit.population import is_for_fitting, is_studio_for_fitting

CHOICES_OF_EIGHT, DRAWS = 20, 24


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


def shrunk(width, swapped=False):
    gallery, small = scans("wild83/gallery"), shrunk_scans("wild83/gallery", width, most=1)
    probes = flat(shrunk_scans("wild83/probe", width)) + flat(shrunk_scans("wild83/train", width))
    return [({name: small[name] + found[1:5] for name, found in gallery.items() if (name > "p40") == swapped}, probes)]


def shrunk_lfw():
    """The people not used in fitting. Those with six photos or more are enrolled from five, one of them shrunk."""
    people = {name: found for name, found in scans("lfw/images").items() if not is_for_fitting(name)}
    small = shrunk_scans("lfw/images", 28)
    enrolled = {name: small[name][:1] + found[1:5] for name, found in people.items() if len(found) > 5}
    return [(enrolled, flat({name: small[name][5 * (name in enrolled) :] for name in people}))]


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


def wild_profiles():
    """wild83's first 40 people from three frontal photos and a profile, if they have another. Only profiles probe."""
    poses = {}
    for name in scans("wild83/gallery"):
        found = [scan for part in ("gallery", "probe", "train") for scan in scans(f"wild83/{part}")[name] if scan.faces]
        turned = list(map(is_in_profile, found))
        poses[name] = [
            [scan for scan, each in zip(found, turned, strict=True) if each == side] for side in (False, True)
        ]
    enrolled = {name: front[:3] + side[:1] for name, (front, side) in poses.items() if name <= "p40" and side[1:]}
    return [(enrolled, flat({name: side[name in enrolled :] for name, (_, side) in poses.items()}))]


def adults(count, random):
    gallery = scans("wild83/gallery")
    return {f"adult {name}": gallery[name][:5] for name in random.permutation(list(gallery))[:count]}


def children(count, with_adults, wanted=lambda _: True):
    """Of FG-NET's photos taken at 12 or under, every other one is enrolled."""
    young = {
        name: [scan for scan in found if int(re.search(r"age(\d+)", scan.source)[1]) <= 12]
        for name, found in scans("fgnet").items()
        if wanted(name)
    }
    random, trials = np.random.default_rng(0), []
    for _ in range(DRAWS):
        known = random.permutation([name for name, found in young.items() if found[1:]])[:count].tolist()
        probes = flat({name: found[1::2] if name in known else found for name, found in young.items()})
        trials.append(({name: young[name][::2] for name in known} | adults(with_adults, random), probes))
    return trials


def everyday(group, count=4, with_adults=12):
    """Some of a FairFace group's faces among adults. The rest of the group are strangers, and nobody is known."""
    random, found, trials = np.random.default_rng(0), fairface_groups("test")[group], []
    for _ in range(DRAWS):
        chosen = set(random.permutation(len(found))[:count].tolist())
        probes = [(scan.source, scan) for row, scan in enumerate(found) if row not in chosen]
        trials.append(({f"one of {row}": [found[row]] for row in sorted(chosen)} | adults(with_adults, random), probes))
    return trials


def other_source():
    """Yale B's people who are in no fit, lit from within 25 degrees of the front."""

    def is_well_lit(scan):
        angles = re.search(r"A([+-]\d+)E([+-]\d+)", scan.source)
        return angles and max(abs(int(angle)) for angle in angles.groups()) <= 25

    people = {
        name: list(filter(is_well_lit, found))
        for name, found in scans("yale-b").items()
        if not is_studio_for_fitting(name)
    }
    random = np.random.default_rng(0)
    return [
        ({name: own[::3]} | adults(4, random), flat(people | {name: own[1::3] + own[2::3]}))
        for name, own in people.items()
    ]


def spoiled_person(kind):
    """One person from five spoiled photos, beside four from good ones. All probes are spoiled in that way."""
    gallery, probe = scans("wild83/gallery"), scans("wild83/probe")
    names, photos = (
        list(gallery),
        [scan for part, most in ((gallery, 5), (probe, 8)) for found in part.values() for scan in found[:most]],
    )
    copies = spoiled("wild83", photos, kind)
    enrolled, probes = (
        np.reshape(part, (len(names), -1)).tolist() for part in (copies[: 5 * len(names)], copies[5 * len(names) :])
    )
    strangers = flat(dict(zip(names[45:], probes[45:], strict=True)))
    return [
        (
            {name: enrolled[row]} | {other: gallery[other][:5] for other in names[row + 1 : row + 5]},
            flat({name: probes[row]}) + strangers,
        )
        for row, name in enumerate(names[:40])
    ]
