"""How many of Review's questions, answered truthfully, it takes to name a library that starts with no names.

A group counts as the person whom most of its faces show. Giving a name that is taken joins the two, in one answer.
"""

from collections import Counter
from pathlib import Path

from benchmarks.data import scans
from benchmarks.report import table
from benchmarks.search import library_of

MOST_ANSWERS = 150
SETS = {"wild83": (("wild83/train", "wild83/gallery", "wild83/probe"), 0.97), "fgnet": (("fgnet",), 0.9)}


def truth_of(appearance):
    return Path(appearance.source).parent.name


def named_rightly(gallery):
    """The shares of all faces that have the right name, and a wrong one."""
    faces = [seen for file in gallery.group().files for seen in file.appearances]
    right = sum(seen.name == truth_of(seen) for seen in faces)
    return right / len(faces), (sum(bool(seen.name) for seen in faces) - right) / len(faces)


def answer(gallery, question):
    shown = [gallery.face(face) for face in question.faces]
    shown += [seen for group in question.groups for seen in gallery.members(group).appearances]
    truth = Counter(map(truth_of, shown)).most_common(1)[0][0]
    if question.kind == "who":
        gallery.name(truth, faces=question.faces, groups=question.groups)
    else:
        gallery.answer(question, truth == question.name)


def review(gallery, target):
    """The answers that reached the target, if any did; all answers by kind; and the shares after the last."""
    kinds, reached = Counter(), None
    while kinds.total() < MOST_ANSWERS and (questions := gallery.questions()):
        answer(gallery, questions[0])
        kinds[questions[0].kind] += 1
        if reached is None and named_rightly(gallery)[0] >= target:
            reached = kinds.total()
    return reached, kinds, *named_rightly(gallery)


def photos_in(folders):
    return [scan for folder in folders for found in scans(folder).values() for scan in found]


def rows():
    for name, (folders, target) in SETS.items():
        with library_of(photos_in(folders)) as gallery:
            reached, kinds, right, wrong = review(gallery, target)
            asked = f"{kinds.total()} ({kinds['who']} who, {kinds['is']} is, {kinds['same']} same)"
            yield name, f"{target:.0%}", reached or "not reached", asked, f"{right:.1%}", f"{wrong:.1%}"


if __name__ == "__main__":
    table(["Library", "Target", "Answers to reach it", "Answers in all", "Then right", "Then wrong"], rows())
