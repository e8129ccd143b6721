import importlib
import sys

from benchmarks.report import table

PARTS = (
    "photos",
    "startup",
    "video",
    "formats",
    "long_video",
    "kernels",
    "million",
    "upkeep",
    "library",
    "web",
    "compreface",
    "pages",
    "training",
    "tenfold",
)

wanted = [word for word in sys.argv[1:] if word != "--alone"] or PARTS
if not set(wanted) <= set(PARTS):
    sys.exit(f"The parts are {', '.join(PARTS)}; --alone leaves out the slow peers.")
table(
    ["Work", "facehull", "Peer", "Peer's", "Ratio", "Notes"],
    (row for part in wanted for row in importlib.import_module(f"benchmarks.speed.{part}").rows()),
)
