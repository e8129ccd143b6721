"""Following folders as they change, with the system's events and without."""

import shutil
import time
from contextlib import closing
from threading import Event, Thread, Timer

import pytest
from made_up import seen, write_photo

import facehull
from facehull import Gallery
from facehull.library.intake import watching


@pytest.fixture(params=["events", "no events"])
def accounts(request, library, monkeypatch):
    """Those of the runs after the first. With events, nothing else is there to notice a change in time."""
    monkeypatch.setattr(watching, "SETTLING", 0.3)
    monkeypatch.setattr(watching, "_TICK", 0.05)
    for constant in ("_FOLDERS_EVERY", "_FILES_EVERY"):
        monkeypatch.setattr(watching, constant, 0.05 if request.param == "no events" else 1000)
    if request.param == "no events":
        monkeypatch.setattr(watching, "_SHARE_OF_A_CORE", 1)
        monkeypatch.setattr("watchfiles.watch", lambda *_, **__: iter(()))
    (giving_up := Timer(60, (stop := Event()).set)).start()
    with closing(library.watch(stop=stop)) as runs:
        assert next(runs) == facehull.Indexed(unchanged=17)
        yield runs
    giving_up.cancel()


def after(accounts, change, until):
    """The change is made while the watcher waits."""
    (changing := Timer(0.3, change)).start()
    runs = []
    while not until():
        runs.append(next(accounts))
    changing.join()
    return runs


def test_files_come_move_change_and_go(library, photos, accounts):
    library.name("Ada", groups=[1])
    before = seen(library)

    def change():
        write_photo(photos / "new/deeper/0.png", "a7")
        write_photo(photos / "c/0.png", "c0", "e0", edit=1)
        (photos / "b").rename(photos / "holiday")
        shutil.rmtree(photos / "d")

    def is_done():
        now = seen(library)
        return {"a7", "e0"} <= now.keys() and "d0" not in now and "b0" in now and "holiday" in now["b0"].source

    runs = after(accounts, change, is_done)
    assert seen(library)["a7"].name == "Ada" and seen(library)["b0"].id == before["b0"].id
    assert sum(run.searched for run in runs) == 2 and library.index() == facehull.Indexed(unchanged=17)


def test_a_file_is_read_once_it_has_been_copied_to_its_end(library, photos, tmp_path, accounts):
    content = write_photo(tmp_path / "slow.png", "e0").read_bytes()

    def copy_slowly():
        with (photos / "a/slow.png").open("wb", buffering=0) as file:
            for start in range(0, len(content), 20):
                file.write(content[start : start + 20])
                time.sleep(0.05)

    runs = after(accounts, copy_slowly, lambda: "e0" in seen(library))
    assert [(run.new, run.unreadable) for run in runs] == [(1, ())]


def test_a_disk_goes_away_and_comes_back(library, photos, tmp_path, accounts, monkeypatch):
    Timer(0.3, photos.rename, [tmp_path / "unplugged"]).start()
    assert sum(each.files for each in next(accounts).offline) == 17
    write_photo(tmp_path / "unplugged/new.png", "e0")
    runs = after(accounts, lambda: (tmp_path / "unplugged").rename(photos), lambda: "e0" in seen(library))
    assert sum(run.searched for run in runs) == 1 and len(seen(library)) == 19


def test_what_another_program_adds_or_excludes_is_followed(library, photos, tmp_path, accounts):
    def change():
        with Gallery(library.path) as other:
            other.index(write_photo(tmp_path / "more/0.png", "e0").parent)
            other.index(photos, exclude="private")
        time.sleep(0.3)
        write_photo(photos / "private/0.png", "f0")
        (photos / "c/.nomedia").touch()
        write_photo(tmp_path / "more/1.png", "e1")

    after(accounts, change, lambda: "e1" in seen(library) and "c0" not in seen(library))
    assert "f0" not in seen(library)


def test_a_gallery_among_the_photos_and_a_link_that_loops_set_nothing_off(searched, photos, monkeypatch):
    monkeypatch.setattr(watching, "SETTLING", 0.1)
    monkeypatch.setattr(watching, "_TICK", 0.05)
    (photos / "a/loop").symlink_to(photos)
    with Gallery(photos / "g.db") as gallery:
        runs, stop = [], Event()
        (watcher := Thread(target=runs.extend, args=(gallery.watch(photos, stop=stop),))).start()
        while not runs:
            time.sleep(0.05)
        gallery.name("Ada", groups=[1])
        time.sleep(1)
        stop.set()
        watcher.join()
    assert [run.new for run in runs] == [17]


def test_only_folders_can_be_watched(library, photos):
    with pytest.raises(facehull.UsageError, match="only folders"):
        next(library.watch(photos / "both.png"))


def test_a_link_that_loops_hides_nothing(library, photos, accounts):
    def change():
        (photos / "c/loop").symlink_to("loop")
        write_photo(photos / "c/new/0.png", "z0")

    after(accounts, change, lambda: "z0" in seen(library))
    assert "c0" in seen(library)


def test_a_root_within_a_root_is_still_watched_when_it_is_none_any_more(library, photos, accounts):
    library.index(inner := write_photo(photos / "inner/0.png", "y0").parent)
    after(accounts, lambda: write_photo(photos / "x.png", "x0"), lambda: "x0" in seen(library))
    library.name("Dad", faces=[seen(library)["y0"].id])
    library.remove("Dad")
    after(accounts, lambda: write_photo(inner / "1.png", "z0"), lambda: "z0" in seen(library))
    assert "y0" not in seen(library)
