"""Many small photos, and large ones."""

import importlib.util
import sys
from pathlib import Path

import cv2
import numpy as np

from benchmarks.compose import paste, texture
from benchmarks.data import files_in, people_in
from benchmarks.speed.measure import (
    ALONE,
    WORK,
    Run,
    call,
    folder_of,
    identify_both,
    indexed,
    made_once,
    process,
    versus,
)
from facehull.networks import NETWORKS
from facehull.parallel import core_count
from facehull.vision.detection import overlap
from facehull.vision.embedding import named
from facehull.vision.model_files import locate


def small_photos():
    """1,079 photos: wild83's probes, and one more of each person."""
    more = people_in("wild83/train")
    return folder_of("small", {name: [*files, more[name][0]] for name, files in people_in("wild83/probe").items()})


def compose_large(folder):
    """Three LFW photos, enlarged, on a grainy background of 4000 x 3000."""
    folder.mkdir()
    random, faces = np.random.default_rng(0), files_in("lfw/images")
    grain = random.integers(0, 8, (3000, 4000, 1), np.uint8)
    backgrounds = [cv2.add(texture(4000, 3000, seed), grain.repeat(3, 2)) for seed in range(4)]
    for number in range(100):
        canvas = backgrounds[number % 4].copy()
        for place in random.permutation(4)[:3]:
            zoom = random.uniform(1, 7)
            paste(
                canvas,
                cv2.resize(cv2.imread(str(random.choice(faces))), None, fx=zoom, fy=zoom),
                100 + place % 2 * 2000,
                100 + place // 2 * 1450,
            )
        cv2.imwrite(str(folder / f"{number:03}.jpg"), canvas, [cv2.IMWRITE_JPEG_QUALITY, 90])


def same_faces(ours, theirs):
    boxes = [
        [np.array([face["box"] for face in record["faces"]], float) for record in run.records] for run in (ours, theirs)
    ]
    shared = sum((overlap(other, own).max(1, initial=0) > 0.4).sum() for own, other in zip(*boxes, strict=True))
    return f"finds {shared} of the recipe's {sum(map(len, boxes[1]))} faces, and {sum(map(len, boxes[0]))} in all"


def one_sface_call(*, exact):
    network, crop = (
        named("sface", locate(NETWORKS["sface"].file, None), exact=exact).network,
        np.zeros((112, 112, 3), np.uint8),
    )
    return call(lambda: [network(crop) for _ in range(200)], 200)


def rows():
    ours, theirs = identify_both(small_photos())
    work = f"`identify`, {len(ours.records):,} small photos"
    yield versus(work, ours, "tuned recipe", theirs)
    each = Run(ours.seconds * core_count() / len(ours.records))
    for peer, exact in (("one bare SFace call, as published", True), ("one on integers, as facehull runs it", False)):
        bare = one_sface_call(exact=exact)
        yield "the same, a photo on one core", each, peer, bare, "", f"{each.seconds / bare.seconds:.2f} such calls"
    yield indexed(small_photos(), "`index`, the same photos", ours)
    if not ALONE and importlib.util.find_spec("face_recognition"):
        fewer = folder_of("fewer", dict(list(people_in("wild83/probe").items())[:15]))
        theirs = process(sys.executable, Path(__file__).with_name("face_recognition_peer.py"), fewer)
        ours, theirs = (
            Run(ours.seconds / len(ours.records), ours.megabytes),
            Run(float(theirs.output), theirs.megabytes),
        )
        yield versus(
            "the same, a photo",
            ours,
            "face_recognition",
            theirs,
            "the peer is timed on 180 of them, without its start-up",
        )
    ours, theirs = identify_both(made_once("large", compose_large))
    yield versus(
        "`identify`, 100 photos of 12 megapixels",
        ours,
        "tuned recipe",
        theirs,
        same_faces(ours, theirs) if theirs else "",
    )
    yield indexed(made_once("large", compose_large), "`index`, the same photos", ours)
    tenfold = folder_of("large-tenfold", {str(copy): sorted((WORK / "large").iterdir()) for copy in range(10)})
    ours, theirs = identify_both(tenfold, best_of=1)
    yield versus("`identify`, the same photos ten times over", ours, "tuned recipe", theirs)
