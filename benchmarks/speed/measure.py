"""Timing whole processes with their peak memory, and calls within this one."""

import json
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.data import RESULTS, people_in

WORK = RESULTS / "speed"
FACEHULL = [shutil.which("facehull", path=Path(sys.executable).parent)]
RECIPE = [sys.executable, Path(__file__).parent.parent / "opencv_recipe.py"]
TUNED = [sys.executable, Path(__file__).parent.parent / "tuned_recipe.py"]
ALONE = "--alone" in sys.argv
# A child starts with its parent's peak memory, so a small process stands between.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
code = subprocess.call(sys.argv[1:])
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024, code)
"""


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float | None = None
    output: str = ""

    def __str__(self):
        value, unit = (self.seconds, "s") if self.seconds >= 0.1 else (self.seconds * 1e3, "ms")
        value, unit = (value, unit) if value >= 0.1 else (value * 1e3, "us")
        return f"{value:.3g} {unit}" + (f", {self.megabytes:.0f} MB" if self.megabytes else "")

    @property
    def records(self):
        return [json.loads(line) for line in self.output.splitlines()]


def process(*command, best_of=1):
    def once():
        done = subprocess.run(
            [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)], capture_output=True, text=True
        )
        output, _, last = done.stdout.rstrip().rpartition("\n")
        seconds, megabytes, code = map(float, last.split())
        if code:
            sys.exit(f"{command} failed:\n{done.stderr}")
        return Run(seconds, megabytes, output)

    return min((once() for _ in range(best_of)), key=lambda run: run.seconds)


@contextmanager
def served(gallery, *folder):
    """The address and the token of a running server, and its process's number."""
    command = [*FACEHULL, "serve", *folder, "--port", "0", "--gallery", gallery]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = urlsplit(server.stdout.readline().strip())
            yield link.netloc, link.query.removeprefix("token="), server.pid
        finally:
            server.terminate()


def upload(connection, route, token, field, content):
    """The answer to one photo, with the lightest client there is, since it shares the cores."""
    part = b'--b\r\nContent-Disposition: form-data; name="%s"; filename="a.jpg"\r\n\r\n%s\r\n--b--\r\n'
    headers = {
        "x-api-key": token,
        "Authorization": f"Bearer {token}",
        "Content-Type": "multipart/form-data; boundary=b",
    }
    connection.request("POST", route, part % (field.encode(), content), headers)
    return connection.getresponse().read()


def in_a_process(function, *arguments):
    """Call a module's function in a process of its own, for its peak memory. What it returns is the output."""
    program = (
        f"import json, {function.__module__} as module; print(json.dumps(module.{function.__name__}(*{arguments!r})))"
    )
    run = process(sys.executable, "-c", program)
    return run, run.records[-1]


def call(work, items=1, best_of=3):
    def once():
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return Run(min(once() for _ in range(best_of)) / items)


def versus(work, ours, peer="", theirs=None, notes=""):
    return (
        work,
        ours,
        peer if theirs else "",
        theirs or "",
        f"{theirs.seconds / ours.seconds:.1f}x" if theirs else "",
        notes,
    )


def made_once(name, make):
    """A file or folder of input, kept between runs."""
    path = WORK / name
    if not path.with_name(f"{name}.done").exists():
        shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink(missing_ok=True)
        WORK.mkdir(parents=True, exist_ok=True)
        make(path)
        path.with_name(f"{name}.done").touch()
    return path


def folder_of(name, files_by_person):
    def link(folder):
        for person, files in files_by_person.items():
            (folder / person).mkdir(parents=True)
            for number, file in enumerate(files):
                (folder / person / f"{number}{file.suffix}").symlink_to(file)

    return made_once(name, link)


@cache
def galleries(folder=None):
    """facehull's and the recipe's gallery of a folder, by default of wild-open's 40 people."""
    folder = folder or folder_of(
        "wild-open", {name: files[:5] for name, files in list(people_in("wild83/gallery").items())[:40]}
    )
    return (
        made_once(f"{folder.name}.db", lambda path: process(*FACEHULL, "add", folder, "--gallery", path)),
        made_once(f"{folder.name}.npz", lambda path: process(*RECIPE, "add", path, folder)),
    )


def identify_both(source, folder=None, best_of=3):
    ours, theirs = galleries(folder)
    return (
        process(*FACEHULL, "identify", source, "--json", "--gallery", ours, best_of=best_of),
        None if ALONE else process(*TUNED, "identify", theirs, source, best_of=best_of),
    )


def index_afresh(source, best_of=3):
    """Into a copy of the gallery that `identify` is timed with."""
    runs = (
        process(*FACEHULL, "index", source, "--gallery", shutil.copy(galleries()[0], WORK / "indexed.db"))
        for _ in range(best_of)
    )
    return min(runs, key=lambda run: run.seconds)


def indexed(source, work, identified):
    run = index_afresh(source)
    return work, run, "facehull's `identify`", identified, "", f"{run.seconds / identified.seconds:.2f} times as long"
