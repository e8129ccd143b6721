"""What an expert makes of the OpenCV recipe, with the same networks. It takes the same arguments.

Large JPEGs are decoded at a quarter, photos are searched at 1024 px, and each core has one single-threaded process. Of
a video, four frames a second are searched at 768 px, and the others are only grabbed.
"""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import json
import multiprocessing
import sys
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from opencv_recipe import Recipe, nearest
from PIL import Image

CORES = len(os.sched_getaffinity(0))


@cache
def recipe():
    cv2.setNumThreads(1)
    return Recipe()


def of_photo(path):
    with Image.open(path) as header:
        scale = 4 if header.format == "JPEG" and max(header.size) >= 4000 else 1
    picture = cv2.imread(str(path), cv2.IMREAD_REDUCED_COLOR_4 if scale > 1 else cv2.IMREAD_COLOR)
    return [(path, 0.0, [([scale * side for side in box], each) for box, each in recipe().faces(picture, 1024)])]


def of_video_part(path, part):
    video = cv2.VideoCapture(str(path), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    frames, rate = int(video.get(cv2.CAP_PROP_FRAME_COUNT)), video.get(cv2.CAP_PROP_FPS)
    first, stop, step = frames * part // CORES, frames * (part + 1) // CORES, round(rate / 4)
    video.set(cv2.CAP_PROP_POS_FRAMES, first)
    wanted = (index for index in range(first, stop) if video.grab() and index % step == 0)
    return [(path, index / rate, recipe().faces(video.retrieve()[1], 768)) for index in wanted]


def main(_, gallery, source):
    source, known = Path(source), dict(np.load(gallery))
    files = sorted(path for path in source.rglob("*") if path.is_file()) if source.is_dir() else [source]
    with multiprocessing.get_context("fork").Pool(CORES) as pool:
        if source.suffix == ".mp4":
            parts = pool.starmap(of_video_part, [(source, part) for part in range(CORES)])
        else:
            parts = pool.imap(of_photo, files, 4)
        for path, time, faces in (found for part in parts for found in part):
            named = [{"box": box, "name": nearest(each, known["descriptors"], known["names"])} for box, each in faces]
            print(json.dumps({"source": str(path), "time": time, "faces": named}))


if __name__ == "__main__":
    main(*sys.argv[1:])
