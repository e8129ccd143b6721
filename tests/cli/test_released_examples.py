"""The examples of 0.1.0's manual still run. Those of `train`, `evaluate` and `serve` have tests of their own."""

import re
import shlex
import shutil

import pytest
from helpers import NO_HISTORY, released_file, rgb, run, side_by_side
from PIL import Image

import facehull
from benchmarks.compose import write_clip


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", released_file("0.1.0", page) or pytest.skip(NO_HISTORY), re.DOTALL)


@pytest.fixture
def home(models, orl, tmp_path, monkeypatch):
    """The files that the examples speak of."""
    folders = {"people/Bob": orl[1][:2], "ada": orl[0][:2], "trip": orl[0][2:3], "badges": orl[2][:1]}
    for folder, photos in (folders | {"archive": [*orl[3][:3], *orl[4][:3], *orl[0][3:5]]}).items():
        (tmp_path / folder).mkdir(parents=True)
        for number, photo in enumerate(photos):
            Image.open(photo).save(tmp_path / folder / f"{number}.jpg")
    for name in ("a.jpg", "b.jpg", "photo.jpg", "party.jpg"):
        shutil.copy(tmp_path / "ada" / f"{len(name) % 2}.jpg", tmp_path / name)
    for name, people in (("talk.mp4", [0]), ("party.mp4", [0, 1])):
        write_clip(tmp_path / name, [side_by_side(*(orl[person][5] for person in people))] * 10, 10)
    Image.open(orl[0][5]).resize((69, 84)).save(behind := tmp_path / "behind.png")
    write_clip(tmp_path / "duet.mp4", [side_by_side(orl[1][5], behind)] * 10, 10)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(("page", "blocks"), [("README.md", [1]), ("docs/command-line.md", [1, 0])])
def test_the_commands(home, page, blocks, exiftool):
    lines = [line for block in blocks for line in examples(page, "sh")[block].splitlines()]
    commands = [shlex.split(line, comments=True)[1:] for line in lines if re.match("facehull (?!serve)", line)]
    said = []
    for command in commands:
        if "--names-from-xmp" in command:
            exiftool("-RegionInfo={RegionList=[{Name=Cy,Area={X=0.5,Y=0.5,W=1,H=1}}]}", home / "archive/0.jpg.xmp")
        said.append(run(*command, env={"FACEHULL_GALLERY": home / "g.db"}).stdout)
    assert len(said) >= 7 and all(
        "Ada" in text for command, text in zip(commands, said, strict=True) if "find" in command
    )


def test_the_python(home, orl, capsys):
    first, stream = examples("docs/python.md", "python")[:2]
    for program in (*examples("README.md", "python"), first):
        exec(program, {})
    with facehull.Gallery("people.db") as gallery:
        exec(stream, {"gallery": gallery, "frames": [(0.0, rgb(orl[0][0]))]})
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()].count("Ada") == 3
