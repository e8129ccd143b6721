import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import SHARED, closed_port, enrol
from hypothesis import settings

from examples.orl_faces import orl_people

settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")
MODELS = Path(os.environ.get("FACEHULL_MODELS", SHARED / "models"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"nothing may be skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    """No test may reach the user's gallery, their cache or the real hub."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FACEHULL_CACHE", str(home / "cache"))
        patch.setenv("FACEHULL_GALLERY", str(home / "default.db"))
        patch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{closed_port()}")
        patch.delenv("HF_HUB_OFFLINE", raising=False)
        if MODELS.is_dir():
            patch.setenv("FACEHULL_MODELS", str(MODELS))
        yield


@pytest.fixture(scope="session")
def models():
    if not MODELS.is_dir():
        pytest.skip("needs the two networks: set FACEHULL_MODELS")
    return MODELS


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    if "FACEHULL_DATA" in os.environ:
        return Path(os.environ["FACEHULL_DATA"])
    if not (SHARED / "data/unpack").exists():
        pytest.skip("needs the face sets: set FACEHULL_DATA")
    target = tmp_path_factory.mktemp("data")
    subprocess.run([sys.executable, SHARED / "data/unpack", target], check=True, capture_output=True)
    return target


@pytest.fixture(scope="session")
def exiftool():
    """Runs it. With no argument but a file, gives the file's tags."""
    if not shutil.which("exiftool"):
        pytest.skip("needs exiftool")

    def run(*arguments):
        options = () if arguments[1:] else ("-json", "-struct", "-n")
        done = subprocess.run(["exiftool", "-q", *options, *arguments], check=True, capture_output=True)
        assert not done.stderr
        return json.loads(done.stdout)[0] if options else None

    return run


@pytest.fixture(scope="session")
def orl():
    """Real faces that are always there: a list of photos for each of 24 people."""
    return list(orl_people().values())


@pytest.fixture(scope="session")
def people_folder(orl, tmp_path_factory):
    """Eight people, p0 to p7, with four photos each."""
    folder = tmp_path_factory.mktemp("people")
    for number, photos in enumerate(orl[:8]):
        (folder / f"p{number}").mkdir()
        for photo in photos[:4]:
            shutil.copy(photo, folder / f"p{number}")
    return folder


@pytest.fixture(scope="session")
def _enrolled(people_folder, tmp_path_factory):
    made = {}
    return lambda engine: (
        made.get(engine)
        or made.setdefault(engine, enrol(tmp_path_factory.mktemp(engine) / "g.db", people_folder, engine))
    )


@pytest.fixture
def neural_gallery(models, _enrolled, tmp_path):
    return Path(shutil.copy(_enrolled("neural"), tmp_path / "neural.db"))


@pytest.fixture
def classic_gallery(_enrolled, tmp_path):
    return Path(shutil.copy(_enrolled("classic"), tmp_path / "classic.db"))


@pytest.fixture(params=["classic", "neural"])
def any_gallery(request):
    return request.getfixturevalue(f"{request.param}_gallery")
