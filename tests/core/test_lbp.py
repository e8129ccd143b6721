import numpy as np
import pytest
from helpers import rgb
from hypothesis import given
from hypothesis import strategies as st
from skimage.feature import local_binary_pattern

from facehull import UsageError
from facehull.core import lbp_histograms


def by_scikit_image(image, rows, columns, radius):
    patterns = local_binary_pattern(image, 8, radius, "nri_uniform").astype(int)
    counts = np.zeros((rows, columns, 59), int)
    for (y, x), pattern in np.ndenumerate(patterns):
        counts[y * rows // image.shape[0], x * columns // image.shape[1], pattern] += 1
    return counts.reshape(-1, 59)


@pytest.mark.parametrize("radius", [1, 2, 4, 6])
def test_a_face_has_scikit_images_histograms(orl, radius):
    image = rgb(orl[0][0])[..., 0]
    np.testing.assert_array_equal(lbp_histograms(image, radius=radius), by_scikit_image(image, 10, 8, radius))


@given(
    st.integers(0, 2**32),
    st.integers(4, 30),
    st.integers(4, 30),
    st.sampled_from([2, 4, 256]),
    st.sampled_from([1, 1.5, 2, 3]),
)
def test_ties_fall_as_in_scikit_image(seed, height, width, levels, radius):
    image = np.random.default_rng(seed).integers(levels, size=(height, width)).astype(np.uint8)
    np.testing.assert_array_equal(lbp_histograms(image, (3, 2), radius), by_scikit_image(image, 3, 2, radius))


def test_colour_and_impossible_grids_are_refused():
    with pytest.raises(UsageError, match="grey"):
        lbp_histograms(np.zeros((20, 20, 3), np.uint8))
    with pytest.raises(UsageError, match="do not fit"):
        lbp_histograms(np.zeros((5, 5), np.uint8))
