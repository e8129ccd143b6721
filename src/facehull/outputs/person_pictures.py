"""Pictures of one enrolled person: their exemplars, and the manifold that these were taken from."""

from pathlib import Path

import numpy as np

from facehull.core.exemplars import MAX_CLUSTERED, cluster_tree, extract_exemplars
from facehull.core.samples import evenly_spaced
from facehull.errors import UsageError
from facehull.files import escape_name, write_file
from facehull.library.gallery import Gallery
from facehull.matching.roster import EXEMPLARS
from facehull.media.photo import encode_jpeg
from facehull.outputs.drawing import sheet

FEWEST_FOR_PLOTS = 5


def draw_exemplars(gallery: Gallery, name: str, folder: Path) -> Path:
    exemplars = gallery.exemplars(name)
    if not exemplars:
        raise UsageError(f"{name} has no face in use; see `facehull check`")
    name = exemplars[0].name or name
    target = folder / f"{escape_name(name)}-exemplars.jpg"
    tiles = [(gallery.picture(face.id or 0, face.time), f"face {face.id}") for face in exemplars]
    write_file(target, encode_jpeg(sheet(tiles, name)))
    return target


def draw_manifold(gallery: Gallery, name: str, folder: Path) -> list[Path]:
    """Fan and Yeung's figures 3, 1 and 2: the dendrogram, three principal components, and residual variance."""
    from scipy.cluster.hierarchy import dendrogram

    from facehull.core.selectors import principal_scores, residual_variances
    from facehull.outputs.charts import chart, literal

    directions = gallery.descriptors(name)
    directions = directions[evenly_spaced(len(directions), MAX_CLUSTERED // 2)]
    if len(directions) < FEWEST_FOR_PLOTS:
        raise UsageError(f"plots need {FEWEST_FOR_PLOTS} or more faces of a person, and {name} has {len(directions)}")
    name = gallery.exemplars(name)[0].name or name
    paths = [folder / f"{escape_name(name)}-{kind}.png" for kind in ("dendrogram", "manifold", "residual-variance")]
    found, tree, title = extract_exemplars(directions, EXEMPLARS), cluster_tree(directions), literal(name)
    with chart(paths[0], size=(7, 4), title=title, ylabel="mean geodesic distance") as panel:
        dendrogram(tree, 80, "lastp", tree[-min(EXEMPLARS - 1, len(tree)), 2], no_labels=True, ax=panel)
    with chart(paths[1], size=(6, 5), title=f"{title}: three principal components", projection="3d") as panel:
        points = principal_scores(directions, 3)
        panel.scatter(*points.T, c=found.labels, cmap="tab10", s=14)
        panel.scatter(*points[found.nearest].T, c="black", marker="*", s=110, label="exemplars")
        panel.legend()
    with chart(paths[2], title=title, xlabel="dimensions", ylabel="residual variance") as panel:
        dimensions = min(10, len(directions) - 1)
        for label, curve in zip(("PCA", "Isomap"), residual_variances(directions, dimensions), strict=True):
            panel.plot(np.arange(dimensions) + 1, curve, "o-", label=label)
        panel.legend()
    return paths
