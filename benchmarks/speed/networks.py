"""buffalo_s beside the default network."""

import shutil

from benchmarks.speed.measure import FACEHULL, WORK, galleries, process, versus
from benchmarks.speed.photos import small_photos


def rows():
    usual, other = galleries()[0], shutil.copy(galleries()[0], WORK / "buffalo_s.db")
    process(*FACEHULL, "rebuild", "--network", "buffalo_s", "--gallery", other)
    runs = [
        process(*FACEHULL, "identify", small_photos(), "--json", "--gallery", each, best_of=3)
        for each in (other, usual)
    ]
    notes = f"{runs[0].seconds / runs[1].seconds:.2f} times as long"
    yield versus("`identify` with buffalo_s, the small photos", runs[0], "sface", runs[1], notes)
