import os
import subprocess
import sys

import pytest
from helpers import ROOT


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_enrols_and_identifies(origin, tmp_path, orl):
    pip, options = [sys.executable, "-m", "pip", "--quiet"], ["--no-deps", "--no-build-isolation", "--no-index"]
    if origin == "wheel":
        subprocess.run([*pip, "wheel", *options, ROOT], cwd=tmp_path, check=True)
    elif not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    package = next(tmp_path.glob("*.whl")) if origin == "wheel" else f"git+{ROOT.as_uri()}"
    subprocess.run([*pip, "install", *options, "--target", tmp_path / "site", package], check=True)
    assert (tmp_path / "site/facehull/web/static/index.html").exists()
    program = "import facehull.cli as cli; print(cli.__file__); cli.main()"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site"), "FACEHULL_GALLERY": str(tmp_path / "g.db")}
    for arguments in (["add", orl[0][0], "--name", "Ada"], ["identify", orl[0][0]]):
        output = subprocess.check_output(
            [sys.executable, "-c", program, *arguments], cwd=tmp_path, env=environment, text=True
        )
        assert output.startswith(str(tmp_path)) and "Ada" in output
