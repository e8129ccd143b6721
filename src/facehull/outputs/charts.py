"""Figures that are drawn and saved without a screen or any global state."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from facehull.extras import require
from facehull.files import replacing

_figures = require("matplotlib.figure", "plot")


@contextmanager
def chart(
    path: Path, rows: int = 1, columns: int = 1, size: tuple[float, float] = (5, 4), **subplot: Any
) -> Iterator[Any]:
    """Yield the axes, each of `size` inches, and save the figure afterwards."""
    figure = _figures.Figure((size[0] * columns, size[1] * rows), layout="constrained")
    yield figure.subplots(rows, columns, subplot_kw=subplot)
    with replacing(path) as draft:
        figure.savefig(draft, format="png", dpi=110)


def literal(text: str) -> str:
    """Matplotlib reads what lies between dollar signs as mathematics."""
    return text.replace("$", r"\$")
