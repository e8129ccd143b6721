import os
import re
import shlex
import subprocess
import sys

import pytest
from helpers import ROOT

DOCUMENTED = re.findall(r"^pip install (.*)", (ROOT / "docs/installing.md").read_text(), re.MULTILINE)


def test_the_readme_installs_as_the_manual_does():
    assert len(DOCUMENTED) == 2 and f"pip install {DOCUMENTED[0]}" in (ROOT / "README.md").read_text()


@pytest.mark.parametrize("arguments", DOCUMENTED)
def test_a_copy_installed_as_documented_enrols_and_identifies(arguments, tmp_path, orl):
    if "git+" in arguments and not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    as_written = shlex.split(arguments.replace("/path/to/facehull", ROOT.as_posix()))
    offline = ["--quiet", "--no-deps", "--no-build-isolation", "--no-index", "--target", tmp_path / "site"]
    subprocess.run([sys.executable, "-m", "pip", "install", *as_written, *offline], cwd=ROOT, check=True)
    assert (tmp_path / "site/facehull/web/static/index.html").exists()
    program = "import facehull.cli as cli; print(cli.__file__); cli.main()"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site"), "FACEHULL_GALLERY": str(tmp_path / "g.db")}
    for arguments in (["add", orl[0][0], "--name", "Ada"], ["identify", orl[0][0]]):
        output = subprocess.check_output(
            [sys.executable, "-c", program, *arguments], cwd=tmp_path, env=environment, text=True
        )
        assert output.startswith(str(tmp_path)) and "Ada" in output
