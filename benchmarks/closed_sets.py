"""Verification on LFW, forced choice on ORL and wild-closed, rebuilding from crops, and grouping."""

from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.data import CLASSIC, DATA, NEURAL, central, loose_scans, scans
from benchmarks.fit.population import is_for_fitting
from benchmarks.galleries import gallery_of, judge_of, scanned_as
from benchmarks.open_set_cases import flat, wild_open
from benchmarks.report import percent, table
from facehull.core import neighbours
from facehull.library.recognition.identify import common_subject, name_file
from facehull.library.recognition.verify import Comparison
from facehull.matching.grouping import Linkage, group_directions
from facehull.media.sources import items_of
from facehull.research.metrics import fold_accuracy, share_by_people
from facehull.research.pairs import read_pairs
from facehull.vision.engine import load_engine


def verification():
    items, pairs = read_pairs(DATA / "lfw/pairs.txt", list(items_of(DATA / "lfw/images")))
    by_source = {scan.source: scan for _, scan in flat(scans("lfw/images"))}
    found = [by_source[Path(item.path).relative_to(DATA).as_posix()] for item in items]
    comparison = Comparison(load_engine(NEURAL).population)
    subjects = [
        next((face.descriptors for face in common_subject([scan], comparison.population)[0]), None) for scan in found
    ]
    verdicts = [
        None if subjects[a] is None or subjects[b] is None else comparison.verdict(subjects[a], subjects[b], 0.01)
        for a, b in zip(pairs.first, pairs.second, strict=True)
    ]
    scores, same = (
        np.array([-np.inf if each is None else each.score for each in verdicts]),
        np.array(list(map(bool, verdicts))),
    )
    unseen = np.array([not is_for_fitting(item.below[0]) for item in items])
    unseen = unseen[pairs.first] & unseen[pairs.second]
    yield "LFW, ten folds", percent(fold_accuracy(scores, pairs.same, pairs.folds), 2)
    yield (
        "LFW, pairs of people not used in fitting",
        percent(fold_accuracy(scores[unseen], pairs.same[unseen], pairs.folds[unseen]), 2),
    )
    yield "LFW, right at `verify`'s own threshold", percent(share_by_people(same == pairs.same, pairs.first), 2)
    yield "LFW, different people accepted", percent(share_by_people(same[~pairs.same], pairs.first[~pairs.same]), 2)
    yield "LFW, pairs with no clear face", f"{100 * np.mean(~np.isfinite(scores)):.2f}"
    for setup in (NEURAL, CLASSIC):
        population = load_engine(setup).population
        people, faces = zip(
            *((name, central(scan).descriptors) for name, scan in flat(scans("orl", setup)) if scan.faces),
            strict=True,
        )
        first, second = np.random.default_rng(0).integers(len(faces), size=(2, 6000))
        accepted = np.array(
            [Comparison(population).verdict(faces[a], faces[b], 0.01).same for a, b in zip(first, second, strict=True)]
        )
        people = np.array(people)
        for label, kind in (
            ("same person", (people[first] == people[second]) & (first != second)),
            ("different people", people[first] != people[second]),
        ):
            yield (
                f"ORL, {setup.engine}, {label} accepted",
                percent(share_by_people(accepted[kind], people[first][kind]), 2),
            )


def named_right(enrolled, probes, setup, rate=1, method="hull", rebuilt_for=None):
    with gallery_of(enrolled, engine=setup.engine, method=method) as gallery:
        if rebuilt_for:
            gallery.rebuild(engine=rebuilt_for)
        judge = judge_of(gallery, rate)
        probes = [(name, scan) for name, scan in probes if name in enrolled]
        hits = [name in [match.name for match in name_file(judge, [scan]).matches[:1]] for name, scan in probes]
    return percent(share_by_people(np.array(hits), np.array([name for name, _ in probes])))


def forced_choice():
    for setup in (CLASSIC, NEURAL):
        orl = scans("orl", setup)
        enrolled, probes = (
            {name: found[:5] for name, found in orl.items()},
            flat({name: found[5:] for name, found in orl.items()}),
        )
        yield f"ORL, {setup.engine}", named_right(enrolled, probes, setup)
        yield (
            f"wild-closed, {setup.engine}",
            named_right(scans("wild83/gallery", setup), flat(scans("wild83/probe", setup)), setup),
        )
    ((enrolled, probes),) = wild_open()
    yield "wild-open, a fresh neural gallery", named_right(enrolled, probes, NEURAL, 0.01)
    yield (
        "wild-open, classic rebuilt for neural",
        named_right(wild_open(setup=CLASSIC)[0][0], probes, CLASSIC, 0.01, rebuilt_for="neural"),
    )


