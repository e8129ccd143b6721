"""Watching a library of 100,000 files: what it costs at rest, and how soon a new photo is in."""

import json
import shutil
import subprocess
import sys
import time

import psutil

from benchmarks.speed.library import selfie, unchanged_library
from benchmarks.speed.measure import FACEHULL, WORK, Run, made_once, versus

AT_REST = 60
WITHOUT_EVENTS = [
    sys.executable,
    "-c",
    "import watchfiles, facehull.cli; watchfiles.watch = lambda *_, **__: iter(()); facehull.cli.main()",
]


def watched(program):
    """The share of a core at rest, and the seconds until a photo is reported."""
    folder = made_once("unchanged", unchanged_library)
    gallery, dropped = shutil.copy(folder / "g.db", WORK / "watched.db"), folder / "photos/7/dropped.jpg"
    command = [*program, "index", "--watch", "--json", "--gallery", gallery]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as watcher:
        try:
            watcher.stdout.readline()
            time.sleep(5)
            process = psutil.Process(watcher.pid)
            share = process.cpu_percent(AT_REST)
            began = time.perf_counter()
            shutil.copy(selfie(), dropped)
            assert json.loads(watcher.stdout.readline())["new"] == 1
            return share, Run(time.perf_counter() - began, process.memory_info().rss / 1e6)
        finally:
            watcher.terminate()
            dropped.unlink(missing_ok=True)


def rows():
    for how, program in (("with the system's events", FACEHULL), ("without, as on a network share", WITHOUT_EVENTS)):
        share, run = watched(program)
        yield versus(f"a photo dropped among 100,000, {how}", run, notes=f"at rest, {share:.1f}% of a core")
