import importlib
import sys
from itertools import groupby

from benchmarks.report import table
from facehull.parallel import core_count
from facehull.vision.runtime import import_openvino, precision

BESIDE_A_PEER = ("Work", "facehull", "Peer", "Peer's", "Ratio", "Notes")
PARTS = (
    "photos",
    "networks",
    "video",
    "startup",
    "formats",
    "long_video",
    "kernels",
    "million",
    "upkeep",
    "library",
    "watching",
    "web",
    "compreface",
    "pages",
    "training",
    "calls",
    "tenfold",
)

wanted = [word for word in sys.argv[1:] if word != "--alone"] or PARTS
if not set(wanted) <= set(PARTS):
    sys.exit(f"The parts are {', '.join(PARTS)}; --alone leaves out the slow peers.")
processor = import_openvino().Core().get_property("CPU", "FULL_DEVICE_NAME").strip()
print(f"{core_count()} cores of {processor}, in {precision()}")
parts = (importlib.import_module(f"benchmarks.speed.{part}") for part in wanted)
for header, alike in groupby(parts, lambda part: getattr(part, "HEADER", BESIDE_A_PEER)):
    table(header, (row for part in alike for row in part.rows()))
