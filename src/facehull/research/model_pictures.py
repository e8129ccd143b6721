"""Pictures of Archetype Hull Ranking: the growing hull, a model's archetype faces, and its block weights."""

from collections import Counter
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial import ConvexHull, QhullError

from facehull.arrays import Matrix, Pixels
from facehull.core.archetypes import seek_archetypes
from facehull.core.projection import project_onto_hull
from facehull.core.ranking import RankingModel
from facehull.errors import FacehullError
from facehull.files import write_file
from facehull.matching.candidates import prominence
from facehull.media.photo import encode_jpeg
from facehull.media.sources import Item
from facehull.outputs.charts import chart
from facehull.outputs.drawing import sheet
from facehull.research.face_set import FaceSet
from facehull.scanning.scan import face_of
from facehull.vision.descriptors import LBP_GRID, LBP_SIZE, grey_face
from facehull.vision.engine import Engine

_FACES_SHOWN = 32


def draw_hull_growth(points: Matrix, path: Path, steps: tuple[int, ...] = (2, 3, 4, 5, 6, 10)) -> None:
    """The paper's figure 2, for points in the plane. The last panel shows one point as a mix of its archetypes."""
    corners = points[seek_archetypes(points, steps[-1])]
    with chart(path, 2, -(-len(steps) // 2), (3, 3), xticks=[], yticks=[], aspect="equal") as panels:
        for panel, count in zip(panels.ravel(), steps, strict=False):
            try:
                ring = ConvexHull(corners[:count]).vertices
            except QhullError:
                ring = np.arange(count)
            panel.plot(*points.T, ".", color="0.75", markersize=2)
            panel.plot(*corners[np.append(ring, ring[0])].T, "--", color="C0")
            panel.plot(*corners[:count].T, "o", color="C3")
            panel.set_title(f"{count} archetypes")
        code = project_onto_hull(points[:1], corners)
        for corner, weight in zip(corners[code.indices], code.data, strict=True):
            panel.plot(*np.transpose([points[0], corner]), color="C2", linewidth=0.5 + 4 * weight)
        panel.plot(*points[0], "k*", markersize=12)


def draw_model(model: RankingModel, faces: FaceSet, engine: Engine, folder: Path) -> None:
    """`archetypes.jpg`: the faces most often archetypes. `block-weights.png`: eq. 18 over their mean."""
    uses = Counter(row for block in model.blocks for row in block.rows.tolist())
    shown = [
        (picture, count)
        for row, count in uses.most_common(_FACES_SHOWN)
        if (picture := _face_in(str(faces.sources[row]), engine)) is not None
    ]
    tiles: list[tuple[bytes | Pixels, str]] = [
        (picture, f"in {count} of {len(model.blocks)} blocks") for picture, count in shown
    ]
    write_file(folder / "archetypes.jpg", encode_jpeg(sheet(tiles, "Archetype faces")))
    with chart(
        folder / "block-weights.png", size=(4.5, 4.5), xticks=[], yticks=[], title="Block weight against equal weights"
    ) as panel:
        if shown:
            panel.imshow(np.mean([picture for picture, _ in shown], axis=0), cmap="gray")
        relative = cv2.resize(
            _weights_on_grid(model.weights * len(model.blocks)), LBP_SIZE, interpolation=cv2.INTER_NEAREST
        )
        panel.figure.colorbar(panel.imshow(relative, cmap="coolwarm", alpha=0.55))


def _weights_on_grid(weights: Matrix) -> Matrix:
    rows, columns = LBP_GRID
    if len(weights) in (1, rows * columns):
        return weights.reshape(min(rows, len(weights)), -1)
    left = weights.reshape(-1, rows, columns // 2).mean(0)  # Multi-scale LBP folds the face along its middle.
    return np.hstack([left, left[:, ::-1]])


def _face_in(source: str, engine: Engine) -> Pixels | None:
    item = Item(source, Path(source))
    try:
        photo, found = engine.find(item.photo(), item.photo)
    except FacehullError:  # A clip, or a file that has gone.
        return None
    face = max(found, key=lambda each: prominence(face_of(each, photo.size), photo.size), default=None)
    return grey_face(photo.pixels, face) if face else None
