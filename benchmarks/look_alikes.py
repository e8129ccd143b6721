"""What the library learns from who is photographed with whom.

Of two look-alikes one is enrolled from every other photo, and the rest of both is indexed: once with each face in a
photo of its own, and once with two photos that show both. The pairs are those that `identify` confuses most.
"""

from collections import Counter
from dataclasses import replace

import numpy as np

from benchmarks.data import central, scans
from benchmarks.galleries import gallery_of, judge_of, scanned_as
from benchmarks.report import table
from benchmarks.review import photos_in
from benchmarks.search import main_face, path_of

PAIRS, SHARED_PHOTOS = 12, 2
_SHARES = (("right", "own"), ("wrong", "theirs"), ("identified", "theirs"))


def with_faces(folder):
    return {name: [scan for scan in found if scan.faces] for name, found in scans(folder).items()}


def enrolling(people, name):
    """With four adults, as in a family."""
    adults = {f"adult {adult}": found[:5] for adult, found in list(scans("wild83/gallery").items())[:4]}
    return gallery_of({name: people[name][::2]} | adults)


def most_confused(people):
    named = Counter()
    for name in (name for name in people if people[name][6:]):
        with enrolling(people, name) as gallery:
            judge = judge_of(gallery)
            for other in (other for other in people if other != name and people[other][4:]):
                named[name, other] = sum(map(bool, judge.who([central(scan).descriptors for scan in people[other]])))
    return [pair for pair, _ in named.most_common(PAIRS)]


def together(scan, *others):
    """One photo with the faces of these, from left to right."""
    faces = [central(each) for each in (scan, *others)]
    return replace(
        main_face(scan),
        faces=tuple(replace(face, box=(300 * place, 0, 300 * place + 200, 200)) for place, face in enumerate(faces)),
        size=(300 * len(faces), 200),
    )


def names_given(gallery, photos):
    """For each photo's path, its faces' names."""
    with scanned_as(found := {scan.source: scan for scan in photos}):
        return {file.source: [seen.name for seen in file.appearances] for file in gallery.group(list(found)).files}


def of_pair(people, name, other, shared, random):
    own, theirs = (random.permutation(len(each)) for each in (people[name][1::2], people[other]))
    own, theirs = [people[name][1::2][row] for row in own], [people[other][row] for row in theirs]
    both = [together(*pair) for pair in zip(own[:shared], theirs, strict=False)]
    with enrolling(people, name) as gallery:
        given = names_given(gallery, [*both, *map(main_face, own[shared:] + theirs[shared:])])
        identified = judge_of(gallery).who([central(scan).descriptors for scan in theirs[SHARED_PHOTOS:]])
    own, theirs = ([given[path_of(scan)] == [name] for scan in each[SHARED_PHOTOS:]] for each in (own, theirs))
    return Counter(
        own=len(own), right=sum(own), theirs=len(theirs), wrong=sum(theirs), identified=sum(map(bool, identified))
    )


def in_company(size):
    """What it costs where nobody is a look-alike: wild83's probes in photos of so many, with 20 people enrolled."""
    photos = [scan for scan in photos_in(["wild83/probe", "wild83/train"]) if scan.faces]
    photos = [photos[row] for row in np.random.default_rng(0).permutation(len(photos))]
    parties = [photos[start : start + size] for start in range(0, len(photos), size)]
    parties = [list({scan.source.split("/")[-2]: scan for scan in party}.values()) for party in parties]
    enrolled = {name: found[:5] for name, found in list(scans("wild83/gallery").items())[:20]}
    with gallery_of(enrolled) as gallery:
        given = names_given(gallery, [together(*party) for party in parties])
    pairs = [
        (scan.source.split("/")[-2], name)
        for party in parties
        for scan, name in zip(party, given[path_of(party[0])], strict=True)
    ]
    right = np.mean([name == truth for truth, name in pairs if truth in enrolled])
    return f"{100 * right:.1f}", f"{100 * np.mean([bool(name) for truth, name in pairs if truth not in enrolled]):.2f}"


def rows():
    people = with_faces("fgnet")
    pairs = most_confused(people)
    for shared in (0, SHARED_PHOTOS):
        total = Counter()
        for draw in range(5):
            for pair in pairs:
                total += of_pair(people, *pair, shared, np.random.default_rng(draw))
        shares = (f"{100 * total[part] / total[whole]:.1f}" for part, whole in _SHARES)
        yield f"FG-NET's look-alikes, in {shared} photos together", *shares
    for size in (1, 4):
        yield f"wild83, {size} to a photo", *in_company(size), ""


if __name__ == "__main__":
    table(["Library", "Known, named right", "The others named", "The others named by `identify`"], rows())
