"""What wrong labels cost, and whether `check` finds them.

A third of the faces are named one by one, in a random order. One label in fifty is a slip: it gives the name to a face
of anyone else. Pass `fit` for the LFW people on whom the constants were chosen.
"""

import shutil
import sys
from collections import Counter

import numpy as np

from benchmarks.data import scans
from benchmarks.fit.population import is_for_fitting
from benchmarks.report import table
from benchmarks.review import photos_in, truth_of
from benchmarks.search import library_of
from facehull import Gallery

SLIPS = 1 / 50
SETS = {"wild83": (("wild83/train", "wild83/gallery", "wild83/probe"), 2), "fgnet": (("fgnet",), 20)}
"""Folders, and how many draws give enough slips."""
WAYS = {"everyone is named": {}, "half the people": {"people": 0.5}, "everyone, a group first": {"by_groups": True}}


def label_with_slips(gallery, random, *, people=1.0, by_groups=False, slips=SLIPS):
    """Gives who was named, the faces that were labelled, and the slips among them."""
    grouping, labelled, slipped = gallery.group(), set(), set()
    truth = {seen.id: truth_of(seen) for file in grouping.files for seen in file.appearances}
    everyone = sorted({*truth.values()})
    named = set(random.permutation(everyone)[: round(people * len(everyone))].tolist())
    waiting = set(named)
    for group in grouping.groups if by_groups else ():
        if (name := Counter(map(truth_of, group.appearances)).most_common(1)[0][0]) in waiting:
            labelled |= {*gallery.name(name, groups=group.number).faces}
            waiting.remove(name)
    free = [face for face in random.permutation(list(truth)).tolist() if face not in labelled]
    chosen = [face for face in free if truth[face] in named and random.random() < 1 / 3]
    spare = sorted({*free} - {*chosen})
    for face, chance in zip(chosen, random.random(len(chosen)), strict=True):
        name = truth[face]
        if chance < slips:
            slipped.add(face := int(random.choice([each for each in spare if truth[each] != name])))
            spare.remove(face)
        gallery.name(name, faces=face)
        labelled.add(face)
    return named, labelled, slipped


def outcome(gallery, named, labelled, slipped):
    others = [seen for file in gallery.group().files for seen in file.appearances if seen.id not in labelled]
    listed = {seen.id for seen, _ in gallery.check().faces}
    return Counter(
        others=len(others),
        wrong=sum(seen.name not in (None, truth_of(seen)) for seen in others),
        known=sum(truth_of(seen) in named for seen in others),
        right=sum(seen.name == truth_of(seen) for seen in others),
        slips=len(slipped),
        found=len(slipped & listed),
        sound=len(labelled - slipped),
        alarms=len(listed - slipped),
    )


def measure(library, draws, **how):
    total = Counter()
    for draw in range(draws):
        with Gallery(shutil.copy(library.path, library.path.with_name("labelled.db"))) as gallery:
            total += outcome(gallery, *label_with_slips(gallery, np.random.default_rng(draw), **how))
    return total


def rows(sets):
    for name, (photos, draws) in sets.items():
        with library_of(photos) as library:
            for title, how in WAYS.items():
                total, clean = measure(library, draws, **how), measure(library, draws, **how, slips=0)
                yield (
                    f"{name}: {title}",
                    *(f"{100 * each['wrong'] / each['others']:.2f}" for each in (total, clean)),
                    f"{100 * total['right'] / total['known']:.1f}",
                    f"{total['found']} of {total['slips']}",
                    f"{100 * total['alarms'] / total['sound']:.1f}",
                )


def main():
    if "fit" in sys.argv:
        lfw = scans("lfw/images")
        sets = {"LFW": ([scan for name in filter(is_for_fitting, lfw) if lfw[name][5:] for scan in lfw[name]], 8)}
    else:
        sets = {name: (photos_in(folders), draws) for name, (folders, draws) in SETS.items()}
        sets = {name: sets[name] for name in sys.argv[1:] or sets}
    header = [
        "Labels",
        "Others named wrongly",
        "Without slips",
        "Known, named right",
        "Slips listed",
        "Right labels listed",
    ]
    table(header, rows(sets))


if __name__ == "__main__":
    main()
