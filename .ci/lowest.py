"""Print each of facehull's requirements pinned to its lower bound, as a constraints file for pip."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text())["project"]
extras = project["optional-dependencies"]
for requirement in project["dependencies"] + [
    each for extra in ("web", "plot", "scale", "editors") for each in extras[extra]
]:
    name, bound = re.findall(r"^([\w-]+)\S*?>=([\d.]+)", requirement)[0]
    print(f"{name}=={bound}")
