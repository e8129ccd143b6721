"""Figures that are drawn and saved without a screen or any global state."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from facehull.extras import require
from facehull.files import replacing

_figures = require("matplotlib.figure", "plot")


@contextmanager
def chart(path: Path, size: tuple[float, float] = (5, 4), grid: tuple[int, int] = (1, 1), **axes: Any) -> Iterator[Any]:
    """Yield the axes of a figure of `size` inches, and save it afterwards."""
    figure = _figures.Figure(size, layout="constrained")
    yield figure.subplots(*grid, subplot_kw=axes)
    with replacing(path) as draft:
        figure.savefig(draft, format="png", dpi=110)


def literal(text: str) -> str:
    """Matplotlib reads what lies between dollar signs as mathematics."""
    return text.replace("$", r"\$")
