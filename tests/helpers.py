import io
import json
import os
import shutil
import socket
import subprocess
import sys
import tarfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image

import facehull
from benchmarks.compose import paste, texture
from facehull.networks import NETWORKS

ROOT = Path(__file__).parent.parent
SFACE = NETWORKS["sface"].file
SHARED = ROOT.parent / "shared"
RELEASES = {"0.1.0": "a417a00", "0.2.0": "d34f67a"}
NO_HISTORY = "needs the project's git history"
COMMAND = [sys.executable, "-m", "facehull"]


def run(*arguments, code=0, env=None, **options):
    """The real command line. A value of None in `env` unsets that variable."""
    environment = {key: str(value) for key, value in (os.environ | (env or {})).items() if value is not None}
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, env=environment, **options)
    assert "Traceback" not in done.stderr and "internal error" not in done.stderr, done.stderr
    assert done.returncode == code, done.stderr
    return done


def records(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def names_in(done):
    return [[face["name"] for face in record["faces"]] for record in records(done)]


def enrol(path, folder, engine):
    with facehull.Gallery(path, engine=engine) as gallery:
        gallery.add_people(folder)
    return path


def names(gallery, source, **options):
    return [match.name for match in gallery.identify(source, **options)]


def rgb(path, zoom=1):
    picture = Image.open(path).convert("RGB")
    return np.asarray(
        picture.resize((round(picture.width * zoom), round(picture.height * zoom)), Image.Resampling.BICUBIC)
    )


def side_by_side(*photos):
    canvas = texture(130 * len(photos) + 30, 180)
    for place, photo in enumerate(photos):
        paste(canvas, rgb(photo), 30 + 130 * place, 30)
    return canvas


def closed_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def serving(*arguments, **options):
    """`facehull serve` as a process. Yields its link, its address and the header with its token."""
    command = [*COMMAND, "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as server:
        try:
            link = urlsplit(server.stdout.readline().strip())
            yield (
                link.geturl(),
                f"{link.scheme}://{link.netloc}",
                {"Authorization": f"Bearer {link.query.removeprefix('token=')}"},
            )
        finally:
            server.terminate()


def released_file(version, path):
    """Empty where there is no git history."""
    shown = subprocess.run(["git", "show", f"{RELEASES[version]}:{path}"], cwd=ROOT, capture_output=True, text=True)
    return shown.stdout


def copy_photos(folder, layout):
    """Numbers each list of photos after the start of its path: "album/x" gives album/x0.pgm and on."""
    for start, photos in layout.items():
        for number, photo in enumerate(photos):
            (target := folder / f"{start}{number}.pgm").parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(photo, target)


def open_and_kill(path, seconds):
    """Kills a process that long after it starts to open the gallery; None lets it finish."""
    program = (
        "import pathlib, sys; from facehull.store.database import Database;"
        "print(flush=True); Database(pathlib.Path(sys.argv[1])).open()"
    )
    with subprocess.Popen([sys.executable, "-c", program, path], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.wait() if seconds is None else time.sleep(seconds)
        process.kill()


def run_released(version, program, folder):
    """What a Python program prints with that release of facehull, as JSON."""
    archive = subprocess.run(["git", "archive", RELEASES[version], "src"], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(NO_HISTORY)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as source:
        source.extractall(folder, filter="data")
    for module in (folder / "src").rglob("*.py"):  # PyAV has since dropped this keyword.
        module.write_text(module.read_text("utf-8").replace(', metadata_errors="replace"', ""), "utf-8")
    environment = os.environ | {"PYTHONPATH": str(folder / "src")}
    return json.loads(subprocess.check_output([sys.executable, "-c", program], cwd=folder, env=environment))
