"""Cold processes, from the second run on."""

from benchmarks.data import files_in
from benchmarks.speed.measure import FACEHULL, galleries, identify_both, process, versus


def rows():
    ours, theirs = identify_both(files_in("wild83/probe")[0], best_of=5)
    yield versus("one photo, cold process", ours, "tuned recipe", theirs)
    yield versus("`--help`", process(*FACEHULL, "--help", best_of=5))
    yield versus("`list`", process(*FACEHULL, "list", "--gallery", galleries()[0], best_of=5))
