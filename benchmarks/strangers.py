"""Known people named right, and strangers named, with default settings: the table in docs/accuracy.md.

Cached scans go through the gallery's real enrolment and naming, with the network that NETWORK names. Pass --recipe or
--insightface to set that peer beside it, and parts of case names to run only those.
"""

import sys
from collections import defaultdict
from dataclasses import replace
from functools import cache, partial
from itertools import chain

import numpy as np

from benchmarks import open_set_cases as cases
from benchmarks.data import CLASSIC, NETWORK, NEURAL, central, fairface_groups
from benchmarks.galleries import gallery_of, judge_of
from benchmarks.peers import PEERS, USUAL_THRESHOLDS, main_faces
from benchmarks.report import percent, table
from facehull.core.samples import unit_rows
from facehull.library.recognition.identify import hear, name_faces
from facehull.library.recognition.verify import Comparison
from facehull.research.metrics import share_by_people, threshold_for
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
    "shrunk to 28 px, the other 43 enrolled": partial(cases.shrunk, 28, swapped=True),
    "shrunk to 28 px, LFW": cases.shrunk_lfw,
    "mislabelled": cases.mislabelled,
    "ORL": cases.orl,
    "Pointing'04 frames": partial(cases.pointing, by_frame=True),
    "pose-open": partial(cases.pointing, by_frame=False),
    "profiles": cases.profiles,
    "profiles in the wild": cases.wild_profiles,
    "family": partial(cases.children, 4, 12),
    "playgroup": partial(cases.children, 15, 0),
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
    with gallery_of(enrolled, engine=setup.engine, descriptor=setup.descriptor, method=method) as gallery:
        judges, names = {rate: judge_of(gallery, rate) for rate in RATES}, defaultdict(list)
        for _, scan in probes:
            heard = hear(judges[max(RATES)], only_labelled_face(scan).faces)
            for rate, judge in judges.items():
                names[rate].append({seen.name for seen in name_faces(judge, "", heard)} - {None})
        return names


def peer_answers(peer, enrolled, probes):
    """Each probe's best person and cosine, by the nearest enrolled photo and by the mean. A clip goes by its median."""
    asked = main_faces(peer, [scan.source for _, scan in probes])
    theirs = {name: main_faces(peer, [scan.source for scan in found]) for name, found in enrolled.items()}
    theirs = {name: np.array(list(chain(*frames))) for name, frames in theirs.items() if any(frames)}
    names, ways = list(theirs), []
    for known in (list(theirs.values()), [unit_rows(each.mean(0, keepdims=True)) for each in theirs.values()]):
        everyone, starts = np.vstack(known), np.cumsum([0, *map(len, known[:-1])])
        cosines = (np.maximum.reduceat(frames @ everyone.T, starts, 1) if frames else [[-1]] for frames in asked)
        ways.append([(names[row.argmax()], row.max()) for row in (np.median(each, axis=0) for each in cosines)])
    return ways


def peer_shares(peer, trials, strangers_named):
    """Right and strangers named at its usual threshold. Then right, in each way of comparing, at the threshold, found
    afterwards, that names no more strangers than facehull does."""
    truth = np.array([person for _, probes in trials for person, _ in probes])
    known = np.array([person in enrolled for enrolled, probes in trials for person, _ in probes])
    figures = []
    for answers in zip(*(peer_answers(peer, *trial) for trial in trials), strict=True):
        names, scores = map(np.array, zip(*chain(*answers), strict=True))
        usual, lowest = scores >= USUAL_THRESHOLDS[peer], threshold_for(scores[~known], strangers_named + 1e-9)
        right = [(named & (names == truth))[known].mean() for named in (usual, scores > lowest)]
        figures.append((right[0], usual[~known].mean(), right[1]))
    return *figures[0][:2], *(each[2] for each in figures)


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


@cache
def measured(case, setup, method):
    """The `shares` at each rate."""
    trials = case()
    answers = [facehull_names(*trial, setup, method) for trial in trials]
    return [shares(trials, [each[rate] for each in answers]) for rate in RATES]


def row(name, case, setup, method):
    (right, misnamed, named), *at_other_rates = measured(case, setup, method)
    return (
        name,
        percent(right),
        percent(misnamed, 2),
        *(percent(each[2], 2) for each in ((0, 0, named), *at_other_rates)),
    )


def peer_rows(peer, wanted):
    misses = []
    for name in wanted:
        right, _, named = (each.value for each in measured(CASES[name], NEURAL, "hull")[0])
        usually_right, usually_named, *as_careful = peer_shares(peer, CASES[name](), named)
        misses.append(1 - np.array([right, *as_careful]))
        both = (
            f"{100 * one:.1f} / {100 * other:.1f}" for one, other in ((right, named), (usually_right, usually_named))
        )
        yield name, *both, *(f"{100 * each:.1f}" for each in as_careful)
    ours, *theirs = np.transpose(misses)
    yield (
        "Known people missed, on average",
        f"{100 * ours.mean():.1f}",
        "",
        *(f"{100 * each.mean():.1f}" for each in theirs),
    )
    ratios = (np.mean(ours[each > 0] / each[each > 0]) for each in theirs)
    yield "facehull's misses over the peer's, on average", "", "", *(f"{each:.2f}" for each in ratios)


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
    wanted = [word for word in sys.argv[1:] if not word.startswith("--")] or [""]
    names = [name for name in CASES if any(word in name for word in wanted)]
    runs = [(name, CASES[name], NEURAL, "hull") for name in names]
    runs += [run for run in OTHERS if any(word in run[0] for word in wanted)]
    header = ["Case", "Known, named right", "Known, misnamed", "Strangers named", "At rate 0.001", "At rate 0.05"]
    table(header, (row(*run) for run in runs))
    for peer in (peer for peer in PEERS if f"--{peer}" in sys.argv):
        header = [
            "Case",
            f"{NETWORK}: right / strangers",
            f"{peer}, as usual",
            "As few, by the nearest photo",
            "By the mean",
        ]
        table(header, peer_rows(peer, names))
    if any(word in "everyday" for word in wanted):
        table(
            ["Category", "Faces", "Strangers named", "Pairs that `verify` accepts"],
            map(everyday_row, fairface_groups("test")),
        )


if __name__ == "__main__":
    main()
