import cv2
import numpy as np
import pytest
from helpers import rgb
from hypothesis import given
from hypothesis import strategies as st

from facehull.core.samples import unit_rows
from facehull.media.sources import Item
from facehull.networks import NETWORKS
from facehull.options import Setup
from facehull.vision import fast_layers
from facehull.vision.embedding import aligned_crop, named
from facehull.vision.engine import load_engine
from facehull.vision.model_files import locate

VIEWS = {
    "plain": lambda crop: crop,
    "dim": lambda crop: crop // 3,
    "washed out": lambda crop: (crop * 2.0).clip(0, 255).astype(np.uint8),
    "coloured light": lambda crop: (crop * (1, 0.5, 0.2)).astype(np.uint8),
}


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize(("name", "least", "slack"), [("sface", 0.99, 0.03), ("buffalo_s", 0.98, 0.08)])
def test_integers_give_the_descriptors_that_galleries_already_hold(models, orl, view, name, least, slack):
    engine, crops = load_engine(Setup(descriptor=name)), []
    for photos in orl[:8]:
        photo, (face, *_) = engine.find(Item("", rgb(photos[0])).photo())
        crops.append(VIEWS[view](aligned_crop(photo.pixels, face)))
    networks = engine.descriptor.network, named(name, engine.descriptor.network.path, exact=True).network
    quick, exact = (np.array([network(crop) for crop in crops]) for network in networks)
    assert np.vecdot(unit_rows(quick), unit_rows(exact)).min() > least
    np.testing.assert_allclose(np.linalg.norm(quick, axis=1), np.linalg.norm(exact, axis=1), rtol=slack)


@given(st.integers(0, 2**32), st.sampled_from([0, 1, 10]))
def test_no_two_neighbouring_products_overflow_16_bits(seed, offset):
    weights = np.random.default_rng(seed).normal(offset, size=(5, 32))
    whole, scales = fast_layers._rounded(weights)
    pairs = whole.reshape(5, -1, 2)
    assert 255 * max(pairs.clip(0).sum(2).max(), -pairs.clip(None, 0).sum(2).min()) < 2**15
    assert np.abs(whole).max() <= 127 and (np.abs(whole - weights / scales[:, None]) <= 0.5).all()


def test_buffalo_s_gives_what_opencv_makes_of_the_same_file(models, orl):
    path = locate(NETWORKS["buffalo_s"].file, models)
    crop, oracle = cv2.resize(rgb(orl[0][0]), (112, 112)) * np.uint8([1, 1, 0]), cv2.dnn.readNet(str(path))
    oracle.setInput(cv2.dnn.blobFromImage(crop, 1 / 127.5, mean=(127.5,) * 3))
    assert unit_rows(named("buffalo_s", path, exact=True).network(crop)) @ unit_rows(oracle.forward()[0]) > 0.998
