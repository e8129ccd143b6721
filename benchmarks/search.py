"""Searching by a face, and suggestions: FG-NET's people at every age, in a library with FairFace's 3,000 strangers."""

import re
from contextlib import contextmanager
from dataclasses import replace
from unittest.mock import patch

import numpy as np

from benchmarks.data import DATA, central, loose_scans, scans
from benchmarks.galleries import gallery_of, scanned_as
from benchmarks.open_set_cases import flat
from benchmarks.report import percent, table
from facehull.library.intake import open_file
from facehull.library.queries import by_face
from facehull.research.metrics import share_by_people


def path_of(scan):
    return str(DATA / scan.source)


def main_face(scan):
    return replace(scan, source=path_of(scan), faces=(central(scan),) if scan.faces else ())


@contextmanager
def library_of(photos):
    found = {path_of(scan): main_face(scan) for scan in photos}
    with gallery_of({}) as gallery:
        with scanned_as(found):
            gallery.index(list(found))
        yield gallery


def like(gallery, scan, **options):
    with patch.object(open_file, "scan_files", lambda *_: [main_face(scan)]):
        return {file.source for file in gallery.find_like(path_of(scan), each_copy=True, **options)}


def share(hits_by_person):
    people = np.repeat(np.arange(len(hits_by_person)), list(map(len, hits_by_person)))
    return percent(share_by_people(np.concatenate(hits_by_person).astype(bool), people))


def found_of(gallery, people, ranked):
    """`people` are a photo to search by, and the others that should be found."""
    answers = [like(gallery, probe, top=len(own) if ranked else None) for probe, own in people]
    return share([[path_of(scan) in answer for scan in own] for (_, own), answer in zip(people, answers, strict=True)])


def wrong_results(gallery, people):
    return share([[path not in set(map(path_of, own)) for path in like(gallery, probe)] for probe, own in people])


def answered(gallery, probes):
    return share([[bool(like(gallery, scan))] for scan in probes if scan.faces])


def suggestions(gallery, people):
    """Each person is named from their oldest photo alone."""
    right = []
    for number, (probe, own) in enumerate(people):
        with scanned_as({path_of(probe): main_face(probe)}):
            gallery.add(str(number), path_of(probe))
        right.append([each.appearance.source in set(map(path_of, own)) for each in gallery.suggestions(str(number))])
    yield "suggestions that are right", f"{share(right)} of {sum(map(len, right))}"
    yield "first suggestions that are right", f"{share([each[:1] for each in right])} of {sum(map(bool, right))}"


def rows():
    by_age = (
        sorted((scan for scan in found if scan.faces), key=lambda scan: -int(re.search(r"age(\d+)", scan.source)[1]))
        for found in scans("fgnet").values()
    )
    people = [(found[0], found[1:]) for found in by_age]
    guests = [(found[0], found[1:]) for found in scans("wild83/probe").values() if found[0].faces]
    strangers = loose_scans("fairface/test")
    with library_of([*strangers, *(scan for _, own in people for scan in own)]) as gallery:
        yield "FG-NET photos found with `--top`", found_of(gallery, people, ranked=True)
        with patch.object(by_face, "rank_on_graph", lambda directions, _: np.zeros(len(directions))):
            yield "the same by likeness alone", found_of(gallery, people, ranked=True)
        yield "FG-NET photos found for sure", found_of(gallery, people, ranked=False)
        yield "sure results that are wrong", wrong_results(gallery, people)
        yield (
            "searches for wild83's people, who are not there, that return anything",
            answered(gallery, [scan for _, scan in flat(scans("wild83/probe"))]),
        )
        yield "the same for KinFaceW's", answered(gallery, loose_scans("kinface"))
        yield from suggestions(gallery, people)
    with library_of([*strangers, *(scan for _, own in guests + people[::2] for scan in own)]) as gallery:
        yield "wild83 photos found for sure, from one photo", found_of(gallery, guests, ranked=False)
        yield "sure results that are wrong", wrong_results(gallery, guests)
        yield (
            "searches for the half of FG-NET that is not there, that return anything",
            answered(gallery, [scan for _, own in people[1::2] for scan in own]),
        )
    for folder in ("yale-b", "orl"):
        sitters = list(scans(folder).values())
        with library_of([scan for found in sitters[::2] for scan in found]) as gallery:
            absent = [scan for found in sitters[1::2] for scan in found]
            yield f"the same in a library of half of {folder}, for its other half", answered(gallery, absent)


if __name__ == "__main__":
    table(["Search", "%"], rows())
