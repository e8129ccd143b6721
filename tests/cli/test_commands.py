"""The real command line, on real faces."""

import csv
import io
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from helpers import ROOT, names_in, records, rgb, run, side_by_side
from PIL import Image


def test_from_enrolling_to_removing(models, people_folder, orl, tmp_path):
    env = {"FACEHULL_GALLERY": tmp_path / "new" / "g.db"}
    assert "Enrolled 32 faces of 8 people" in run("add", people_folder, env=env).stderr
    assert {record["status"] for record in records(run("add", people_folder, "--json", env=env))} == {"already there"}
    party = tmp_path / "trip" / "Überraschung 🎉.JPG"
    party.parent.mkdir()
    Image.fromarray(side_by_side(orl[0][5], orl[20][0])).save(party, "PNG")
    (party.parent / "notes.txt").write_text("no picture")

    done = run("identify", "trip", "--json", "--explain", "--annotate", "out", env=env, cwd=tmp_path)
    (record,) = records(done)
    assert (record["source"], record["error"]) == (os.path.join("trip", party.name), None)  # noqa: PTH118
    known, stranger = sorted(record["faces"], key=lambda face: face["box"])
    assert (known["name"], stranger["name"]) == ("p0", None) and known["confidence"] > 0.99 > stranger["confidence"]
    assert known["explanation"]["support"][0]["name"] == "p0" and "Passed over 1 file" in done.stderr
    assert len(list((tmp_path / "out").glob("*-why-*.jpg"))) == 2
    assert np.abs(rgb(tmp_path / "out" / "Überraschung 🎉.jpg").astype(int) - rgb(party)).max() > 80

    run("rename", "p0", "Ada", env=env)
    table = run("identify", party, "--explain", env=env).stdout
    assert "Ada" in table and "unknown" in table and "runner-up" in table
    run("show", "Ada", "--out", tmp_path, env=env)
    assert (tmp_path / "Ada-exemplars.jpg").exists()
    run("merge", "p1", "p2", "--dry-run", env=env)
    run("remove", "Ada", "--dry-run", env=env)
    run("remove", "p7", env=env)
    run("remove", "p6", "--photo", orl[6][0], env=env)
    listed = {record["name"]: record["faces"] for record in records(run("list", "--json", env=env))}
    assert listed == {"Ada": 4, "p1": 4, "p2": 4, "p3": 4, "p4": 4, "p5": 4, "p6": 3}


def test_unreadable_files_are_named_and_the_rest_go_on(classic_gallery, orl, tmp_path):
    Image.open(orl[0][0]).save(tmp_path / "a.jpg")
    (tmp_path / "b.jpg").write_bytes((tmp_path / "a.jpg").read_bytes()[:900])
    (tmp_path / "c.jpg").touch()
    Image.new("RGB", (80, 80)).save(tmp_path / "d", "PNG")
    done = run(
        "identify",
        *(tmp_path / name for name in ("b.jpg", "c.jpg", "gone.jpg", "d", "a.jpg")),
        "--json",
        "--gallery",
        classic_gallery,
        code=2,
    )
    assert names_in(done) == [[], [], [], [], ["p0"]]
    assert [
        cause in (record["error"] or "none")
        for record, cause in zip(records(done), ("incomplete", "empty", "No such", "none", "none"), strict=True)
    ] == [True] * 5
    assert "no face found" in run("add", tmp_path / "d", "--name", "Ada", "--gallery", classic_gallery, code=2).stderr
    assert (
        "Enrolled 1 face"
        in run("add", orl[9][0], tmp_path / "b.jpg", "--name", "Ada", "--gallery", classic_gallery, code=2).stderr
    )


def test_verify_exits_by_its_verdict(models, orl, tmp_path):
    assert records(run("verify", orl[0][0], orl[0][1], "--json"))[0]["same"] is True
    assert "different people" in run("verify", orl[0][0], orl[1][1], code=1).stdout
    Image.new("RGB", (80, 80)).save(tmp_path / "blank.png")
    assert "no face" in run("verify", orl[0][0], tmp_path / "blank.png", code=2).stderr