def bcubed(groups, people):
    _, cell, shared = np.unique(groups * (people.max() + 1) + people, return_inverse=True, return_counts=True)
    precision, recall = ((shared[cell] / np.bincount(labels)[labels]).mean() for labels in (groups, people))
    return [f"{100 * value:.2f}" for value in (precision, recall, 2 * precision * recall / (precision + recall))]


def grouping():
    population, lfw = load_engine(NEURAL).population, flat(scans("lfw/images"))
    collections = {
        "LFW, central faces": lfw,
        "LFW, people not used in fitting": [(name, scan) for name, scan in lfw if not is_for_fitting(name)],
        "wild83": [each for part in ("train", "gallery", "probe") for each in flat(scans(f"wild83/{part}"))],
        "ORL": flat(scans("orl")),
        "FG-NET, all ages": flat(scans("fgnet")),
    }
    for title, photos in collections.items():
        names, faces = zip(*((name, central(scan).descriptors) for name, scan in photos if scan.faces), strict=True)
        directions = population.directions(np.array(faces))
        groups = group_directions(directions, Linkage.of(directions, len(directions), population))
        yield title, *bcubed(groups, np.unique(names, return_inverse=True)[1])


def library_grouping():
    """Through the store, as `index` groups: all at once, in ten parts, and with the search that large libraries use."""
    photos = [each for part in ("lfw/images", "wild83/train", "wild83/gallery") for each in flat(scans(part))]
    photos = [photos[row] for row in np.random.default_rng(0).permutation(len(photos)) if photos[row][1].faces]
    found = {
        str(DATA / scan.source): replace(scan, source=str(DATA / scan.source), faces=(central(scan),))
        for _, scan in photos
    }
    people, cell_size = np.unique([name for name, _ in photos], return_inverse=True)[1], len(photos) // 1250
    for title, parts, search in (
        ("at once", 1, {}),
        ("in ten runs", 10, {}),
        (
            "at once, visiting the share of cells that a million faces would",
            1,
            {"EXACT_UP_TO": 0, "CELL_SIZE": cell_size},
        ),
    ):
        with gallery_of({}) as gallery, scanned_as(found), patch.dict(vars(neighbours), search):
            for part in np.array_split(list(found), parts):
                gallery.index(part.tolist())
            groups = {
                file.source: file.appearances[0].group or 10**6 + file.appearances[0].id
                for file in gallery.group().files
            }
        yield f"LFW and wild83, indexed {title}", *bcubed(np.array([groups[source] for source in found]), people)


def unrelated_faces():
    """Through the store. Nearly every face in these is of another person, or of none."""
    for folder in ("fairface/test", "awkward/crowds", "awkward/not-people"):
        found = {str(DATA / scan.source): replace(scan, source=str(DATA / scan.source)) for scan in loose_scans(folder)}
        with gallery_of({}) as gallery, scanned_as(found):
            account = gallery.index(DATA / folder)
        grouped = sum(account.groups.values())
        yield folder, grouped + account.loose, len(account.groups), f"{100 * grouped / (grouped + account.loose):.1f}"


def relatives():
    """KinFaceW-I: `verify` on a parent and their child, and `identify` of the child with five parents enrolled."""
    found = loose_scans("kinface")
    pairs = [pair for pair in zip(found[::2], found[1::2], strict=True) if all(scan.faces for scan in pair)]
    comparison, families = Comparison(load_engine(NEURAL).population), np.arange(len(pairs))
    same = [comparison.verdict(*(central(scan).descriptors for scan in pair), 0.01).same for pair in pairs]
    yield "a parent and their child pass `verify`", percent(share_by_people(np.array(same), families))
    named = []
    for start in range(0, len(pairs), 5):
        with gallery_of({parent.source: [parent] for parent, _ in pairs[start : start + 5]}) as gallery:
            judge = judge_of(gallery)
            named += [
                name_file(judge, [child]).matches[0].name == parent.source for parent, child in pairs[start : start + 5]
            ]
    yield "a child who is not enrolled gets their parent's name", percent(share_by_people(np.array(named), families))


def main():
    table(["Verification", "%"], verification())
    table(["Grouping", "Precision", "Recall", "BCubed F"], [*grouping(), *library_grouping()])
    table(["Folder", "Faces", "Groups", "% of faces in groups"], unrelated_faces())
    table(["Relatives", "%"], relatives())
    table(["Named right", "%"], forced_choice())


if __name__ == "__main__":
    main()
