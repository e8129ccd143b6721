"""A real Dask scheduler and worker processes, on loopback."""

import numpy as np
import pytest
from distributed import LocalCluster
from helpers import closed_port, records, run, side_by_side

import facehull
from benchmarks.compose import write_clip
from facehull import Gallery
from facehull.scanning.cluster import check_address


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as running:
        yield running


def test_add_group_and_train_give_the_local_results(cluster, classic_gallery, people_folder, tmp_path):
    remote = ["--scheduler", cluster.scheduler_address, "--gallery", tmp_path / "g.db"]
    run("add", people_folder, "--engine", "classic", *remote)
    assert records(run("group", people_folder, "--json", *remote)) == records(
        run("group", people_folder, "--json", "--gallery", classic_gallery)
    )
    for name, scheduler in (("near", None), ("far", cluster.scheduler_address)):
        facehull.train(people_folder, tmp_path / name, engine="classic", descriptor="lbp", scheduler=scheduler)
    with np.load(tmp_path / "near") as near, np.load(tmp_path / "far") as far:
        assert all(np.array_equal(near[name], far[name]) for name in near)


def test_index_gives_the_local_library(cluster, people_folder, orl, tmp_path):
    clip, libraries = write_clip(tmp_path / "talk.mp4", [side_by_side(orl[0][5], orl[1][5])] * 10, 10), []
    for name, scheduler in (("near.db", None), ("far.db", cluster.scheduler_address)):
        with Gallery(tmp_path / name, engine="classic", scheduler=scheduler) as gallery:
            account, grouping = gallery.index([people_folder, clip]), gallery.group()
            crops = [gallery.picture(seen.id) for file in grouping.files for seen in file.appearances]
            libraries.append((account, grouping, crops))
    assert libraries[0] == libraries[1] and len(crops) > 30


def test_a_worker_killed_half_way_changes_nothing(cluster, classic_gallery, orl):
    photos, killed = [photo for person in orl for photo in person[:6]], []

    def kill_one(activity, done, total):
        if done >= 32 and not killed:
            killed.append(next(iter(cluster.workers.values())).process.process)
            killed[0]._process.kill()

    with (
        Gallery(classic_gallery) as near,
        Gallery(classic_gallery, scheduler=cluster.scheduler_address, progress=kill_one) as far,
    ):
        assert far.identify(photos) == near.identify(photos)
    assert not killed[0].is_alive()


@pytest.mark.parametrize(
    "address", ["tcp://scheduler.invalid:8786", "scheduler.invalid:8786", "tcp://127.0.0.1.invalid:8786"]
)
def test_off_loopback_only_tls_is_allowed(address):
    with pytest.raises(facehull.UsageError, match="must use TLS"):
        check_address(address)
    check_address("tls://scheduler.invalid:8786")


def test_tls_without_a_certificate_says_what_to_set(classic_gallery, orl):
    done = run(
        "identify", orl[0][0], "--gallery", classic_gallery, "--scheduler", f"tls://127.0.0.1:{closed_port()}", code=2
    )
    assert "TLS__CA_FILE" in done.stderr


def test_a_scheduler_that_is_not_there_is_named(classic_gallery, orl, monkeypatch):
    monkeypatch.setattr("facehull.scanning.cluster.CONNECT_TIMEOUT", 0.3)
    with (
        pytest.raises(facehull.UsageError, match="cannot reach"),
        Gallery(classic_gallery, scheduler=f"tcp://127.0.0.1:{closed_port()}") as gallery,
    ):
        gallery.identify(orl[0][0])
