"""Known people named right, and strangers named, with default settings: the table in docs/accuracy.md.

Cached scans go through the gallery's real enrolment and naming. Pass --recipe to add the OpenCV recipe, and parts of
case names to run only those.
"""

import sys
from collections import Counter, defaultdict
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks import open_set_cases as cases
from benchmarks.data import CLASSIC, NEURAL, central, recipe_faces
from benchmarks.galleries import gallery_of, namer_of
from benchmarks.opencv_recipe import nearest
from benchmarks.report import percent, table
from facehull.research.metrics import share_by_people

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
        namers, names = {rate: namer_of(gallery, rate) for rate in RATES}, defaultdict(list)
        for _, scan in probes:
            faces = only_labelled_face(scan).faces
            decisions = [namers[max(RATES)].decide(face.descriptors) for face in faces]
            for rate, namer in namers.items():
                names[rate].append({match.name for match in namer.matches("", faces, decisions)} - {None})
        return names


def recipe_names(enrolled, probes):
    faces = [
        (name, frame[0])
        for name, found in enrolled.items()
        for scan in found
        for frame in recipe_faces(scan.source)
        if frame
    ]
    names, descriptors = [name for name, _ in faces], np.array([descriptor for _, descriptor in faces])
    answers = []
    for _, scan in probes:
        votes = Counter(nearest(frame[0], descriptors, names) for frame in recipe_faces(scan.source) if frame)
        answers.append({name for name, _ in votes.most_common(1)} - {None})
    return answers


def shares(trials, answers):
    """Known people named right, known people misnamed, and strangers named."""
    rows = [
        (person, person in enrolled, person in names, bool(names - {person}))
        for (enrolled, probes), given in zip(trials, answers, strict=True)
        for (person, _), names in zip(probes, given, strict=True)
    ]
    people, known, right, wrong = map(np.array, zip(*rows, strict=True))
    return [
        share_by_people(hits[among], people[among]) for hits, among in ((right, known), (wrong, known), (wrong, ~known))
    ]


def row(name, case, setup, method):
    trials = case()
    answers = [facehull_names(*trial, setup, method) for trial in trials]
    right, misnamed, named = shares(trials, [each[0.01] for each in answers])
    other_rates = [percent(shares(trials, [each[rate] for each in answers])[2], 2) for rate in RATES[1:]]
    recipe = ""
    if "--recipe" in sys.argv and name in CASES:
        theirs = shares(trials, [recipe_names(*trial) for trial in trials])
        recipe = f"{100 * theirs[0].value:.1f} / {100 * theirs[2].value:.1f}"
    return name, percent(right), percent(misnamed, 2), percent(named, 2), *other_rates, recipe


def main():
    wanted = [word for word in sys.argv[1:] if word != "--recipe"] or [""]
    runs = [(name, case, NEURAL, "hull") for name, case in CASES.items()] + OTHERS
    header = [
        "Case",
        "Known, named right",
        "Known, misnamed",
        "Strangers named",
        "At rate 0.001",
        "At rate 0.05",
        "OpenCV recipe: right / strangers",
    ]
    table(header, (row(*run) for run in runs if any(word in run[0] for word in wanted)))


if __name__ == "__main__":
    main()
