"""The commands that `calls` leaves out, on 8 people with five photos each, and on 80."""

import shutil

from benchmarks.data import people_in
from benchmarks.speed.measure import FACEHULL, WORK, folder_of, process, versus


def runs(people):
    folder = folder_of(
        f"{people}-people", {name: files[:5] for name, files in list(people_in("wild83/gallery").items())[:people]}
    )
    one = folder_of(f"{people}-of-one", {"p01": (people_in("wild83/train")["p01"] * 2)[:people]})
    scratch = WORK / "scratch"
    shutil.rmtree(scratch, ignore_errors=True)
    gallery = ["--gallery", scratch / "g.db"]
    process(*FACEHULL, "add", folder, *gallery)
    commands = [
        ["identify", folder, "--annotate", scratch / "labelled", *gallery],
        ["verify", one, folder / "p01"],
        ["group", folder, "--sheets", scratch / "sheets", *gallery],
        ["export", scratch / "crops", *gallery],
        ["backup", scratch / "copy.db", *gallery],
        ["rebuild", "--engine", "classic", *gallery],
        ["train", folder, "-o", scratch / "model", "--descriptor", "lbp"],
        ["evaluate", folder],
    ]
    return {command[0]: process(*FACEHULL, *command) for command in commands}


def rows():
    small, large = runs(8), runs(80)
    for command in small:
        yield versus(f"`{command}`, 80 people", large[command], notes=f"8 people: {small[command]}")
