"""The tutorial prints what it shows, and every example runs where the tutorial ends: today's, and 0.2.0's."""

import doctest
import functools
import re
import shlex
import shutil
import subprocess
import sys

import httpx
import pytest
from helpers import COMMAND, NO_HISTORY, ROOT, SFACE, serving
from manual import blocks, sections, text_of
from typer.testing import CliRunner

import facehull
from facehull.cli import app

VERSIONS = ("today", "0.2.0")


def steps_of(version):
    text = "".join(blocks(text_of("tutorial.md", version), "console"))
    return re.findall(r"^\$ facehull (.*)\n((?:[^$].*\n)*)", text, re.MULTILINE) or pytest.skip(NO_HISTORY)


def examples(language, *pages):
    return [
        pytest.param(version, "".join(found), id=f"{version}: {page}: {title}")
        for version in VERSIONS
        for page in pages
        for title, text in sections(page, version).items()
        if (found := blocks(text, language))
    ]


def steady(output):
    """Boxes, scores and the choice of a group's example vary with the processor."""
    output = re.sub(r"(?m)box( \d+){4}|-?\d+\.\d+%?|(?<=\d) +\S+\.jpg$", "", output)
    return [line.split() for line in output.splitlines()]


@pytest.fixture(scope="module")
def tutorials(models, tmp_path_factory):
    return functools.cache(lambda version: follow(steps_of(version), models, tmp_path_factory))


def follow(steps, models, tmp_path_factory):
    """The tutorial's folder, and what each of its commands printed."""
    folder = tmp_path_factory.mktemp("manual") / "tutorial"
    subprocess.run([sys.executable, ROOT / "examples/tutorial_files.py", folder], check=True)
    printed = [
        subprocess.check_output(
            [*COMMAND, *shlex.split(command), "--gallery", "tutorial.db"],
            cwd=folder,
            stderr=subprocess.STDOUT,
            text=True,
        )
        for command, _ in steps
    ]
    (network := folder / "arcface").mkdir()
    shutil.copy(models / SFACE.name, network)
    (network / "network.toml").touch()
    return folder, printed


@pytest.fixture
def at_its_end(tutorials, version, monkeypatch):
    folder = tutorials(version)[0]
    files, gallery = set(folder.rglob("*")), (folder / "tutorial.db").read_bytes()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("FACEHULL_GALLERY", str(folder / "tutorial.db"))
    yield
    for path in sorted(set(folder.rglob("*")) - files, reverse=True):
        path.rmdir() if path.is_dir() else path.unlink()
    (folder / "tutorial.db").write_bytes(gallery)


@pytest.mark.parametrize("version", VERSIONS)
def test_the_tutorial(tutorials, version):
    folder, printed = tutorials(version)
    assert [steady(text.replace(str(folder), "...")) for text in printed] == [
        steady(text) for _, text in steps_of(version)
    ]
    assert [path.name for path in (folder / "ada-and-bob").iterdir()] == ["birthday.jpg"]


@pytest.mark.parametrize(("version", "lines"), examples("sh", "command-line.md", "how-to.md"))
def test_the_commands(at_its_end, lines):
    for _, command, *arguments in map(shlex.split, lines.splitlines()):
        if command == "serve":
            with serving(*arguments) as (_, address, _):
                assert httpx.get(f"{address}/health", trust_env=False).status_code == 200
        else:
            done = CliRunner().invoke(app, [command, *arguments], catch_exceptions=False)
            assert done.exit_code == 0, done.output


@pytest.mark.parametrize(("version", "session"), examples("pycon", "python.md", "how-to.md"))
def test_the_python(at_its_end, session):
    with facehull.Gallery("tutorial.db") as gallery:
        given = {"facehull": facehull, "gallery": gallery}
        failed, tried = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(session, given, "", None, 0))
    assert tried and not failed
