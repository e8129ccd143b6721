import pytest
from made_up import made_up_engine, write_photo

from facehull import Gallery


@pytest.fixture
def searched():
    with made_up_engine() as files:
        yield files


@pytest.fixture
def photos(tmp_path):
    """Six of a, five of b, four of c, one of d, and one of a with b."""
    for person, count in {"a": 6, "b": 5, "c": 4, "d": 1}.items():
        for number in range(count):
            write_photo(tmp_path / "photos" / person / f"{number}.png", f"{person}{number}")
    write_photo(tmp_path / "photos" / "both.png", "a9", "b9")
    return tmp_path / "photos"


@pytest.fixture
def library(searched, photos, tmp_path):
    """Those photos, indexed: a is group 1, b group 2 and c group 3."""
    with Gallery(tmp_path / "g.db") as gallery:
        gallery.index(photos)
        searched.clear()
        yield gallery
