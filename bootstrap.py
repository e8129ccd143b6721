"""Set up `.venv` beside this file, then run the demo or the tests in it. Needs nothing but Python 3.11 or later.

python bootstrap.py demo
python bootstrap.py test [pytest options]
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
COMMANDS = {"demo": ["examples/demo.py"], "test": ["-m", "pytest", "--numprocesses", "2", "--dist", "loadfile"]}


def install(extra: str) -> None:
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    receipt = ENVIRONMENT / f"installed-{extra}"
    if receipt.exists() and receipt.read_text() == wanted:
        return
    print(f"Installing facehull[{extra}] into {ENVIRONMENT}; this takes a minute or two.", flush=True)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "--editable", f".[{extra}]"], cwd=ROOT):
        sys.exit("The installation failed; pip has said why above.")
    if extra == "test":  # It pins a requests-toolbelt that no longer works, so it cannot be part of the extra.
        subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "--no-deps", "compreface-sdk==0.6.0"])
    receipt.write_text(wanted)


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in COMMANDS:
        sys.exit(__doc__)
    install(sys.argv[1])
    sys.exit(subprocess.call([PYTHON, *COMMANDS[sys.argv[1]], *sys.argv[2:]], cwd=ROOT))
