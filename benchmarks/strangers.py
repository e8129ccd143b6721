"""Known people named right, and strangers named, with default settings: the table in docs/accuracy.md.

Cached scans go through the gallery's real enrolment and naming. Pass --recipe to add the OpenCV recipe, and parts of
case names to run only those.
"""

import sys
from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks import open_set_cases as cases
from benchmarks.data import CLASSIC, NEURAL, central, fairface_groups, recipe_faces
from benchmarks.galleries import gallery_of, judge_of
from benchmarks.opencv_recipe import THRESHOLD
from benchmarks.report import percent, table
from facehull.library.recognition.identify import hear, name_faces
from facehull.library.recognition.verify import Comparison
from facehull.research.metrics import share_by_people
from facehull.vision.engine import load_engine

RATES = (0.01, 0.001, 0.05)
CASES = {
    "wild-open": cases.wild_open,
    **{
        f"wild-open, {people} x {photos} photos": partial(cases.wild_open, people, photos)
        for people in (1, 5, 40)
        for photos in (1, 5, 30)
        if (people, photos) != (40, 5)
    },
    "lfw-open": cases.lfw_open,
    "lfw-open, people not used in fitting": partial(cases.lfw_open, held_out=True),
    "shrunk to 28 px": partial(cases.shrunk, 28),
    "shrunk to 16 px": partial(cases.shrunk, 16),
    "mislabelled": cases.mislabelled,
    "ORL": cases.orl,
    "Pointing'04 frames": partial(cases.pointing, by_frame=True),
    "pose-open": partial(cases.pointing, by_frame=False),
    "profiles": cases.profiles,
    "profiles in the wild": cases.wild_profiles,
    "family": partial(cases.children, 4, 12),
    "playgroup": partial(cases.children, 15, 0),
}
WITHOUT_RECIPE = {
    "other source": cases.other_source,
    **{f"spoiled: {kind}": partial(cases.spoiled_person, kind) for kind in ("dark", "blurred", "masked", "cartoon")},
}
OTHERS = [
    (f"{name}: {setup.engine}, {method}", partial(case, setup=setup), setup, method)
    for setup in (NEURAL, CLASSIC)
    for method in ("hull", "ranking", "vote")
    for name, case in (("wild-open", cases.wild_open), ("ORL", cases.orl))
    if (setup, method) != (NEURAL, "hull")
]


def only_labelled_face(scan):
    """LFW's bystanders may be enrolled people, so only its central faces are judged."""
    return replace(scan, faces=(central(scan),)) if scan.source.startswith("lfw") and scan.faces else scan


def facehull_names(enrolled, probes, setup, method):
    """For each rate, the set of names given in each probe."""
    with gallery_of(enrolled, engine=setup.engine, method=method) as gallery:
        judges, names = {rate: judge_of(gallery, rate) for rate in RATES}, defaultdict(list)
        for _, scan in probes:
            heard = hear(judges[max(RATES)], only_labelled_face(scan).faces)
            for rate, judge in judges.items():
                names[rate].append({seen.name for seen in name_faces(judge, "", heard)} - {None})
        return names


def recipe_looks(enrolled, probes):
    """For each probe, each frame's nearest enrolled person and cosine."""
    faces = [
        (name, frame[0])
        for name, found in enrolled.items()
        for scan in found
        for frame in recipe_faces(scan.source)
        if frame
    ]
    descriptors = np.array([descriptor for _, descriptor in faces])
    cosines = ([descriptors @ frame[0] for frame in recipe_faces(scan.source) if frame] for _, scan in probes)
    return [[(faces[frame.argmax()][0], frame.max()) for frame in frames] for frames in cosines]


def recipe_shares(trials, looks, threshold):
    """Known people named right, and strangers named, by a majority of the frames."""
    hits = [[], []]
    for (enrolled, probes), found in zip(trials, looks, strict=True):
        for (person, _), frames in zip(probes, found, strict=True):
            votes = Counter(name if cosine >= threshold else None for name, cosine in frames).most_common(1)
            name = votes[0][0] if votes else None
            hits[person not in enrolled].append(name == person if person in enrolled else name is not None)
    return [100 * np.mean(each) for each in hits]


def recipe_columns(trials, strangers_named):
    """At its published threshold, and at the one, found afterwards, that names no more strangers than facehull does."""
    looks, thresholds = [recipe_looks(*trial) for trial in trials], np.arange(0.2, 0.9, 0.001)
    row = bisect_left(thresholds, True, key=lambda each: recipe_shares(trials, looks, each)[1] <= 100 * strangers_named)
    return "{:.1f} / {:.1f}".format(
        *recipe_shares(trials, looks, THRESHOLD)
    ), f"{recipe_shares(trials, looks, thresholds[row])[0]:.1f}"


def shares(trials, answers):
    """Known people named right, known people misnamed, and strangers named."""
    rows = [
        (person, person in enrolled, person in names, bool(names - {person}))
        for (enrolled, probes), given in zip(trials, answers, strict=True)
        for (person, _), names in zip(probes, given, strict=True)
    ]
    people, known, right, wrong = map(np.array, zip(*rows, strict=True))
    return [
        share_by_people(hits[among], people[among]) if among.any() else None
        for hits, among in ((right, known), (wrong, known), (wrong, ~known))
    ]


def row(name, case, setup, method):
    trials = case()
    answers = [facehull_names(*trial, setup, method) for trial in trials]
    right, misnamed, named = shares(trials, [each[0.01] for each in answers])
    other_rates = [percent(shares(trials, [each[rate] for each in answers])[2], 2) for rate in RATES[1:]]
    recipe = recipe_columns(trials, named.value) if "--recipe" in sys.argv and name in CASES else ("", "")
    return name, percent(right), percent(misnamed, 2), percent(named, 2), *other_rates, *recipe


def everyday_row(group):
    trials = cases.everyday(group)
    named = shares(trials, [facehull_names(*trial, NEURAL, "hull")[0.01] for trial in trials])[2]
    return (
        group,
        len(fairface_groups("test")[group]),
        percent(named, 2),
        percent(pairs_accepted(fairface_groups("test")[group]), 2),
    )


def pairs_accepted(found):
    """By `verify`, of up to 5,000 pairs of these photos, which show different people."""
    faces, comparison = (
        [central(scan).descriptors for scan in found if scan.faces],
        Comparison(load_engine(NEURAL).population),
    )
    pairs = np.random.default_rng(0).permutation(np.transpose(np.triu_indices(len(faces), 1)))[:5000]
    return share_by_people(np.array([comparison.verdict(faces[a], faces[b], 0.01).same for a, b in pairs]), pairs[:, 0])


def main():
    wanted = [word for word in sys.argv[1:] if word != "--recipe"] or [""]
    runs = [(name, case, NEURAL, "hull") for name, case in (CASES | WITHOUT_RECIPE).items()] + OTHERS
    header = [
        "Case",
        "Known, named right",
        "Known, misnamed",
        "Strangers named",
        "At rate 0.001",
        "At rate 0.05",
        "Recipe: right / strangers",
        "Recipe: right, at as few strangers",
    ]
    table(header, (row(*run) for run in runs if any(word in run[0] for word in wanted)))
    if any(word in "everyday" for word in wanted):
        table(
            ["Category", "Faces", "Strangers named", "Pairs that `verify` accepts"],
            map(everyday_row, fairface_groups("test")),
        )


if __name__ == "__main__":
    main()
