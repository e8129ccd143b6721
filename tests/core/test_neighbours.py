import numpy as np
import pytest

from facehull.core import neighbours
from facehull.core.samples import unit_rows


def pairs_of_points(count):
    random = np.random.default_rng(0)
    return unit_rows(np.repeat(random.normal(size=(count, 32)), 2, 0) + 0.4 * random.normal(size=(2 * count, 32)))


@pytest.mark.parametrize("count", [1, 5, 400])
def test_among_few_rows_the_nearest_is_always_found(count):
    rows = pairs_of_points(count)
    products = rows @ rows.T - 9 * np.eye(len(rows))
    asked, found, values = neighbours.near_pairs(rows, rows, 0.3, np.arange(len(rows)))
    np.testing.assert_allclose(values, products[asked, found])
    assert values.min() >= 0.3 and set(enumerate(products.argmax(1))) <= set(zip(asked, found, strict=True))


def test_among_many_it_is_nearly_always_found(monkeypatch):
    monkeypatch.setattr(neighbours, "EXACT_UP_TO", 0)
    monkeypatch.setattr(neighbours, "CELL_SIZE", 20)
    rows = pairs_of_points(2000).astype(np.float32)
    asked, found, _ = neighbours.near_pairs(rows, rows, 0.5, np.arange(len(rows)))
    assert (asked != found).all() and (asked ^ 1 == found).sum() > 0.98 * len(rows)


def test_nothing_is_near_nothing():
    for queries, rows in ((np.empty((0, 3)), np.eye(3)), (np.eye(3), np.empty((0, 3)))):
        assert [len(each) for each in neighbours.near_pairs(queries, rows, 0)] == [0, 0, 0]
