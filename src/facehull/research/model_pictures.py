"""Pictures of Archetype Hull Ranking: a model's archetype faces, and its block weights."""

from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from facehull.arrays import Matrix, Pixels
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


def draw_model(model: RankingModel, faces: FaceSet, engine: Engine, folder: Path) -> None:
    """`archetypes.jpg`: the faces most often archetypes. `block-weights.png`: eq. 18 over their mean."""
    uses = Counter(row for block in model.blocks for row in block.rows.tolist())
    found = ((_face_in(str(faces.sources[row]), engine), count) for row, count in uses.most_common(_FACES_SHOWN))
    shown = [(picture, count) for picture, count in found if picture is not None]
    tiles = [(picture, f"in {count} of {len(model.blocks)} blocks") for picture, count in shown]
    write_file(folder / "archetypes.jpg", encode_jpeg(sheet(tiles, "Archetype faces")))
    title = "Block weight against equal weights"
    with chart(folder / "block-weights.png", size=(4.5, 4.5), xticks=[], yticks=[], title=title) as panel:
        if shown:
            panel.imshow(np.mean([picture for picture, _ in shown], axis=0), cmap="gray")
        grid = _weights_on_grid(model.weights * len(model.blocks))
        relative = cv2.resize(grid, LBP_SIZE, interpolation=cv2.INTER_NEAREST)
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
