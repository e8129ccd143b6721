"""Eight clients send a 640 x 480 photo of one face to the CompreFace API, against the same photos in Python."""

import http.client
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
from PIL import Image

import facehull
from benchmarks.compose import paste, texture
from benchmarks.data import files_in
from benchmarks.speed.measure import WORK, Run, call, galleries, served, upload
from facehull.media.photo import encode_jpeg

CLIENTS, PHOTOS, ROUNDS = 8, 400, 8
ROUTE = "/api/v1/recognition/recognize?det_prob_threshold=0.6"


def photos():
    faces = (np.asarray(Image.open(path).convert("RGB")) for path in files_in("wild83/probe")[:PHOTOS])
    return [encode_jpeg(paste(texture(640, 480, seed % 8), face, 200, 150)) for seed, face in enumerate(faces)]


def errors_sending(address, token, pictures):
    def send(own):
        connection = http.client.HTTPConnection(address)
        return sum(b'"subjects"' not in upload(connection, ROUTE, token, "file", picture) for picture in own)

    with ThreadPoolExecutor(CLIENTS) as pool:
        return sum(pool.map(send, (pictures[start::CLIENTS] for start in range(CLIENTS))))


def rows():
    path, pictures = shutil.copy(galleries()[0], WORK / "served.db"), photos()
    errors, seconds, megabytes = [], [], []
    with facehull.Gallery(path) as gallery, served(path) as (address, token, server):
        works = (lambda: errors.append(errors_sending(address, token, pictures)), lambda: gallery.identify(pictures))
        for _ in range(ROUNDS + 1):  # In turns, since the machine's speed drifts. The first round warms up.
            seconds.append([call(work, PHOTOS, best_of=1).seconds for work in works])
            megabytes.append(psutil.Process(server).memory_info().rss / 2**20)
    notes = f"{sum(errors)} errors in {len(errors) * PHOTOS:,}; from {megabytes[1]:.0f} to {megabytes[-1]:.0f} MB"
    ours, in_python = map(Run, np.median(seconds[1:], axis=0))
    work = "CompreFace API, eight clients, a photo"
    yield work, ours, "facehull in Python", in_python, f"{in_python.seconds / ours.seconds:.2f}x", notes
