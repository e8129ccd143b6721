"""Names for the kinds of array that the layers pass around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[Any]
"""Real numbers, one sample a row."""

Indices = NDArray[Any]
"""Whole numbers: row numbers or class labels."""

Mask = NDArray[Any]
"""A yes or a no for each."""

Pixels = NDArray[np.uint8]
"""A picture: height x width x RGB, or height x width for grey."""

State = dict[str, NDArray[Any]]
"""Something learned, as named arrays that can be stored without pickle."""
