"""Eight clients send a 640 x 480 photo of one face to the CompreFace API, against the same photos in Python."""

import http.client
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import numpy as np
import psutil
from PIL import Image

import facehull
from benchmarks.compose import paste, texture
from benchmarks.data import files_in
from benchmarks.speed.measure import FACEHULL, WORK, Run, call, galleries
from facehull.media.photo import encode_jpeg

CLIENTS, PHOTOS, ROUNDS = 8, 400, 8
_PART = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.jpg"\r\n\r\n%s\r\n--b--\r\n'


def photos():
    faces = (np.asarray(Image.open(path).convert("RGB")) for path in files_in("wild83/probe")[:PHOTOS])
    return [encode_jpeg(paste(texture(640, 480, seed % 8), face, 200, 150)) for seed, face in enumerate(faces)]


def errors_sending(link, bodies):
    """With the lightest client there is, since it shares the cores."""
    headers = {"x-api-key": link.query.removeprefix("token="), "Content-Type": "multipart/form-data; boundary=b"}

    def send(own):
        connection, errors = http.client.HTTPConnection(link.netloc), 0
        for body in own:
            connection.request("POST", "/api/v1/recognition/recognize?det_prob_threshold=0.6", body, headers)
            errors += b'"subjects"' not in connection.getresponse().read()
        return errors

    with ThreadPoolExecutor(CLIENTS) as pool:
        return sum(pool.map(send, (bodies[start::CLIENTS] for start in range(CLIENTS))))


def rows():
    path, pictures = shutil.copy(galleries()[0], WORK / "served.db"), photos()
    command, bodies = [*FACEHULL, "serve", "--port", "0", "--gallery", path], [_PART % each for each in pictures]
    with facehull.Gallery(path) as gallery, subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            link, errors, seconds, megabytes = urlsplit(server.stdout.readline().strip()), [], [], []
            works = (lambda: errors.append(errors_sending(link, bodies)), lambda: gallery.identify(pictures))
            for _ in range(ROUNDS + 1):  # In turns, since the machine's speed drifts. The first round warms up.
                seconds.append([call(work, PHOTOS, best_of=1).seconds for work in works])
                megabytes.append(psutil.Process(server.pid).memory_info().rss / 2**20)
        finally:
            server.terminate()
    notes = f"{sum(errors)} errors in {len(errors) * PHOTOS:,}; from {megabytes[1]:.0f} to {megabytes[-1]:.0f} MB"
    ours, in_python = map(Run, np.median(seconds[1:], axis=0))
    work = "CompreFace API, eight clients, a photo"
    yield work, ours, "facehull in Python", in_python, f"{in_python.seconds / ours.seconds:.2f}x", notes
