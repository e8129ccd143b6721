"""Hull projection, LBP and exemplars, on real faces. The first two run on one thread."""

import time

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.data import files_in
from benchmarks.speed.measure import Run, call, in_a_process, versus
from facehull.core import extract_exemplars, lbp_histograms, project_onto_hull, seek_archetypes


def faces(count, size):
    files = files_in("lfw/images")
    return [
        cv2.resize(cv2.imread(str(files[i % len(files)]), 0)[33:153, 45 + i // len(files) : 141], size)
        for i in range(count)
    ]


def lbp_by_scikit_image(picture):
    from skimage.feature import local_binary_pattern

    block = np.arange(120)[:, None] // 12 * 8 + np.arange(96) // 12
    return np.bincount(
        (block * 59 + local_binary_pattern(picture, 8, 2, "nri_uniform").astype(int)).ravel(), minlength=80 * 59
    ).reshape(80, 59)


def projection(blocks, m):
    import spams

    archetypes, X = blocks[seek_archetypes(blocks, m)], blocks[:4000]
    ours = call(lambda: project_onto_hull(X, archetypes, jobs=1), len(X))
    arrays = np.asfortranarray(X.T), np.asfortranarray(archetypes.T)
    modes = [
        call(lambda gram=gram: spams.decompSimplex(*arrays, computeXtX=gram, numThreads=1), len(X), 1)
        for gram in (True, False)
    ]
    codes = project_onto_hull(X, archetypes)
    slopes = (codes @ archetypes - X) @ archetypes.T
    gap = (codes.multiply(slopes).sum(1) - slopes.min(1)).max()
    return versus(
        f"`project_onto_hull`, m={m}, a sample",
        ours,
        "SPAMS",
        min(modes, key=lambda run: run.seconds),
        f"largest duality gap {gap:.0e}",
    )


def exemplars_by_libraries(X):
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.sparse.csgraph import shortest_path
    from scipy.spatial.distance import squareform
    from sklearn.neighbors import kneighbors_graph

    paths = shortest_path(kneighbors_graph(X, 8, mode="distance"), directed=False)
    labels = fcluster(linkage(squareform(np.nan_to_num(paths, posinf=1e6), checks=False), "average"), 9, "maxclust")
    return [X[labels == label].mean(0) for label in np.unique(labels)]


def as_frames(count):
    return np.array([cv2.equalizeHist(face).ravel() for face in faces(count, (40, 45))], np.float32) / 255


def exemplars_of(count):
    frames, start = as_frames(count), time.perf_counter()
    extract_exemplars(frames)
    return time.perf_counter() - start


def rows():
    pictures = faces(7000, (96, 120))
    blocks = np.sqrt([lbp_histograms(picture)[27] / 144 for picture in pictures])
    with threadpool_limits(1):
        yield from (projection(blocks, m) for m in (400, 2000))
        same = all(np.array_equal(lbp_histograms(picture), lbp_by_scikit_image(picture)) for picture in pictures[:300])
        ours, theirs = (
            call(lambda work=work: list(map(work, pictures[:300])), 300)
            for work in (lbp_histograms, lbp_by_scikit_image)
        )
        yield versus(
            "LBP, a face", ours, "scikit-image", theirs, "the same histograms" if same else "DIFFERENT histograms"
        )
    frames = as_frames(800)
    ours, theirs = (
        call(lambda work=work: work(frames), best_of=5) for work in (extract_exemplars, exemplars_by_libraries)
    )
    yield versus("exemplars for 800 frames", ours, "scikit-learn and SciPy", theirs)
    run, seconds = in_a_process(exemplars_of, 10_000)
    yield versus("exemplars for 10,000 frames", Run(seconds, run.megabytes), notes="loading Numba and SciPy included")