@pytest.mark.parametrize("content", [None, b"x", b"just some text, long enough to be taken for a header" * 9, "sqlite"])
def test_what_is_no_gallery_gets_one_line_and_is_left_alone(tmp_path, orl, content):
    path = tmp_path / "g.db"
    if content == "sqlite":
        with closing(sqlite3.connect(path)) as connection:
            connection.execute("CREATE TABLE recipes (name)")
    elif content:
        path.write_bytes(content)
    before = content and path.read_bytes()
    message = run(*(["add", "--name", "Ada"] if content else ["identify"]), orl[0][0], "--gallery", path, code=2).stderr
    assert len(message.splitlines()) == 1 and ("not a facehull gallery" if content else "facehull add") in message
    assert (path.read_bytes() if path.exists() else None) == before


def test_wrong_calls_say_what_to_do(classic_gallery, people_folder):
    assert "--name" in run("add", people_folder / "p0", "--gallery", classic_gallery, code=2).stderr
    assert "0.01 for 1%" in run("identify", people_folder, "--stranger-rate", "5", code=2).stderr
    assert "facehull list" in run("remove", "Nobody", "--gallery", classic_gallery, code=2).stderr


def test_names_from_files_stay_text_in_csv(orl, tmp_path):
    shutil.copy(orl[0][0], tmp_path / "=SUM(A1);@x.pgm")
    shutil.copy(orl[0][1], tmp_path / "=SUM(A1);@x (2).pgm")
    env = {"FACEHULL_GALLERY": tmp_path / ".g.db"}
    run("add", tmp_path, "--names-from-files", "--engine", "classic", env=env)
    header, row = csv.reader(io.StringIO(run("identify", "=SUM(A1);@x.pgm", "--csv", env=env, cwd=tmp_path).stdout))
    assert header[:3] == ["source", "name", "score"] and row[:2] == ["'=SUM(A1);'@x.pgm", "'=SUM(A1);'@x"]


def test_annotating_never_writes_over_an_original(classic_gallery, orl, tmp_path):
    for name in ("a.jpg", "b.jpg", "b.png"):
        Image.open(orl[0][0]).save(tmp_path / name)
    before = {path: path.read_bytes() for path in tmp_path.glob("?.*")}
    for _ in range(2):
        run("identify", tmp_path / "a.jpg", tmp_path / "b.png", "--annotate", tmp_path, "--gallery", classic_gallery)
    assert {path: path.read_bytes() for path in before} == before
    assert sorted(path.name for path in tmp_path.glob("*-*")) == ["a-2.jpg", "b-2.jpg"]


def test_help_and_list_load_no_numerics(classic_gallery):
    for arguments in (["--help"], ["list", "--gallery", classic_gallery]):
        imported = run(*arguments, env={"PYTHONPROFILEIMPORTTIME": 1}).stderr
        assert "typer" in imported and "numpy" not in imported


def test_the_demo_works_without_the_networks(tmp_path):
    environment = {key: value for key, value in os.environ.items() if key != "FACEHULL_MODELS"}
    done = subprocess.run(
        [sys.executable, ROOT / "examples/demo.py"],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
        check=True,
    )
    answers = dict(line.split()[:2] for line in done.stdout.splitlines() if line.startswith("new"))
    assert [name for source, name in answers.items() if "stranger" in source] == ["unknown"] * 8
    assert sum(source.endswith(f"known-{name}.pgm") for source, name in answers.items()) >= 13
    assert "classic engine" in done.stderr and (tmp_path / "demo-output/labelled/party.jpg").exists()


def test_wild_faces_with_default_settings(models, data, tmp_path):
    for person in sorted((data / "wild83/gallery").iterdir())[:10]:
        (tmp_path / "people" / person.name).mkdir(parents=True)
        for photo in sorted(person.iterdir())[:5]:
            shutil.copy(photo, tmp_path / "people" / person.name)
    run("add", tmp_path / "people", "--gallery", tmp_path / "g.db")
    probes = [
        photo for person in sorted((data / "wild83/probe").iterdir())[:20] for photo in sorted(person.iterdir())[:6]
    ]
    given = names_in(run("identify", *probes, "--json", "--gallery", tmp_path / "g.db"))
    assert sum(photo.parent.name in names for photo, names in zip(probes[:60], given, strict=False)) >= 54
    assert sum(any(names) for names in given[60:]) <= 1
