"""Looking after a gallery of made-up people with ten faces each, at one size and at ten times that."""

import shutil
from functools import partial

from benchmarks.speed.measure import FACEHULL, WORK, made_once, process, versus
from benchmarks.speed.million import build

COMMANDS = (["list"], ["check"], ["remove", "made up 7"])


def runs(people):
    gallery = shutil.copy(made_once(f"{people}-made-up.db", partial(build, people=people)), WORK / "upkeep.db")
    return [process(*FACEHULL, *command, "--gallery", gallery) for command in COMMANDS]


def rows():
    for command, small, large in zip(COMMANDS, runs(1000), runs(10_000), strict=True):
        yield versus(f"`{command[0]}`, 10,000 people", large, notes=f"1,000 people: {small}")
