"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Paths = Annotated[list[str], Argument(metavar="PATH...", help="Photos, clips or folders.", show_default=False)]
OptionalPaths = Annotated[
    list[str] | None, Argument(metavar="[PATH]...", help="Photos, clips or folders.", show_default=False)
]
Name = Annotated[str, Argument(metavar="NAME", show_default=False)]
GalleryFile = Annotated[
    Path | None,
    Option("--gallery", metavar="FILE", help="Default: FACEHULL_GALLERY, else facehull.db in your data folder."),
]
Models = Annotated[
    Path | None,
    Option(
        "--models", metavar="DIR", help="A folder with the two networks. Default: FACEHULL_MODELS, else a download."
    ),
]
EngineName = Annotated[
    str | None, Option("--engine", metavar="neural|classic", help="Default: the gallery's, else neural.")
]
DescriptorName = Annotated[
    str | None, Option("--descriptor", metavar="sface|mlbp|lbp|pixels", help="Instead of the engine's own.")
]
MethodName = Annotated[
    str | None, Option("--method", metavar="hull|ranking|vote", help="Default: the gallery's, else hull.")
]
ModelFile = Annotated[Path | None, Option("--model", metavar="FILE", help="A ranking model from `facehull train`.")]
NetworkFolder = Annotated[
    Path | None, Option("--network", metavar="DIR", help="A folder with an ONNX embedding network of your own.")
]
StrangerRate = Annotated[
    float,
    Option("--stranger-rate", metavar="SHARE", help="The share of strangers that may get a name; 1 forces a choice."),
]
Aligned = Annotated[bool, Option("--aligned", help="The pictures are already face crops.")]
Jobs = Annotated[int | None, Option("--jobs", metavar="N", help="Threads to use. Default: one for each core.")]
Scheduler = Annotated[
    str | None, Option("--scheduler", metavar="ADDRESS", help="Spread the work over your own Dask cluster.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON, one line a record.")]
AsCsv = Annotated[bool, Option("--csv", help="Print CSV that is safe to open in a spreadsheet.")]
DryRun = Annotated[bool, Option("--dry-run", help="Say what would happen, and change nothing.")]
Archetypes = Annotated[
    int | None,
    Option(
        "--archetypes", "-m", metavar="M", help="Archetypes in each block. Default: a tenth of the faces, up to 2000."
    ),
]
Selector = Annotated[str, Option("--selector", metavar="seek|random|kmedoids", help="How archetypes are chosen.")]
Alpha = Annotated[
    float | None, Option("--alpha", metavar="A", help="Default: learned for each block with labels, else 0.16.")
]
